//===- Reproducer.h ---------------------------------------------*- C++ -*-===//
//
// Writing a lit test that fails as a run did, and running it once to see that.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_REPRODUCER_H
#define REWRITEBENCH_LIB_BENCH_REPRODUCER_H

#include "Arms.h"

namespace mlir::bench {

/// Writes `text` into the folder for reproducers, under a name that starts with
/// `subject`. Returns its path.
Expected<std::string> saveReproducer(const Setup &setup, StringRef subject,
                                     StringRef text);

/// Both methods set the result's `reproducer` and `reproducerFails`.
class ReproducerWriter {
public:
  ReproducerWriter(const Workload &workload, const Arms &arms,
                   const CompareOptions &options)
      : workload(workload), arms(arms), options(options) {}

  /// Writes the first of these that fails: the kernel at its `smallest`, the
  /// `whole` kernel, and its model with the run's data.
  Error writeForKernel(KernelResult &kernel, const Group &smallest,
                       const Group &whole);
  /// For a workload of one model, whose outputs are wrong on `device`.
  Error writeForModel(KernelResult &result, DeviceKind device);

private:
  struct Test;

  Expected<Test> testOfKernel(const KernelResult &kernel,
                              const Group &group) const;
  std::optional<Test> testOfModel(const KernelResult &kernel,
                                  const LoadedModel &model,
                                  std::optional<DeviceKind> device) const;
  bool fails(const Test &test, const KernelResult &kernel);
  Error save(const Test &test, KernelResult &kernel);

  const Workload &workload;
  const Arms &arms;
  const CompareOptions &options;
  /// Whether each test that was run failed, by a hash. Kernels share a model's.
  llvm::StringMap<bool> outcomes;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_REPRODUCER_H
