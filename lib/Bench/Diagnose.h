//===- Diagnose.h -----------------------------------------------*- C++ -*-===//
//
// Explaining a kernel that went wrong.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_DIAGNOSE_H
#define REWRITEBENCH_LIB_BENCH_DIAGNOSE_H

#include "Reproducer.h"

namespace mlir::bench {

class Diagnoser {
public:
  Diagnoser(const Workload &workload, const Arms &arms,
            const CompareOptions &options, Observer &observer)
      : workload(workload), arms(arms), options(options), observer(observer),
        reproducers(workload, arms, options) {}

  /// Fills in the blame and the reproducer of a kernel that mismatched or whose
  /// pipeline failed, and leaves any other alone.
  void diagnose(KernelResult &kernel, const Group &group);
  /// Fills in the reproducer of a whole model that mismatched on `device`,
  /// though each of its kernels matched.
  void diagnoseModel(KernelResult &result, DeviceKind device);

private:
  Group blame(KernelResult &kernel, const Group &group);
  Group shrinkRefutation(const KernelResult &kernel, const Group &group);
  Group shrinkFailure(const KernelResult &kernel, const Group &group);
  Group shrink(const Group &group, function_ref<bool(const Group &)> stillFails,
               Seconds limit);
  void warnIfUnwritten(StringRef file, Error error);

  const Workload &workload;
  const Arms &arms;
  const CompareOptions &options;
  Observer &observer;
  ReproducerWriter reproducers;
  /// Shrinking takes seconds, and one bad rule tends to break many kernels.
  int shrinksLeft = 3;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_DIAGNOSE_H
