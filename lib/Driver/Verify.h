//===- Verify.h -------------------------------------------------*- C++ -*-===//
//
// Checking each model of a run on the device, and recording what came out.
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

/// Those of `kernels` that the model with these `places` has, numbered as
/// there.
std::vector<KernelPair> narrowToModel(ArrayRef<KernelPair> kernels,
                                      ArrayRef<size_t> places);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_VERIFY_H
