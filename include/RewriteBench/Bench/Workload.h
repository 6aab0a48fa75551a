//===- Workload.h -----------------------------------------------*- C++ -*-===//
//
// The distinct kernels of one or more loaded models.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_WORKLOAD_H
#define REWRITEBENCH_BENCH_WORKLOAD_H

#include "RewriteBench/Bench/Options.h"
#include "RewriteBench/Schedule/Schedule.h"

namespace mlir::bench {

class KernelFamily;
struct LoadedModel;

/// Made by `load`. Callers may read `options` and `groups`, and the rest is the
/// library's own.
struct Workload {
  /// With several models, each layer's name gets the prefix "MODEL: ".
  Workload(std::vector<LoadedModel> models, LoadOptions options);
  Workload(Workload &&) noexcept;
  Workload &operator=(Workload &&) noexcept;
  ~Workload();

  /// All its kernels are of one family.
  const KernelFamily &family() const;
  /// The groups that `options.kernelGlobs` select.
  Expected<std::vector<size_t>> select() const;
  /// The groups among `selected` that `model` has, as indices into its own
  /// groups.
  std::vector<size_t> narrow(ArrayRef<size_t> selected, size_t model) const;

  /// A report that says what is run, and has no kernels yet.
  Report describe(const CompareOptions &comparing) const;
  KernelResult describeKernel(size_t index) const;

  LoadOptions options;
  std::vector<Group> groups;
  std::vector<LoadedModel> models;
  /// For each model, the index in `groups` of each of its own groups.
  std::vector<std::vector<size_t>> places;
  /// As in `Report`. The groups' IR refers to them.
  std::map<std::string, std::string> constants;
  /// As in `Report::model`. A folder stands for its files.
  std::string name;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_WORKLOAD_H
