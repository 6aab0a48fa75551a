//===- Verify.h -------------------------------------------------*- C++ -*-===//
//
// Running each model's kernels on the device, and recording what came out.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_VERIFY_H
#define REWRITEBENCH_LIB_DRIVER_VERIFY_H

#include "Benchmark.h"
#include "RewriteBench/Check/Check.h"
#include "Workload.h"

namespace mlir::bench {

/// `lowered` numbers its groups as the workload does. A kernel that several
/// models share is compared in the first of them.
void verifyModels(const Workload &workload, std::vector<KernelPair> lowered,
                  const BenchmarkOptions &options, Report &report,
                  Progress &progress);

/// Times the kernels that have not gone wrong.
void timeModels(const Workload &workload, ArrayRef<KernelPair> lowered,
                const BenchmarkOptions &options, Report &report,
                Progress &progress);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_VERIFY_H
