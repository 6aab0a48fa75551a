#include "ReadingsDiff.h"

#include "Readings.h"
#include "RewriteBench/Report/Format.h"

using namespace mlir;
using namespace mlir::bench;

static bool isInstructions(const MeterMetric &each) {
  return &each.metric == &instructionsMetric;
}

static auto &figuresOf(auto &arm, const MeterMetric &each) {
  return isInstructions(each) ? arm.instructions : arm.peakBytes;
}

/// Why the reports' figures for that metric cannot be compared, if they cannot.
static std::optional<std::string> findObstacle(const MeterMetric &each,
                                               const NamedReport &before,
                                               const NamedReport &now) {
  for (const NamedReport *named : {&before, &now})
    if (!(named->report.summary.totals.candidate.*each.ofTotals))
      return formatStr("'{0}' has no {1}", named->path, each.title);
  const RunOptions &old = before.report.options, &own = now.report.options;
  if (isInstructions(each) && old.instructionCounter != own.instructionCounter)
    return formatStr("the reports' instruction counters differ: {0} and {1}",
                     old.instructionCounter.value_or("unknown"),
                     own.instructionCounter.value_or("unknown"));
  if (old.opts.has_value() != own.opts.has_value())
    return formatStr("only one report has the {0} of an *-opt program",
                     each.title);
  if (old.cold != own.cold)
    return formatStr("only one report has the {0} of a --cold run", each.title);
  return std::nullopt;
}

static void compareReadingsOfArm(const MeterMetric &each, Arm arm,
                                 ArrayRef<KernelResult> oldKernels,
                                 ArrayRef<KernelResult> newKernels,
                                 GateKeeper &keeper, Diff &diff) {
  ArmTotals oldTotals, newTotals;
  RowGrowth growth;
  for (auto [old, kernel, row] :
       llvm::zip_equal(oldKernels, newKernels, diff.kernels)) {
    std::optional<int64_t> before = old.arms[arm].*each.ofKernel,
                           now = kernel.arms[arm].*each.ofKernel;
    // A failure in the new report has its own exit code.
    if (!kernel.error)
      keeper.checkReading(each, kernel, arm, {before, now},
                          {&ledgerOf(old, arm), &ledgerOf(kernel, arm)});
    if (!before || !now)
      continue;
    figuresOf(row.arms[arm], each) = {*before, *now};
    addReadings(oldTotals, old.arms[arm], kernel.count);
    addReadings(newTotals, kernel.arms[arm], kernel.count);
    growth.add(ledgerOf(old, arm), ledgerOf(kernel, arm), kernel.count);
  }
  if (!(newTotals.*each.ofTotals))
    return;
  ReadingsTotal &total = diff.readings[arm];
  figuresOf(total, each) = {*(oldTotals.*each.ofTotals),
                            *(newTotals.*each.ofTotals)};
  if (isInstructions(each))
    total.grown = growth.findLargest();
}

Error bench::compareReadings(const NamedReport &before, const NamedReport &now,
                             ArrayRef<KernelResult> oldKernels,
                             ArrayRef<KernelResult> newKernels,
                             GateKeeper &keeper, Diff &diff) {
  for (const MeterMetric &each : meterMetrics()) {
    std::optional<std::string> obstacle = findObstacle(each, before, now);
    if (obstacle && keeper.limitOn(each.metric))
      return makeError("--{0}: {1}", each.gate, *obstacle);
    if (obstacle) {
      if (before.report.summary.totals.candidate.*each.ofTotals ||
          now.report.summary.totals.candidate.*each.ofTotals)
        diff.warnings.push_back(
            formatStr("{0} are not compared: {1}", each.title, *obstacle));
      continue;
    }
    for (Arm arm : bothArms)
      compareReadingsOfArm(each, arm, oldKernels, newKernels, keeper, diff);
    const HostRecord &old = before.report.host, &own = now.report.host;
    if (isInstructions(each) &&
        (old.cpu != own.cpu || old.triple != own.triple))
      diff.warnings.push_back(
          formatStr("instructions were counted on different processors ({0} "
                    "and {1}), for which the C library has different code",
                    old.cpu, own.cpu));
  }
  return Error::success();
}

std::pair<double, double> bench::worstGrowth(const KernelDiff &kernel) {
  auto worstOf = [&](std::optional<OldAndNew> ArmDiff::*field) {
    double worst = 0;
    for (Arm arm : bothArms)
      if (const std::optional<OldAndNew> &own = kernel.arms[arm].*field)
        worst = std::max(worst, growthRatio(own->before, own->now));
    return worst;
  };
  return {worstOf(&ArmDiff::instructions), worstOf(&ArmDiff::peakBytes)};
}

void bench::addReadingsToDigest(const Diff &diff, size_t top, Digest &digest) {
  std::vector<KernelDiff> shown = diff.kernels;
  llvm::sort(shown, [](const KernelDiff &a, const KernelDiff &b) {
    return std::tuple(worstGrowth(b), a.now.name) <
           std::tuple(worstGrowth(a), b.now.name);
  });
  shown.resize(std::min(top, shown.size()));
  Table table{{{"kernel"}, {"layer"}}};
  for (const KernelDiff &kernel : shown)
    table.rows.push_back({{kernel.now.name}, {kernel.now.layer}});
  bool hasAny = false;
  for (const MeterMetric &each : meterMetrics()) {
    for (Arm arm : bothArms) {
      const std::optional<OldAndNew> &total =
          figuresOf(diff.readings[arm], each);
      if (!total)
        continue;
      hasAny = true;
      table.columns.insert(
          table.columns.end(),
          {{formatStr("{0} {1}", nameOf(arm), each.title), true,
            arm == Arm::Candidate ? Need::Vital : Need::High},
           {"growth", true, Need::Paired}});
      for (auto [row, kernel] : llvm::zip_equal(table.rows, shown)) {
        const std::optional<OldAndNew> &own = figuresOf(kernel.arms[arm], each);
        row.push_back({own ? formatBoth(own->before, own->now) : "-"});
        row.push_back({own ? formatGrowth(own->before, own->now) : "-"});
      }
      digest.summary.push_back(
          {nameOf(arm).str(),
           formatStr("{0} {1}, {2}", formatBoth(total->before, total->now),
                     each.title, formatGrowth(total->before, total->now))});
      if (isInstructions(each))
        for (const GrownRow &row : diff.readings[arm].grown)
          digest.summary.push_back({"grew", describeGrowth(row)});
    }
  }
  if (!hasAny)
    return;
  bool hasTimes = diff.total.candidate.ratio.has_value();
  (hasTimes ? digest.secondTable : digest.table) = std::move(table);
  (hasTimes ? digest.secondCaption : digest.caption) = formatStr(
      "Each arm's own growth, old to new: the {0} worst.", shown.size());
}
