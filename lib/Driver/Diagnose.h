//===- Diagnose.h -----------------------------------------------*- C++ -*-===//
//
// Explaining a kernel that went wrong, and writing a test that reproduces it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_DIAGNOSE_H
#define REWRITEBENCH_LIB_DRIVER_DIAGNOSE_H

#include "RewriteBench/Check/Judge.h"
#include "Session.h"

namespace mlir::bench {

class Diagnoser {
public:
  /// `worker` runs this build's pipelines.
  Diagnoser(const SessionOptions &options, PerArm<std::string> pipelines,
            LoweringWorker &worker, bool isForeign)
      : options(options), pipelines(std::move(pipelines)), worker(worker),
        isForeign(isForeign),
        judge{worker, options.seed, Seconds(options.kernelTimeoutSeconds)} {}

  /// Fills in the blame and the reproducer of a kernel that mismatched or whose
  /// pipeline failed, and leaves any other alone.
  void diagnose(KernelResult &kernel, const Group &group);
  /// Fills in the reproducer of a whole `model` that mismatched on `device`,
  /// though each of its kernels matched.
  void diagnoseModel(KernelResult &result, ModuleOp model, DeviceKind device);

private:
  /// The options that a reproducer needs to lower as this run did.
  std::string commonFlags() const;
  Expected<std::string> save(StringRef subject, StringRef text) const;
  Group blame(KernelResult &kernel, const Group &group);
  Group shrinkFailure(StringRef error, const Group &group);
  Expected<std::string> writeReproducer(const KernelResult &kernel,
                                        const Group &group) const;

  const SessionOptions &options;
  PerArm<std::string> pipelines;
  LoweringWorker &worker;
  bool isForeign;
  Judge judge;
  /// Shrinking takes seconds, and one bad rule tends to break many kernels.
  int shrinksLeft = 3;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_DIAGNOSE_H
