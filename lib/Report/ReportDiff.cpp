#include "RewriteBench/Report/ReportDiff.h"

#include "Gates.h"
#include "IrDiff.h"
#include "ReadingsDiff.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Support/SharedText.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Kernels in common, in step.
struct Matches {
  std::vector<KernelResult> before, now;
};
} // namespace

static KernelName nameOfKernel(const KernelResult &kernel) {
  return {kernel.name, kernel.key, firstLayer(kernel)};
}

static Matches matchKernels(std::vector<KernelResult> before,
                            std::vector<KernelResult> now, Diff &diff) {
  Matches matches;
  // Each kernel is paired with the first old one that shares a label with it.
  auto takePairs = [&](auto labelsOf) {
    llvm::StringMap<SmallVector<size_t, 1>> places;
    for (auto [place, old] : llvm::enumerate(before))
      for (const std::string &label : labelsOf(old))
        places[label].push_back(place);
    std::vector<bool> isTaken(before.size());
    std::vector<KernelResult> unmatched, untaken;
    for (KernelResult &kernel : now) {
      size_t first = before.size();
      for (const std::string &label : labelsOf(kernel))
        for (size_t place : places[label])
          first = isTaken[place] ? first : std::min(first, place);
      if (first == before.size()) {
        unmatched.push_back(std::move(kernel));
        continue;
      }
      isTaken[first] = true;
      matches.now.push_back(std::move(kernel));
      matches.before.push_back(std::move(before[first]));
    }
    for (auto [place, old] : llvm::enumerate(before))
      if (!isTaken[place])
        untaken.push_back(std::move(old));
    now = std::move(unmatched);
    before = std::move(untaken);
  };
  takePairs([](const KernelResult &kernel) { return std::array{kernel.key}; });
  // In a suite, one layer may have a kernel for each of several pipelines.
  takePairs([](const KernelResult &kernel) {
    std::vector<std::string> labels = kernel.layers;
    if (kernel.pipelines)
      for (std::string &label : labels)
        label += "\n" + kernel.pipelines->candidate;
    return labels;
  });
  llvm::transform(now, std::back_inserter(diff.added), nameOfKernel);
  llvm::transform(before, std::back_inserter(diff.removed), nameOfKernel);

  // Totals compare like with like: the same kernels, at the same weights.
  for (auto [old, kernel] : llvm::zip_equal(matches.before, matches.now)) {
    old.count = kernel.count;
    if (!old.samples || !kernel.samples)
      old.samples = kernel.samples = std::nullopt;
  }
  return matches;
}

static std::vector<std::string> listWarnings(const Report &before,
                                             const Report &now, bool hasTimes) {
  std::vector<std::string> warnings;
  if (hasTimes)
    warnings.emplace_back("times from different runs were not paired, so the "
                          "machine's drift is in every change; "
                          "--against pairs two builds");
  if (hasTimes && before.host != now.host)
    warnings.push_back(formatStr(
        "the runs were on different hosts: {0} ({1}) and {2} ({3})",
        before.host.name, before.host.cpu, now.host.name, now.host.cpu));
  if (hasTimes && before.options.cold != now.options.cold)
    warnings.emplace_back("only one of the runs was --cold");
  for (Arm arm : bothArms)
    if (before.pipelines[arm] != now.pipelines[arm])
      warnings.push_back(formatStr("the {0} changed from '{1}' to '{2}'",
                                   nameOf(arm), before.pipelines[arm],
                                   now.pipelines[arm]));
  return warnings;
}

/// The sum of the times that are shown for `arm`.
static Estimate estimateTime(ArrayRef<KernelResult> kernels, Arm arm) {
  std::optional<double> total;
  for (const KernelResult &kernel : kernels)
    if (kernel.samples)
      addWeighted(total, kernel.arms[arm].lowerNs, kernel.count);
  auto times = [arm](const KernelResult &kernel) {
    return pullInDisturbed(weightedTimes(kernel, arm));
  };
  return Estimate(sumPerWorker(kernels, times)).movedTo(*total);
}

static Estimate slowdown(ArrayRef<KernelResult> before,
                         ArrayRef<KernelResult> now, Arm arm) {
  return estimateTime(now, arm).over(estimateTime(before, arm));
}

static void compareArm(const Matches &matches, Arm arm, double minEffect,
                       GateKeeper &keeper, Diff &diff) {
  std::string subject = formatStr("the {0}", nameOf(arm));
  size_t comparisons = bothArms.size() * matches.now.size();
  bool hasTimes = false;
  for (auto [old, kernel, row] :
       llvm::zip_equal(matches.before, matches.now, diff.kernels)) {
    row.arms[arm] = {old.arms[arm].lowerNs, kernel.arms[arm].lowerNs,
                     old.arms[arm].ops, kernel.arms[arm].ops};
    if (!kernel.samples)
      continue;
    hasTimes = true;
    Estimate ratio = slowdown(old, kernel, arm);
    row.arms[arm].change = describeChange(ratio, comparisons, minEffect);
    keeper.checkKernelTime(kernel, subject, ratio, comparisons,
                           old.arms[arm].lowerNs);
  }
  if (!hasTimes)
    return;
  Estimate total = slowdown(matches.before, matches.now, arm);
  diff.total[arm] = describeChange(total, bothArms.size(), minEffect);
  keeper.checkTotalTime(subject, total);
}

/// --require-same-ir, from the old report to the new.
static void compareIr(const Matches &matches, const SharedConstants &constants,
                      GateKeeper &keeper, Diff &diff) {
  size_t diffs = 0;
  for (auto [old, kernel, row] :
       llvm::zip_equal(matches.before, matches.now, diff.kernels)) {
    if (old.error || kernel.error) {
      keeper.failSameIr(kernel, "a pipeline failed");
      continue;
    }
    for (Arm arm : bothArms) {
      std::string before = old.arms[arm].ir.value_or(""),
                  now = kernel.arms[arm].ir.value_or("");
      // One report may have in place what the other shares.
      if (before == now ||
          expandConstants(before, constants) == expandConstants(now, constants))
        continue;
      keeper.failSameIr(kernel, "the " + nameOf(arm) + "'s IR moved");
      if (diffs++ < maxIrDiffs)
        row.arms[arm].irDiff = diffIr(expandSharedOps(before, constants),
                                      expandSharedOps(now, constants));
    }
  }
  for (const KernelName &lone :
       llvm::concat<KernelName>(diff.added, diff.removed))
    keeper.failSameIr({.name = lone.name, .layers = {lone.layer}},
                      "only one report has it");
}

static std::vector<RuleDiff> compareLedgers(const Matches &matches) {
  std::optional<Ledger> before = sumLedgers(matches.before),
                        now = sumLedgers(matches.now);
  if (!before || !now || before->unprofiledNs == 0 || now->unprofiledNs == 0)
    return {};
  std::vector<RuleDiff> rows;
  for (const LedgerRow &row : before->rows)
    rows.push_back({.pass = row.pass,
                    .rule = row.rule,
                    .oldNs = row.totalNs(),
                    .oldHits = row.hits});
  for (const LedgerRow &row : now->rows) {
    auto same = llvm::find_if(rows, [&](const RuleDiff &other) {
      return other.pass == row.pass && other.rule == row.rule;
    });
    RuleDiff &own = same != rows.end()
                        ? *same
                        : rows.emplace_back(RuleDiff{row.pass, row.rule});
    own.newNs = row.totalNs();
    own.newHits = row.hits;
  }
  auto rank = [](const RuleDiff &row) {
    return std::tuple(-std::abs(row.newNs.value_or(0) - row.oldNs.value_or(0)),
                      row.pass, row.rule);
  };
  llvm::sort(rows, [&](const RuleDiff &a, const RuleDiff &b) {
    return rank(a) < rank(b);
  });
  return rows;
}

Expected<Diff> bench::diffReports(const NamedReport &before,
                                  const NamedReport &now, const Gates &gates) {
  if (before.report.growth || now.report.growth)
    return makeError("'{0}' is a report of growth, which diff does not "
                     "compare; gate it with --max-exponent",
                     before.report.growth ? before.path : now.path);
  for (const NamedReport *named : {&before, &now})
    if (named->report.summary.interrupted == true &&
        named->report.kernels.empty())
      return makeError("'{0}' was interrupted before its first kernel",
                       named->path);
  auto isBackward = [](const NamedReport &named) {
    return StringRef(named.report.model).contains(backwardSuffix);
  };
  if (isBackward(before) != isBackward(now))
    return makeError("'{0}' is a report of --backward, and '{1}' is not",
                     isBackward(now) ? now.path : before.path,
                     isBackward(now) ? before.path : now.path);
  Diff diff{.oldPath = before.path, .newPath = now.path};
  Matches matches =
      matchKernels(before.report.kernels, now.report.kernels, diff);
  if (matches.now.empty())
    return makeError(
        "'{0}' and '{1}' have no kernel in common, by key or by layer",
        before.path, now.path);
  for (auto [old, kernel] : llvm::zip_equal(matches.before, matches.now))
    diff.kernels.push_back({nameOfKernel(kernel),
                            nameOfKernel(old),
                            {},
                            old.check.status,
                            kernel.check.status});

  GateKeeper keeper{gates};
  keeper.checkFinished(isPartial(now.report.summary) ? now.report
                                                     : before.report);
  keeper.checkExact(now.report);
  for (Arm arm : bothArms)
    compareArm(matches, arm, now.report.options.minEffectPercent, keeper, diff);
  if (gates.requireSameIr == true) {
    SharedConstants constants =
        before.report.constants.value_or(SharedConstants());
    constants.merge(now.report.constants.value_or(SharedConstants()));
    compareIr(matches, constants, keeper, diff);
  }
  bool hasTimes = diff.total.candidate.ratio.has_value();
  if (gates.needTimes() && !hasTimes)
    return makeError("a gate on time needs kernels that both reports timed");

  diff.warnings = listWarnings(before.report, now.report, hasTimes);
  RB_TRY(
      compareReadings(before, now, matches.before, matches.now, keeper, diff));

  auto rank = [](const KernelDiff &kernel) {
    const auto &[baseline, candidate] = kernel.arms;
    auto [instructions, memory] = worstGrowth(kernel);
    return std::tuple(-std::max(baseline.change.ratio.value_or(0),
                                candidate.change.ratio.value_or(0)),
                      -instructions, -memory,
                      candidate.oldOps.value_or(0) -
                          candidate.newOps.value_or(0),
                      StringRef(kernel.now.name));
  };
  llvm::sort(diff.kernels, [&](const KernelDiff &a, const KernelDiff &b) {
    return rank(a) < rank(b);
  });
  diff.ledger = compareLedgers(matches);
  for (const Line &line : listProblems(now.report))
    if (line.tone == Tone::Bad && line.label != nameOf(GateStatus::Exceeded))
      diff.problems.push_back(line.label + ": " + line.text);
  if (now.report.suite)
    for (const Omission &omission : now.report.suite->leftOut)
      if (omission.reason == OmissionReason::LostInCandidate)
        diff.problems.push_back(formatStr("{0}: {1} ({2})",
                                          nameOf(omission.reason),
                                          omission.test, omission.detail));
  if (const CheckResult &model = now.report.summary.modelCheck;
      model.status == CheckStatus::Mismatch)
    diff.problems.push_back("mismatch: " + model.reason.value_or(""));
  diff.gates = std::move(keeper.findings);
  ExitCode code = exitCodeOf(now.report, diff.gates);
  // What the old run did not get to would pass as added.
  if (isPartial(before.report.summary)) {
    diff.warnings.push_back(formatStr(
        "'{0}' is partial, so nothing passes against it: {1}", before.path,
        before.report.summary.error.value_or("it was interrupted")));
    code = combine(code, ExitCode::BadInput);
  }
  diff.exitCode = int64_t(code);
  diff.conclusion = conclude(diff, before, now);
  return diff;
}
