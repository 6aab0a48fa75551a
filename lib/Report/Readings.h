//===- Readings.h -----------------------------------------------*- C++ -*-===//
//
// What a report says of instructions and memory. Both are exact, so a change in
// either needs no interval.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_READINGS_H
#define REWRITEBENCH_LIB_REPORT_READINGS_H

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Results/RuleNames.h"

namespace mlir::bench {

/// One of the two metrics, and how it is spelled.
struct MeterMetric {
  const Metric &metric;
  std::optional<int64_t> ArmResult::*ofKernel;
  std::optional<int64_t> ArmTotals::*ofTotals;
  StringLiteral gate, title;
};
/// Instructions, then memory.
ArrayRef<MeterMetric> meterMetrics();

/// `now` over `before`, or 0 if either is missing.
double growthRatio(std::optional<int64_t> before, std::optional<int64_t> now);
/// "+0.31%", where more is positive, or from tenfold "12×".
std::string formatGrowth(std::optional<int64_t> before,
                         std::optional<int64_t> now);
/// "1,234,567".
std::string formatLargeCount(std::optional<int64_t> count);
/// "1,200 -> 1,260".
std::string formatBoth(std::optional<int64_t> before,
                       std::optional<int64_t> now);
/// "+1,200 instructions in rule 'x' of pass 'y'".
std::string describeGrowth(const GrownRow &row);

/// Adds a kernel's arm, `count` times over. The total peak is the highest.
void addReadings(ArmTotals &totals, const ArmResult &arm, int64_t count);

/// The ledger that `kernel` has for `arm`.
const std::optional<Ledger> &ledgerOf(const KernelResult &kernel, Arm arm);

/// How the instructions of each pass and rule changed, over some kernels.
class RowGrowth {
public:
  /// Passes over a kernel unless both ledgers have instructions.
  void add(const std::optional<Ledger> &before,
           const std::optional<Ledger> &now, int64_t count = 1);
  /// The few that explain most of the growth, the likeliest cause first.
  std::vector<GrownRow> findLargest() const;

private:
  std::map<LedgerKey, int64_t> changes;
};

/// From the baseline to the candidate, weighted by count.
std::vector<GrownRow> findGrownRows(const Report &report);

/// Adds the columns of `shown`, and the totals. If nothing was timed, they take
/// the place of the times.
void addReadingsToDigest(const Report &report, ArrayRef<KernelResult> shown,
                         Digest &digest);

/// The totals of the candidate alone.
std::vector<Line> summarizeCandidateReadings(const Report &report);

/// The lines that `--counts` gains where instructions were counted.
std::string renderCounterLines(const Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_READINGS_H
