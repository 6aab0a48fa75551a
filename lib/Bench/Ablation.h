//===- Ablation.h -----------------------------------------------*- C++ -*-===//
//
// Timing the candidate without each of its parts, against the whole candidate.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_ABLATION_H
#define REWRITEBENCH_LIB_BENCH_ABLATION_H

#include "RewriteBench/Bench/Bench.h"

namespace mlir::bench {

/// Fills `report.ablation`. The report has the candidate's ledger, and `globs`
/// are as in `ProfileOptions`.
Error ablate(const Workload &workload, CompareOptions options,
             ArrayRef<std::string> globs, Report &report, Observer &observer);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_ABLATION_H
