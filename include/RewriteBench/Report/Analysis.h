//===- Analysis.h -----------------------------------------------*- C++ -*-===//
//
// Deriving every figure of a report from its samples, counts and checks.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_ANALYSIS_H
#define REWRITEBENCH_REPORT_ANALYSIS_H

#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

inline Method methodOf(const Report &report) {
  return report.method >= 2 ? Method::Latest : Method::First;
}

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

/// The ratio of the count-weighted totals, if any kernel has samples. It is
/// that of the sums of their `lowerNs`, where they have those.
std::optional<Estimate> estimateTotalRatio(ArrayRef<KernelResult> kernels,
                                           Method method = Method::Latest);

/// The count-weighted total of one arm's launches, if every kernel has several.
std::optional<Estimate> estimateTotalRun(ArrayRef<KernelResult> kernels,
                                         Arm arm);

/// Derives what a report says of run times, after its lowering times.
void analyzeRunTimes(Report &report);

/// Adds `count` times `part`, if that was measured.
template <typename T>
void addWeighted(std::optional<T> &total, std::optional<T> part,
                 int64_t count) {
  if (part)
    total = total.value_or(0) + T(count) * *part;
}

/// The ledgers' sum, weighted by count, with the costliest row first.
std::optional<Ledger> sumLedgers(ArrayRef<KernelResult> kernels);
std::optional<std::string> findCostliestRule(const KernelResult &kernel);
/// How often `rule` fires in the candidate, weighted by count.
int64_t countHits(const Report &report, StringRef rule);
/// False if some kernel tried `rule` and did not record whether it fired.
bool areHitsCounted(const Report &report, StringRef rule);

ExitCode chooseExitCode(const Summary &summary, ArrayRef<GateFinding> findings);

/// Fills in the times, changes, totals, gates, exit code and conclusion, and
/// sorts the kernels.
void analyze(Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_ANALYSIS_H
