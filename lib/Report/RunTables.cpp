//===- RunTables.cpp ------------------------------------------------------===//
//
// What a report says to a reader about run times.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Renderers.h"

using namespace mlir;
using namespace mlir::bench;

std::string bench::formatPayback(const std::optional<Payback> &payback) {
  if (!payback)
    return "-";
  if (!payback->launches)
    return nameOf(payback->status).str();
  std::string text =
      payback->launches == 0
          ? "at once"
          : "after " + plural(*payback->launches, "launch", "launches");
  if (const std::optional<Interval> &interval = payback->launchesCi;
      interval && interval->high > 0)
    text += formatStr(" [{0}, {1}]", int64_t(interval->low),
                      int64_t(interval->high));
  return text;
}

/// Whether these are functions in other dialects, which have inputs to show,
/// and no count of float operations.
static bool haveInputs(ArrayRef<KernelResult> kernels) {
  return llvm::any_of(kernels, [](const KernelResult &kernel) {
    return kernel.run && kernel.run->inputs;
  });
}

static std::string abbreviateInputs(const RunComparison &run) {
  constexpr size_t mostChars = 60;
  std::string text = run.inputs.value_or("-");
  return text.size() <= mostChars
             ? text
             : StringRef(text).take_front(mostChars).rsplit(',').first.str() +
                   ", ...)";
}

Table bench::tabulatePayback(ArrayRef<KernelResult> kernels) {
  bool showsInputs = haveInputs(kernels);
  Table table{{{"kernel"},
               {"baseline", true, Need::High},
               {"candidate", true, Need::Paired},
               {"change", true, Need::Vital},
               {"95% interval", true},
               {"verdict", false, Need::Vital},
               {showsInputs ? "inputs" : "GFLOP/s", !showsInputs},
               {"codegen", true, Need::Extra},
               {"pays back", true, Need::High}}};
  for (const KernelResult &kernel : kernels) {
    if (!kernel.run)
      continue;
    const auto &[baseline, candidate] = kernel.arms;
    const Change &change = kernel.run->change;
    table.rows.push_back(
        {{kernel.name},
         {formatDuration(baseline.runNs)},
         {formatDuration(candidate.runNs)},
         {formatChange(change.ratio, baseline.runNs), toneOf(change.verdict)},
         {formatChangeInterval(change.ratioCi)},
         describeVerdict(change.verdict),
         {showsInputs ? abbreviateInputs(*kernel.run)
                      : formatRate(candidate.run ? candidate.run->gflops
                                                 : std::nullopt)},
         {formatDurations(baseline.codegenNs, candidate.codegenNs)},
         {formatPayback(kernel.run->payback)}});
  }
  return table;
}

std::string bench::describeTimer(const TimerRecord &timer) {
  const TimerOptions &options = timer.options;
  return formatStr("{0} clock; {1}, then {2}{3}{4}; caches {5}{6}",
                   timer.clock.name, plural(options.warmup, "warm-up"),
                   plural(options.number, "launch", "launches"),
                   options.minRepeatMs > 0 ? " or more" : "",
                   options.repeat > 1 ? ", " + plural(options.repeat, "time")
                                      : "",
                   options.clearsCaches ? "evicted before each" : "left warm",
                   timer.clock.note ? "\n" + *timer.clock.note : "");
}

std::vector<Line> bench::summarizeRuns(const Report &report) {
  if (!report.timer || !report.summary.run)
    return {};
  const RunComparison &run = *report.summary.run;
  const auto &[baseline, candidate] = report.summary.totals;
  std::vector<Line> lines;
  if (run.change.ratio)
    lines.push_back({"run",
                     formatStr("{0}, {1} (weighted by count)",
                               formatDurations(baseline.runNs, candidate.runNs),
                               formatChange(run.change, baseline.runNs)),
                     toneOf(run.change.verdict)});
  else if (candidate.runNs || baseline.runNs)
    lines.push_back({"run", formatDuration(candidate.runNs ? candidate.runNs
                                                           : baseline.runNs) +
                                " (weighted by count)"});
  if (run.payback)
    lines.push_back(
        {"pay-back", formatStr("{0}, for the whole model; codegen {1} -> {2}",
                               formatPayback(run.payback),
                               formatDuration(baseline.codegenNs),
                               formatDuration(candidate.codegenNs))});
  if (!report.timer->clock.name.empty())
    lines.push_back({"timer", describeTimer(*report.timer)});
  auto throttled =
      llvm::count_if(report.kernels, [](const KernelResult &kernel) {
        return llvm::any_of(bothArms, [&](Arm arm) {
          return kernel.arms[arm].run &&
                 kernel.arms[arm].run->timing.throttled == true;
        });
      });
  if (throttled > 0)
    lines.push_back({"warning",
                     "the GPU throttled during " + plural(throttled, "kernel"),
                     Tone::Doubtful});
  return lines;
}

static std::optional<double>
meanOf(const std::optional<std::vector<double>> &repeats) {
  return repeats && !repeats->empty()
             ? std::optional(llvm::sum_of(*repeats) / double(repeats->size()))
             : std::nullopt;
}

Table bench::tabulateNodes(const Report &report) {
  ArrayRef<NodeResult> nodes = *report.nodes;
  bool hasBoth = llvm::any_of(nodes, [](const NodeResult &node) {
    return node.baselineRepeatsNs.has_value();
  });
  double total =
      llvm::sum_of(llvm::map_range(nodes, [](const NodeResult &node) {
        return meanOf(node.repeatsNs).value_or(0);
      }));
  bool showsInputs = haveInputs(report.kernels);
  Table table{{{"index", true},
               {"kernel", false, Need::Key},
               {"layer", false, Need::High},
               {"number", true, Need::Extra},
               {hasBoth ? "candidate" : "mean", true, Need::Vital},
               {"share", true, Need::High},
               {"median", true},
               {"stdev", true},
               {showsInputs ? "inputs" : "GFLOP/s", !showsInputs, Need::High},
               {"GB/s", true}}};
  if (hasBoth)
    table.columns.insert(table.columns.begin() + 4,
                         {"baseline", true, Need::Vital});
  llvm::StringMap<std::pair<const ArmRun *, const RunComparison *>> runs;
  for (const KernelResult &kernel : report.kernels)
    for (Arm arm : bothArms)
      if (const std::optional<ArmRun> &run = kernel.arms[arm].run;
          run && kernel.run)
        runs[kernel.name] = {&*run, &*kernel.run};
  for (const NodeResult &node : nodes) {
    std::optional<double> mean = meanOf(node.repeatsNs);
    std::vector<Table::Cell> row{{formatCount(node.index)},
                                 {node.kernel.value_or("(" + node.kind + ")")},
                                 {node.layer},
                                 {formatCount(node.number)}};
    if (hasBoth)
      row.push_back({formatDuration(meanOf(node.baselineRepeatsNs))});
    row.insert(row.end(), {{formatDuration(mean)},
                           {mean ? formatShare(*mean, total) : "-"}});
    if (auto [run, work] = runs.lookup(node.kernel.value_or("")); run)
      row.insert(row.end(), {{formatDuration(run->times.median)},
                             {formatDuration(run->times.stdev)},
                             {showsInputs ? abbreviateInputs(*work)
                                          : formatRate(run->gflops)},
                             {formatRate(run->gbps)}});
    row.resize(table.columns.size());
    table.rows.push_back(std::move(row));
  }
  return table;
}
