#include "RewriteBench/Report/Digest.h"

#include "Moves.h"
#include "Readings.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Report/Suite.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

Tone bench::toneOf(std::optional<Verdict> verdict) {
  constexpr std::array tones{Tone::Bad, Tone::Good, Tone::Plain, Tone::Doubtful,
                             Tone::Bad};
  return verdict ? tones[size_t(*verdict)] : Tone::Plain;
}

Tone bench::toneOf(CheckStatus status) {
  constexpr std::array tones{Tone::Good, Tone::Plain, Tone::Doubtful,
                             Tone::Bad};
  return tones[size_t(status)];
}

static std::string describeModel(const Report &report) {
  const ScheduleCounts &counts = report.summary.schedule;
  std::string batch = report.options.batch
                          ? formatStr(", batch {0}", *report.options.batch)
                          : "";
  if (report.options.precision)
    batch += ", " + nameOf(*report.options.precision).str();
  if (report.options.tuned == true)
    batch += ", tuned";
  if (report.options.dimensions)
    for (const auto &[name, extent] : *report.options.dimensions)
      batch += formatStr(", {0} {1}", name, extent);
  return formatStr("{0}{1}: {2}, {3} distinct (not ranked: {4}, {5}, {6})",
                   report.model, batch, plural(counts.kernels, "kernel"),
                   counts.distinct, plural(counts.parameters, "parameter"),
                   plural(counts.copies, "copy", "copies"),
                   plural(counts.empty, "empty group"));
}

Line bench::describeArm(const Report &report, Arm arm) {
  const RunOptions &options = report.options;
  std::string text =
      report.pipelines[arm].empty() ? "no passes" : report.pipelines[arm];
  if (options.opts)
    text += ", in " + (*options.opts)[arm];
  else if (options.against && arm == Arm::Baseline)
    text += ", in " + *options.against;
  if (options.armPlugins && !(*options.armPlugins)[arm].empty())
    text += ", with " + llvm::join((*options.armPlugins)[arm], " and ");
  return {nameOf(arm).str(), text};
}

static std::vector<Line> describeSetup(const Report &report) {
  const RunOptions &options = report.options;
  std::vector<Line> lines{describeArm(report, Arm::Baseline),
                          describeArm(report, Arm::Candidate)};
  if (options.optArguments && !options.optArguments->empty())
    lines.push_back({"arguments", llvm::join(*options.optArguments, " ")});
  if (report.commit)
    lines.push_back({"commit", *report.commit});
  if (report.label)
    lines.push_back({"label", *report.label});
  if (report.shard)
    lines.push_back({"shard", formatStr("{0} of {1}", report.shard->index,
                                        report.shard->count)});
  return lines;
}

static Table rankKernels(ArrayRef<KernelResult> kernels) {
  bool hasViews = llvm::any_of(kernels, [](const KernelResult &kernel) {
    return kernel.viewStage.has_value();
  });
  Table table{{{"kernel"},
               {"layer"},
               {"count", true},
               {"baseline", true},
               {"candidate", true},
               {"change", true},
               {"95% interval", true},
               {"verdict"}}};
  if (hasViews)
    table.columns.push_back({"views only", true});
  table.columns.insert(table.columns.end(), {{"ops", true}, {"check"}});
  bool hasRules = llvm::any_of(kernels, [](const KernelResult &kernel) {
    return findCostliestRule(kernel).has_value();
  });
  if (hasRules)
    table.columns.push_back({"costliest rule"});

  for (const KernelResult &kernel : kernels) {
    const auto &[baseline, candidate] = kernel.arms;
    const Change &change = kernel.change;
    std::vector<Table::Cell> &row = table.rows.emplace_back();
    row = {{kernel.name},
           {firstLayer(kernel)},
           {formatCount(kernel.count)},
           {formatDuration(baseline.lowerNs)},
           {formatDuration(candidate.lowerNs)},
           {formatChange(change.ratio), toneOf(change.verdict)},
           {formatChangeInterval(change.ratioCi)},
           {change.verdict ? nameOf(*change.verdict).str() : "-",
            toneOf(change.verdict)}};
    if (hasViews)
      row.push_back({formatChange(
          kernel.viewStage ? kernel.viewStage->change.ratio : std::nullopt)});
    row.push_back({formatStr("{0} -> {1}", formatCount(baseline.ops),
                             formatCount(candidate.ops))});
    row.push_back(
        {nameOf(kernel.check.status).str(), toneOf(kernel.check.status)});
    if (hasRules)
      row.push_back({findCostliestRule(kernel).value_or("-")});
  }
  return table;
}

std::vector<Line> bench::listFindings(ArrayRef<GateFinding> findings) {
  std::vector<Line> lines;
  for (const GateFinding &finding : findings)
    lines.push_back(
        {nameOf(finding.status).str(),
         formatStr("--{0}: {1}", finding.gate, finding.message),
         finding.status == GateStatus::Exceeded ? Tone::Bad : Tone::Doubtful});
  return lines;
}

std::vector<Line> bench::listProblems(const KernelResult &kernel,
                                      bool withCheck) {
  std::vector<Line> lines;
  auto add = [&](StringRef label, StringRef text, Tone tone) {
    lines.push_back(
        {label.str(),
         formatStr("{0} ({1}): {2}", kernel.name, firstLayer(kernel), text),
         tone});
  };
  if (kernel.error)
    add("failed", *kernel.error, Tone::Bad);
  else if (kernel.check.reason && withCheck)
    add(nameOf(kernel.check.status), *kernel.check.reason,
        toneOf(kernel.check.status));
  if (const std::optional<Blame> &blame = kernel.blame)
    add("blame",
        formatStr("{0}pass '{1}' of the {2}{3}",
                  blame->rule ? "rule '" + *blame->rule + "' in " : "",
                  blame->pass, nameOf(blame->arm),
                  blame->uncheckedPasses
                      ? ", or else '" +
                            llvm::join(*blame->uncheckedPasses, "' or '") +
                            "', whose output cannot be run"
                      : ""),
        Tone::Bad);
  if (kernel.reproducer)
    lines.push_back({"test", *kernel.reproducer});
  if (kernel.reproducerFails == false)
    lines.push_back({"",
                     "This test did not fail in the same way when it was run.",
                     Tone::Doubtful});
  if (kernel.bugReport)
    lines.push_back({"report", *kernel.bugReport});
  if (kernel.bugReportDiffers == false)
    lines.push_back({"",
                     "Its commands did not show the fault when they were run.",
                     Tone::Doubtful});
  if (kernel.whyUntimed)
    add("untimed", *kernel.whyUntimed, Tone::Doubtful);
  if (kernel.instability)
    add("unstable", *kernel.instability, Tone::Doubtful);
  if (kernel.planFallback)
    add("fallback", *kernel.planFallback, Tone::Doubtful);
  return lines;
}

/// Whether the kernel's check says something that is not true of the whole run.
static bool hasOwnCheck(const Report &report, const KernelResult &kernel) {
  if (report.summary.error && kernel.check.reason == report.summary.error)
    return false;
  bool failedWhenTimed = report.timer && !kernel.run && !kernel.whyUntimed &&
                         !report.summary.error;
  return report.options.verify || failedWhenTimed ||
         kernel.check.status != CheckStatus::Skipped;
}

std::vector<Line> bench::listProblems(const Report &report) {
  std::vector<Line> lines;
  for (const KernelResult &kernel : report.kernels)
    llvm::append_range(lines,
                       listProblems(kernel, hasOwnCheck(report, kernel)));
  for (const std::string &rule :
       report.triedRules.value_or(std::vector<std::string>())) {
    int64_t hits = countHits(report, rule);
    if (!areHitsCounted(report, rule)) {
      lines.push_back(
          {"tried",
           formatStr("the hits of rule '{0}' could not be counted", rule),
           Tone::Doubtful});
      continue;
    }
    StringRef scope = report.summary.verdicts.at("failed") > 0
                          ? " in the kernels that did not fail"
                          : "";
    lines.push_back(
        {"tried",
         formatStr("rule '{0}' {1}{2}", rule,
                   hits == 0 ? "never fired" : "fired " + plural(hits, "time"),
                   scope),
         hits == 0 ? Tone::Doubtful : Tone::Plain});
  }
  llvm::append_range(lines, listFindings(report.summary.gates));
  if (report.summary.error)
    lines.push_back({"error", *report.summary.error, Tone::Bad});
  return lines;
}

static std::string describeDevice(const DeviceRecord &device) {
  if (device.kind == DeviceKind::Sim)
    return "the simulator (not a GPU)";
  if (device.isSimulated == true)
    return device.name;
  return formatStr("{0} ({1})",
                   device.kind == DeviceKind::Cuda ? "CUDA" : "the CPU",
                   device.name);
}

/// A match that rests on few trials should look weak.
static void addTrialCounts(const Report &report, std::vector<Line> &lines) {
  SmallVector<std::pair<int64_t, StringRef>> counts;
  for (const KernelResult &kernel : report.kernels)
    if (kernel.check.status == CheckStatus::Match && kernel.check.trials)
      counts.emplace_back(*kernel.check.trials, kernel.name);
  llvm::sort(counts);
  if (!counts.empty())
    lines.push_back(
        {"", formatStr("valid trials: {0} in the median, and {1} "
                       "for {2}, which has the fewest",
                       counts[counts.size() / 2].first, counts.front().first,
                       counts.front().second)});
}

static void addCheckSummary(const Report &report, std::vector<Line> &lines) {
  const Summary &summary = report.summary;
  if (!report.device) {
    lines.push_back({"check", "skipped: no kernel was run"});
    return;
  }
  int64_t checked =
      int64_t(report.kernels.size()) - summary.checks.at("skipped");
  lines.push_back(
      {"check",
       formatStr("{0} of {1} checked on {2}: {3}", checked,
                 plural(int64_t(report.kernels.size()), "distinct kernel"),
                 describeDevice(*report.device), formatTally(summary.checks)),
       toneOf(summary.check)});
  if (report.device->note)
    lines.push_back({"", "CUDA is not available: " + *report.device->note});
  addTrialCounts(report, lines);

  const CheckResult &model = summary.modelCheck;
  std::string text = nameOf(model.status).str();
  if (model.reason)
    text += ": " + *model.reason;
  else
    text += formatStr(": the arms' outputs differ by {0} in relative L2",
                      llvm::format("%.2g", model.maxError.value_or(0)));
  lines.push_back({"model", text, toneOf(model.status)});
  if (summary.totals.candidate.modelRunNs &&
      report.device->kind != DeviceKind::Sim &&
      report.device->isSimulated != true)
    lines.push_back(
        {"", formatStr("one pass: {0} for the baseline's kernels, "
                       "{1} for the candidate's",
                       formatDuration(summary.totals.baseline.modelRunNs),
                       formatDuration(summary.totals.candidate.modelRunNs))});
}

static std::string describeTimes(const PhaseTimes &seconds) {
  std::vector<std::string> parts;
  double other = seconds.total;
  auto add = [&](StringRef phase, std::optional<double> time) {
    if (time)
      parts.push_back(formatStr("{0} {1:F2}", phase, *time));
    other -= time.value_or(0);
  };
  add("schedule", seconds.schedule);
  add("lower", seconds.lower);
  add("profile", seconds.profile);
  add("sample", seconds.sample);
  add("measure", seconds.measure);
  add("compile", seconds.compile);
  add("run", seconds.run);
  add("compare", seconds.compare);
  add("blame", seconds.blame);
  add("search", seconds.search);
  add("time kernels", seconds.timeKernels);
  add("set-up", std::max(other, 0.0));
  return formatStr("{0:F2} s: {1}", seconds.total, llvm::join(parts, ", "));
}

static std::string describeTotals(const PerArm<ArmTotals> &totals,
                                  const Change &change) {
  const auto &[baseline, candidate] = totals;
  return formatStr(
      "{0} -> {1}, {2} {3}; ops {4} -> {5}", formatDuration(baseline.lowerNs),
      formatDuration(candidate.lowerNs), formatChange(change.ratio),
      formatChangeInterval(change.ratioCi), formatCount(baseline.ops),
      formatCount(candidate.ops));
}

static std::vector<Line> summarize(const Report &report) {
  const Summary &summary = report.summary;
  std::vector<Line> lines;
  for (const ModelSummary &model :
       report.models.value_or(std::vector<ModelSummary>()))
    lines.push_back(
        {"of",
         formatStr("{0}: {1}, {2} distinct; {3}; model {4}", model.name,
                   plural(model.schedule.kernels, "kernel"),
                   model.schedule.distinct,
                   describeTotals(model.totals, model.change),
                   nameOf(model.modelCheck.status)),
         toneOf(model.modelCheck.status)});
  if (summary.change.ratio) {
    lines.push_back({"total", describeTotals(summary.totals, summary.change) +
                                  " (weighted by count)"});
    lines.push_back(
        {"geomean", formatChange(summary.geomean.ratio) + " " +
                        formatChangeInterval(summary.geomean.ratioCi)});
    lines.push_back({"verdicts", formatTally(summary.verdicts)});
  }
  for (const auto &[metric, values, intervals, samples, change] :
       summary.metrics.value_or(std::vector<Measurement>()))
    lines.push_back(
        {metric.name,
         formatStr("{0} -> {1} {2}, {3} {4} (weighted by count)",
                   formatRate(values.baseline), formatRate(values.candidate),
                   metric.unit, formatChange(change.ratio),
                   formatChangeInterval(change.ratioCi))});
  llvm::append_range(lines, summarizeRuns(report));
  if (summary.seconds.search)
    lines.push_back(summarizeTuning(report.kernels));
  if (const Tolerance &given = report.options.tolerance; given.isGiven())
    lines.push_back(
        {"tolerance",
         formatStr("rtol {0} and atol {1}, in place of the derived one",
                   llvm::format("%g", given.rtol.value_or(0)),
                   llvm::format("%g", given.atol.value_or(0))),
         Tone::Doubtful});
  llvm::append_range(lines, summarizeProofs(report.kernels));
  addCheckSummary(report, lines);
  lines.push_back({"time", describeTimes(summary.seconds)});
  return lines;
}

Digest bench::digestReport(const Report &report, size_t top) {
  if (report.growth)
    return digestGrowth(report, top);
  if (report.summary.seconds.search)
    return {describeModel(report),
            describeSetup(report),
            "The time of one launch, with the default actions and with the "
            "best that passed the check.",
            tabulateTuning(report.kernels),
            listProblems(report),
            summarize(report)};
  if (report.nodes)
    return {describeModel(report),
            describeSetup(report),
            "The schedule's nodes in order, and the time of one launch.",
            tabulateNodes(report),
            listProblems(report),
            summarize(report)};
  ArrayRef<KernelResult> shown = ArrayRef(report.kernels).take_front(top);
  Digest digest{
      describeModel(report),
      describeSetup(report),
      formatStr(
          "Lowering time: the {0} worst of {1}. A negative change is slower.",
          shown.size(), plural(int64_t(report.kernels.size()), "kernel")),
      rankKernels(shown),
      listProblems(report),
      summarize(report),
      "Run time of the same kernels, for one launch.",
      tabulatePayback(shown),
      findMoves(report)};
  llvm::append_range(digest.problems, listDishonestPatterns(report));
  addReadingsToDigest(report, shown, digest);
  addSuiteToDigest(report, top, digest);
  return digest;
}
