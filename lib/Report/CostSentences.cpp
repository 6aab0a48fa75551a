//===- CostSentences.cpp --------------------------------------------------===//
//
// What a conclusion says of time, instructions and memory.
//
//===----------------------------------------------------------------------===//

#include "Readings.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Growth.h"
#include "Sentences.h"

using namespace mlir;
using namespace mlir::bench;

bool bench::isLedgerOnly(const Report &report) {
  if (report.invocation && report.invocation->command == "rules")
    return true;
  return !report.options.verify && !report.options.countsOnly &&
         report.summary.ledger && !report.summary.change.ratio &&
         report.summary.interrupted != true;
}

const KernelResult *bench::findLongest(const Report &report,
                                       std::optional<double> ArmResult::*time) {
  auto weightOf = [&](const KernelResult &kernel) {
    return (kernel.arms.candidate.*time).value_or(0) * double(kernel.count);
  };
  auto longest = llvm::max_element(
      report.kernels, [&](const KernelResult &a, const KernelResult &b) {
        return weightOf(a) < weightOf(b);
      });
  return longest != report.kernels.end() && weightOf(*longest) > 0 ? &*longest
                                                                   : nullptr;
}

namespace {
/// The kernels that are surely slower.
struct Slowdowns {
  void add(StringRef name, const Change &change,
           std::optional<double> baselineNs) {
    if (change.verdict != Verdict::Slower)
      return;
    ++count;
    if (*change.ratio <= worstRatio)
      return;
    worstRatio = *change.ratio;
    worst = formatStr("{0} ({1})", shortName(name),
                      formatChange(change.ratio, baselineNs));
  }

  int64_t count = 0;
  double worstRatio = 0;
  std::string worst;
};
} // namespace

/// A slower kernel is never left unsaid behind a total that is not slower.
static Sentence sayChange(StringRef subject, const Change &total,
                          PerArm<std::optional<double>> ns,
                          const Slowdowns &slower, size_t kernels) {
  std::string start = stateChange(subject, total, ns.baseline), times;
  if (ns.baseline)
    times = " (" + formatDurations(ns.baseline, ns.candidate) + ")";
  if (slower.count == 0 || kernels == 1)
    return {start + times + ".", start + "."};
  if (total.verdict == Verdict::Slower)
    return {start + times + "; the worst kernel is " + slower.worst + ".",
            start + "; worst is " + slower.worst + ".", start + "."};
  std::string but = formatStr("{0}, but {1} slower", start,
                              plural(slower.count, "kernel is", "kernels are"));
  return {but + (slower.count > 1 ? ", most of all " : ": ") + slower.worst +
              ".",
          but + "."};
}

/// With an empty wording at its end, since a failure matters more.
static void addOptional(Sentence sentence, Sentences &sentences) {
  sentence.emplace_back();
  sentences.push_back(std::move(sentence));
}

static std::string nameLongest(const Report &report,
                               std::optional<double> ArmResult::*time) {
  const KernelResult *longest = findLongest(report, time);
  return longest && report.kernels.size() > 1
             ? ", the most in " + shortName(longest->name)
             : "";
}

static Sentence sayLowering(const Report &report) {
  const auto &[baseline, candidate] = report.summary.totals;
  if (report.pipelines.baseline.empty()) {
    std::string start =
        "The candidate takes " + formatDuration(candidate.lowerNs);
    return {start + nameLongest(report, &ArmResult::lowerNs) +
                "; the baseline has no passes.",
            start + "."};
  }
  Slowdowns slower;
  for (const KernelResult &kernel : report.kernels)
    slower.add(kernel.name, kernel.change, kernel.arms.baseline.lowerNs);
  return sayChange("Lowering", report.summary.change,
                   {baseline.lowerNs, candidate.lowerNs}, slower,
                   report.kernels.size());
}

static void sayRunTimes(const Report &report, Sentences &sentences) {
  const auto &[baseline, candidate] = report.summary.totals;
  const RunComparison &run = *report.summary.run;
  if (run.sameCode == true && run.change.ratio)
    return addOptional({"Both arms compile to the same code."}, sentences);
  Slowdowns slower;
  for (const KernelResult &kernel : report.kernels)
    if (kernel.run)
      slower.add(kernel.name, kernel.run->change, kernel.arms.baseline.runNs);
  if (run.change.ratio) {
    addOptional(sayChange("Execution", run.change,
                          {baseline.runNs, candidate.runNs}, slower,
                          report.kernels.size()),
                sentences);
    if (run.payback && run.payback->launches)
      addOptional({formatStr("The candidate pays back {0}.",
                             formatPayback(Payback{run.payback->status,
                                                   run.payback->launches}))},
                  sentences);
  } else if (candidate.runNs || baseline.runNs) {
    std::string start =
        "Execution takes " +
        formatDuration(candidate.runNs ? candidate.runNs : baseline.runNs);
    addOptional(
        {start + nameLongest(report, &ArmResult::runNs) + ".", start + "."},
        sentences);
  } else if (slower.count > 0) {
    addOptional({"Execution is slower in " + slower.worst + "."}, sentences);
  } else {
    addOptional({"Not every kernel could be timed."}, sentences);
  }
}

static void sayGrowthOf(StringRef subject, std::optional<int64_t> before,
                        std::optional<int64_t> now, ArrayRef<GrownRow> grown,
                        Sentences &sentences) {
  if (!before || !now)
    return;
  std::string start = formatStr("{0}: {1}", subject,
                                *before == 0 ? formatBoth(before, now)
                                             : formatGrowth(before, now));
  Sentence sentence{start + "."};
  if (*now > *before && !grown.empty())
    sentence.insert(sentence.begin(), formatStr("{0}, the most in {1}.", start,
                                                nameStep(grown.front().pass,
                                                         grown.front().rule)));
  addOptional(std::move(sentence), sentences);
}

static void sayCostliest(const Report &report, Sentences &sentences) {
  const LedgerRow *row = findCostliestRow(report.summary.ledger);
  if (!row)
    return;
  std::string start = nameStep(row->pass, row->rule) + " costs most";
  start.front() = llvm::toUpper(start.front());
  addOptional({formatStr("{0} ({1}).", start,
                         formatShare(row->totalNs(),
                                     sumTimes(report.summary.ledger->rows))),
               start + "."},
              sentences);
}

static void sayLedger(const Report &report, Sentences &sentences) {
  const std::optional<Ledger> &ledger = report.summary.ledger;
  if (!ledger)
    return;
  addOptional({formatStr("The candidate takes {0}.",
                         formatDuration(ledger->unprofiledNs))},
              sentences);
  sayCostliest(report, sentences);
  if (!ledger->passes)
    return;
  if (int64_t idle = llvm::count_if(
          *ledger->passes, [](const PassRun &run) { return run.changed == 0; }))
    addOptional(
        {formatStr("{0} of {1} changed nothing.", idle,
                   plural(int64_t(ledger->passes->size()), "pass run"))},
        sentences);
}

static Sentence saySteepest(ArrayRef<GrowthFit> fits) {
  if (fits.empty() || !fits.front().exponent)
    return {"No exponent could be fitted."};
  const GrowthFit &fit = fits.front();
  std::string start =
      formatStr("The steepest is {0}, whose time grows as size^{1}",
                nameStep(fit.pass, fit.rule), formatExponent(fit.exponent));
  return {formatStr("{0} in {1}.", start, shortName(fit.kernel)), start + ".",
          formatStr("Time grows as size^{0} at worst.",
                    formatExponent(fit.exponent))};
}

static Sentence sayTuning(const Report &report) {
  Tuning total = sumTunings(report.kernels);
  if (total.bestNs >= total.defaultNs)
    return {"Tuning found nothing faster."};
  std::string start = "Tuned kernels are faster: " +
                      describeGain(total.defaultNs, total.bestNs).text;
  return {formatStr("{0} ({1}).", start,
                    formatDurations(total.defaultNs, total.bestNs)),
          start + "."};
}

/// A match says little about passes and rules that changed nothing.
static void sayWhatDidNothing(const Report &report, Sentences &sentences) {
  if (report.kernels.empty() || report.summary.interrupted == true)
    return;
  for (const KernelResult &kernel : report.kernels)
    if (!kernel.arms.candidate.ir ||
        kernel.arms.candidate.ir != kernel.arms.baseline.ir)
      return;
  bool neverFired =
      report.triedRules &&
      llvm::all_of(*report.triedRules, [&](const std::string &rule) {
        return areHitsCounted(report, rule) && countHits(report, rule) == 0;
      });
  addOptional({neverFired ? "The tried rules never fired."
                          : "Both arms give the same IR."},
              sentences);
}

void bench::sayWhatItCosts(const Report &report, Sentences &sentences) {
  if (report.growth)
    return addOptional(saySteepest(*report.growth), sentences);
  if (report.summary.seconds.search)
    return addOptional(sayTuning(report), sentences);
  if (isLedgerOnly(report))
    return sayLedger(report, sentences);
  const auto &[baseline, candidate] = report.summary.totals;
  if (report.summary.change.ratio)
    addOptional(sayLowering(report), sentences);
  else if (report.options.countsOnly && candidate.ops)
    addOptional(
        {formatStr("Ops: {0}.", formatBoth(baseline.ops, candidate.ops))},
        sentences);
  if (report.summary.run)
    sayRunTimes(report, sentences);
  sayGrowthOf("Instructions", baseline.instructions, candidate.instructions,
              findGrownRows(report), sentences);
  sayGrowthOf("Peak memory", baseline.peakBytes, candidate.peakBytes, {},
              sentences);
  if (!report.options.countsOnly)
    sayCostliest(report, sentences);
  sayWhatDidNothing(report, sentences);
}

void bench::sayWhatItCosts(const Diff &diff, Sentences &sentences) {
  for (Arm arm : {Arm::Candidate, Arm::Baseline}) {
    Slowdowns slower;
    for (const KernelDiff &kernel : diff.kernels)
      slower.add(kernel.now.name, kernel.arms[arm].change,
                 kernel.arms[arm].oldNs);
    if (diff.total[arm].ratio &&
        (arm == Arm::Candidate || diff.total[arm].verdict == Verdict::Slower ||
         slower.count > 0))
      addOptional(sayChange(formatStr("The new {0}", nameOf(arm)),
                            diff.total[arm], {}, slower, diff.kernels.size()),
                  sentences);
  }
  const auto &[instructions, peakBytes, grown] = diff.readings.candidate;
  if (instructions)
    sayGrowthOf("Instructions", instructions->before, instructions->now, grown,
                sentences);
  if (peakBytes)
    sayGrowthOf("Peak memory", peakBytes->before, peakBytes->now, {},
                sentences);
  if (!diff.total.candidate.ratio)
    addOptional({"No times were compared."}, sentences);
  else if (const RuleDiff *row = diff.ledger.data();
           !diff.ledger.empty() && row->newNs > row->oldNs &&
           diff.total.candidate.verdict == Verdict::Slower)
    addOptional({formatStr("The largest rise is in {0}.",
                           nameStep(row->pass, row->rule))},
                sentences);
}
