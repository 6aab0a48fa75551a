//===- Analyze.h ------------------------------------------------*- C++ -*-===//
//
// Deriving every figure of a report from its samples, counts and checks.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_ANALYZE_H
#define REWRITEBENCH_REPORT_ANALYZE_H

#include "RewriteBench/Report/Report.h"

namespace mlir::bench {

/// One of `comparisons` changes, whose verdict allows for the others.
Change describeChange(const Estimate &ratio, size_t comparisons,
                      double minEffectPercent);

/// Fills in the times, changes, totals and exit code, and sorts the kernels.
void analyze(Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_ANALYZE_H
