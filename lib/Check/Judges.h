//===- Judges.h -------------------------------------------------*- C++ -*-===//
//
// The two judges behind `Judge`. Both consume `lowered`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CHECK_JUDGES_H
#define REWRITEBENCH_LIB_CHECK_JUDGES_H

#include "RewriteBench/Results/CheckResult.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

CheckResult judgeKernel(ModuleOp group, ModuleOp lowered, uint64_t seed,
                        std::optional<int64_t> suspect);

/// This consumes `original` too. `onLaunch` is told, before each function is
/// called, whether it is the lowered one.
CheckResult judgeFunction(ModuleOp original, ModuleOp lowered, uint64_t seed,
                          const Tolerance &tolerance,
                          function_ref<void(bool)> onLaunch);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CHECK_JUDGES_H
