//===- Benchmark.h ----------------------------------------------*- C++ -*-===//
//
// One whole comparison: lower, sample, check.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_BENCHMARK_H
#define REWRITEBENCH_LIB_DRIVER_BENCHMARK_H

#include "RewriteBench/Support/Progress.h"
#include "Session.h"

namespace mlir::bench {

/// An error means that nothing was measured. What goes wrong after that point
/// is in the report.
Expected<Report> runBenchmark(const LoadedModel &model,
                              const SessionOptions &options,
                              Progress &progress);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_BENCHMARK_H
