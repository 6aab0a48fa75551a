//===- Growth.h -------------------------------------------------*- C++ -*-===//
//
// The entry point behind `rewrite-bench growth`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_GROWTH_H
#define REWRITEBENCH_BENCH_GROWTH_H

#include "RewriteBench/Bench/Bench.h"

namespace mlir::bench {

struct GrowthOptions {
  /// Only the candidate is run. The sampling time is for all the kernels.
  CompareOptions comparing{.samplingSeconds = 20};
  /// The most ops that a function grows to.
  int64_t growTo = 50'000;
};

/// Times the candidate on ever more copies of each kernel's body, and fits an
/// exponent to each pass and rule. Nothing is checked.
Expected<Report> measureGrowth(const Workload &workload,
                               const GrowthOptions &options = {},
                               Observer &observer = Observer::none());

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_GROWTH_H
