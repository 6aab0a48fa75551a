//===- Totals.cpp ---------------------------------------------------------===//
//
// The lines below a report's table: its totals, its checks and its own times.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static std::string describeDevice(const DeviceRecord &device) {
  if (device.kind == DeviceKind::Sim)
    return "the simulator (not a GPU)";
  if (device.isSimulated == true)
    return device.name;
  return formatStr("{0} ({1})",
                   device.kind == DeviceKind::Cuda ? "CUDA" : "the CPU",
                   device.name);
}

/// Most machines have no CUDA driver, and the loader's words on that would only
/// alarm.
static Line describeFallback(StringRef why) {
  std::string start = "CUDA is not available: ";
  StringRef gist = why.starts_with("no CUDA driver") ? why.split(':').first
                                                     : firstLineOf(why);
  return {"", start + why.str(), Tone::Plain, start + gist.str()};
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
    lines.push_back(describeFallback(*report.device->note));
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
  return formatStr("{0}, {1}; ops {2} -> {3}",
                   formatDurations(baseline.lowerNs, candidate.lowerNs),
                   formatChange(change, baseline.lowerNs),
                   formatCount(baseline.ops), formatCount(candidate.ops));
}

std::vector<Line> bench::summarizeReport(const Report &report) {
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
    lines.push_back({"geomean", formatChange(summary.geomean)});
    lines.push_back({"verdicts", formatTally(summary.verdicts)});
  }
  for (const auto &[metric, values, intervals, samples, change] :
       summary.metrics.value_or(std::vector<Measurement>()))
    lines.push_back(
        {metric.name,
         formatStr("{0} -> {1} {2}, {3} (weighted by count)",
                   formatRate(values.baseline), formatRate(values.candidate),
                   metric.unit, formatChange(change))});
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
  lines.push_back(Line::detail("time", describeTimes(summary.seconds)));
  return lines;
}
