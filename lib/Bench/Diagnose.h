//===- Diagnose.h -----------------------------------------------*- C++ -*-===//
//
// Explaining a kernel that went wrong.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_DIAGNOSE_H
#define REWRITEBENCH_LIB_BENCH_DIAGNOSE_H

#include "Arms.h"

namespace mlir::bench {

class Diagnoser {
public:
  Diagnoser(const Workload &workload, const Arms &arms, Observer &observer)
      : workload(workload), arms(arms), observer(observer) {}

  /// Fills in the blame and the reproducer of a kernel that mismatched or whose
  /// pipeline failed, and leaves any other alone.
  void diagnose(KernelResult &kernel, const Group &group);
  /// Fills in the reproducer of a whole `model` that mismatched on `device`,
  /// though each of its kernels matched.
  void diagnoseModel(KernelResult &result, ModuleOp model, DeviceKind device);

private:
  Group blame(KernelResult &kernel, const Group &group);
  Group shrinkFailure(const Failure &failure, const Group &group);
  void keep(Expected<std::string> path, KernelResult &kernel);

  const Workload &workload;
  const Arms &arms;
  Observer &observer;
  /// Shrinking takes seconds, and one bad rule tends to break many kernels.
  int shrinksLeft = 3;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_DIAGNOSE_H
