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

/// Adds up, worker by worker, what `valuesOf` gives for each kernel with
/// samples. The extra workers that some kernels had are left out.
std::vector<double>
sumPerWorker(ArrayRef<KernelResult> kernels,
             function_ref<std::vector<double>(const KernelResult &)> valuesOf);

/// Each worker's median time for `arm`, times the kernel's count.
std::vector<double> weightedTimes(const KernelResult &kernel, Arm arm);

ExitCode chooseExitCode(const Summary &summary, ArrayRef<GateFinding> findings);

/// Fills in the times, changes, totals, gates and exit code, and sorts the
/// kernels.
void analyze(Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_ANALYZE_H
