#include "Readings.h"

#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Results/RuleNames.h"

using namespace mlir;
using namespace mlir::bench;

ArrayRef<MeterMetric> bench::meterMetrics() {
  static const std::array<MeterMetric, 2> metrics{
      {{instructionsMetric, &ArmResult::instructions, &ArmTotals::instructions,
        "max-instruction-growth", "instructions"},
       {peakBytesMetric, &ArmResult::peakBytes, &ArmTotals::peakBytes,
        "max-memory-growth", "peak bytes"}}};
  return metrics;
}

std::string bench::formatBoth(std::optional<int64_t> before,
                              std::optional<int64_t> now) {
  return formatLargeCount(before) + " -> " + formatLargeCount(now);
}

double bench::growthRatio(std::optional<int64_t> before,
                          std::optional<int64_t> now) {
  if (!before || !now)
    return 0;
  return *before == *now ? 1
                         : double(*now) / double(std::max<int64_t>(*before, 1));
}

std::string bench::formatGrowth(std::optional<int64_t> before,
                                std::optional<int64_t> now) {
  if (!before || !now || (*before == 0 && *now != 0))
    return "-";
  // A percentage would be hard to read.
  if (double ratio = growthRatio(before, now); ratio >= 10)
    return formatFactor(ratio);
  return formatStr(
      "{0}", llvm::format("%+.2f%%", (growthRatio(before, now) - 1) * 100));
}

std::string bench::formatLargeCount(std::optional<int64_t> count) {
  return count ? formatStr("{0:N}", *count) : "-";
}

void bench::addReadings(ArmTotals &totals, const ArmResult &arm,
                        int64_t count) {
  addWeighted(totals.instructions, arm.instructions, count);
  totals.peakBytes = std::max(totals.peakBytes, arm.peakBytes);
}

const std::optional<Ledger> &bench::ledgerOf(const KernelResult &kernel,
                                             Arm arm) {
  return arm == Arm::Baseline ? kernel.baselineLedger : kernel.ledger;
}

//===----------------------------------------------------------------------===//
// RowGrowth
//===----------------------------------------------------------------------===//

std::string bench::describeGrowth(const GrownRow &row) {
  const auto &[pass, rule, instructions] = row;
  std::string place = formatStr("pass '{0}'", pass);
  if (pass == passManagerRow)
    place = "the pass manager";
  else if (rule)
    place = formatStr("rule '{0}'{1}", *rule,
                      pass == anyPassRow ? "" : " of " + place);
  return formatStr("+{0} instructions in {1}", formatLargeCount(instructions),
                   place);
}

static bool countsInstructions(const std::optional<Ledger> &ledger) {
  return ledger && llvm::any_of(ledger->rows, [](const LedgerRow &row) {
           return row.instructions.has_value();
         });
}

void RowGrowth::add(const std::optional<Ledger> &before,
                    const std::optional<Ledger> &now, int64_t count) {
  if (!countsInstructions(before) || !countsInstructions(now))
    return;
  for (auto [ledger, weight] : {std::pair(&before, -count), {&now, count}})
    for (const LedgerRow &row : (*ledger)->rows)
      changes[{row.pass, row.rule}] += weight * row.instructions.value_or(0);
}

std::vector<GrownRow> RowGrowth::findLargest() const {
  constexpr size_t mostRows = 3;
  // In an `*-opt` program, a pass's row includes its rules, and so grows by as
  // much as they do. The rule is the more useful to name.
  auto weightOf = [](const GrownRow &row) {
    return row.instructions * (row.pass == anyPassRow ? 2 : 1);
  };
  std::vector<GrownRow> rows;
  for (const auto &[name, change] : changes)
    if (change > 0)
      rows.push_back({name.first, name.second, change});
  llvm::sort(rows, [&](const GrownRow &a, const GrownRow &b) {
    return std::tuple(-weightOf(a), a.pass, a.rule) <
           std::tuple(-weightOf(b), b.pass, b.rule);
  });
  return ArrayRef(rows).take_front(mostRows).take_while(
      [&](const GrownRow &row) {
        return 10 * weightOf(row) >= weightOf(rows.front());
      });
}

std::vector<GrownRow> bench::findGrownRows(const Report &report) {
  RowGrowth growth;
  for (const KernelResult &kernel : report.kernels)
    if (!kernel.error)
      growth.add(kernel.baselineLedger, kernel.ledger, kernel.count);
  return growth.findLargest();
}

//===----------------------------------------------------------------------===//
// Rendering
//===----------------------------------------------------------------------===//

/// The ranking's columns that need no times.
static Table tabulateUntimed(ArrayRef<KernelResult> kernels) {
  Table table{
      {{"kernel"}, {"layer"}, {"count", true}, {"ops", true}, {"check"}}};
  for (const KernelResult &kernel : kernels)
    table.rows.push_back(
        {{kernel.name},
         {firstLayer(kernel)},
         {formatCount(kernel.count)},
         {formatStr("{0} -> {1}", formatCount(kernel.arms.baseline.ops),
                    formatCount(kernel.arms.candidate.ops))},
         describeCheck(kernel.check.status)});
  return table;
}

static std::vector<Line> summarizeReadings(const Report &report) {
  const auto &[baseline, candidate] = report.summary.totals;
  std::vector<Line> lines;
  if (candidate.instructions)
    lines.push_back(
        {"executed",
         formatStr("{0} instructions, {1} (weighted by count; counter: {2})",
                   formatBoth(baseline.instructions, candidate.instructions),
                   formatGrowth(baseline.instructions, candidate.instructions),
                   report.options.instructionCounter.value_or("unknown"))});
  for (const GrownRow &row : findGrownRows(report))
    lines.push_back({"grew", describeGrowth(row)});
  if (candidate.peakBytes)
    lines.push_back(
        {"memory",
         formatStr("{0} bytes, {1} (the highest peak of any kernel)",
                   formatBoth(baseline.peakBytes, candidate.peakBytes),
                   formatGrowth(baseline.peakBytes, candidate.peakBytes))});
  return lines;
}

std::vector<Line> bench::summarizeCandidateReadings(const Report &report) {
  const ArmTotals &totals = report.summary.totals.candidate;
  std::vector<Line> lines;
  if (totals.instructions)
    lines.push_back(
        {"executed",
         formatStr("{0} instructions (counter: {1})",
                   formatLargeCount(totals.instructions),
                   report.options.instructionCounter.value_or("unknown"))});
  if (totals.peakBytes)
    lines.push_back(
        {"memory", formatStr("{0} bytes (the highest peak of any kernel)",
                             formatLargeCount(totals.peakBytes))});
  return lines;
}

void bench::addReadingsToDigest(const Report &report,
                                ArrayRef<KernelResult> shown, Digest &digest) {
  bool showsTimes = true;
  for (const MeterMetric &each : meterMetrics()) {
    if (!(report.summary.totals.candidate.*each.ofTotals))
      continue;
    if (report.options.countsOnly && std::exchange(showsTimes, false)) {
      digest.table = tabulateUntimed(shown);
      digest.caption = formatStr(
          "Growth in {0}: the {1} worst of {2}.", each.title, shown.size(),
          plural(int64_t(report.kernels.size()), "kernel"));
    }
    digest.table.columns.insert(
        digest.table.columns.end(),
        {{each.title.str(), true, Need::High}, {"growth", true, Need::Paired}});
    for (auto [row, kernel] : llvm::zip_equal(digest.table.rows, shown)) {
      std::optional<int64_t> before = kernel.arms.baseline.*each.ofKernel,
                             now = kernel.arms.candidate.*each.ofKernel;
      row.insert(row.end(),
                 {{formatBoth(before, now)}, {formatGrowth(before, now)}});
    }
  }
  // They follow the totals of time.
  std::vector<Line> lines = summarizeReadings(report);
  auto verdicts = llvm::find_if(digest.summary, [](const Line &line) {
    return line.label == "verdicts";
  });
  digest.summary.insert(verdicts == digest.summary.end()
                            ? digest.summary.begin()
                            : std::next(verdicts),
                        lines.begin(), lines.end());
}

std::string bench::renderCounterLines(const Report &report) {
  if (!report.options.instructionCounter)
    return "";
  std::vector<std::string> lines{"counter name=" +
                                 *report.options.instructionCounter};
  for (const GrownRow &row : findGrownRows(report))
    lines.push_back(formatStr("grew instructions={0} pass={1} rule={2}",
                              row.instructions, row.pass,
                              row.rule.value_or("-")));
  std::string text;
  for (const std::string &line : lines)
    text += paint(line, Tone::Plain, /*color=*/false) + "\n";
  return text;
}
