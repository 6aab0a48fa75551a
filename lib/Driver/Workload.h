//===- Workload.h -----------------------------------------------*- C++ -*-===//
//
// The distinct kernels of one or more models.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_WORKLOAD_H
#define REWRITEBENCH_LIB_DRIVER_WORKLOAD_H

#include "LoadedModel.h"

namespace mlir::bench {

struct Workload {
  /// With several models, each layer's name follows its model's and a colon.
  explicit Workload(ArrayRef<LoadedModel> models);

  bool isForeign() const { return models.front().isForeign; }

  /// The groups whose name or a layer matches one of `globs`, or all of them.
  Expected<std::vector<size_t>> select(ArrayRef<std::string> globs) const;

  /// A report that says what is run, and has no kernels yet.
  Report describe(const SessionOptions &options) const;
  KernelResult describeKernel(size_t index) const;

  ArrayRef<LoadedModel> models;
  std::vector<Group> groups;
  /// For each model, the place in `groups` of each of its own.
  std::vector<std::vector<size_t>> places;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_WORKLOAD_H
