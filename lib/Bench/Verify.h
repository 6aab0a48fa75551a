//===- Verify.h -------------------------------------------------*- C++ -*-===//
//
// Running each model's kernels on the device, and recording what came out.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_VERIFY_H
#define REWRITEBENCH_LIB_BENCH_VERIFY_H

#include "Comparison.h"
#include "RewriteBench/Run/KernelTimes.h"

namespace mlir::bench {

/// A kernel that several models share is compared in the first of them.
void verifyModels(Comparison &comparison);

/// Times the kernels that have not gone wrong.
void timeModels(Comparison &comparison);

/// `times` has no error, and is of these `arms`.
void recordTimes(KernelTimes times, ArrayRef<Arm> arms, KernelResult &kernel);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_VERIFY_H
