#include "RewriteBench/Bench/Growth.h"

#include "GrowthSeries.h"
#include "PartialReport.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Support/Progress.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
class GrowthRun {
public:
  GrowthRun(const Workload &workload, const GrowthOptions &options, Arms arms,
            Observer &observer)
      : workload(workload), options(options), arms(std::move(arms)),
        timer(workload.options.setup, this->arms.compiler(Arm::Candidate)),
        observer(observer), report(workload.describe(options.comparing)) {}

  Report run(ArrayRef<size_t> selected);

private:
  /// Calls `spend` `count` times, each with its part of what is left of the
  /// first `fraction` of the sampling time.
  void share(double fraction, size_t count,
             function_ref<void(size_t index, double seconds)> spend);
  void start(KernelResult &kernel, double seconds);
  void measure();
  void dropUnstarted();
  void writeInputs();

  const Workload &workload;
  const GrowthOptions &options;
  Arms arms;
  GrowthTimer timer;
  Observer &observer;
  Report report;
  Stopwatch stopwatch;
  /// Kept apart from the report until the end, since analysis reorders the
  /// report's kernels.
  std::vector<KernelResult> kernels;
  std::vector<GrowthSeries> series;
};
} // namespace

void GrowthRun::share(double fraction, size_t count,
                      function_ref<void(size_t, double)> spend) {
  double budget = options.comparing.samplingSeconds;
  for (size_t index = 0; index < count && !isCutShort(); ++index) {
    double spent = stopwatch.seconds();
    observer.onProgress("growing", std::min(spent / budget, 1.0));
    spend(index,
          std::max(fraction * budget - spent, 1e-6) / double(count - index));
  }
}

void GrowthRun::start(KernelResult &kernel, double seconds) {
  if (stopwatch.seconds() > options.comparing.samplingSeconds)
    return report.growth->push_back(describeUntimed(
        kernel, "the time ran out before its turn; raise --sampling-time"));
  Stopwatch starting;
  const Group &group = workload.groups[kernel.index];
  if (Error error =
          unlessCutShort(arms.lower(Arm::Candidate, group).takeError()))
    return recordFailure(std::move(error), kernel);
  Expected<InputGrower> grower = InputGrower::create(workload, arms, group);
  if (isCutShort())
    return consumeError(grower.takeError());
  if (!grower)
    return report.growth->push_back(describeUntimed(
        kernel, "it cannot be grown: " + toString(grower.takeError())));
  series
      .emplace_back(kernel, arms.pipelines.candidate, std::move(*grower), timer,
                    options.growTo)
      .extend(std::max(seconds - starting.seconds(), 1e-6));
}

void GrowthRun::measure() {
  // Each phase must end by this fraction of the time budget, and may use what
  // the earlier ones left.
  constexpr double forGrowing = 0.65, forEarlierPasses = 0.85;
  constexpr int repeats = 2;
  share(forGrowing, kernels.size(),
        [&](size_t index, double seconds) { start(kernels[index], seconds); });
  auto slow = llvm::filter_to_vector(llvm::make_pointer_range(series),
                                     std::mem_fn(&GrowthSeries::canExtend));
  share(forGrowing, slow.size(),
        [&](size_t index, double seconds) { slow[index]->extend(seconds); });
  for (size_t done = 0; done < series.size();) {
    size_t first = std::exchange(done, series.size());
    share(forEarlierPasses, done - first, [&](size_t index, double seconds) {
      if (auto earlier = series[first + index].splitOffEarlierPasses(seconds))
        series.push_back(std::move(*earlier));
    });
  }
  for (int round = 0; round < repeats; ++round)
    share(1, series.size(),
          [&](size_t index, double seconds) { series[index].repeat(seconds); });
}

void GrowthRun::dropUnstarted() {
  llvm::StringSet<> started;
  for (const GrowthFit &fit : *report.growth)
    started.insert(fit.kernel);
  llvm::erase_if(report.kernels, [&](const KernelResult &kernel) {
    return !kernel.error && !started.contains(kernel.name);
  });
}

/// For the steepest fit, for each that is over the gate, and for each failure.
void GrowthRun::writeInputs() {
  std::vector<GrowthFit> &fits = *report.growth;
  double limit = report.gates.maxExponent.value_or(HUGE_VAL);
  for (const GrowthSeries &each : series) {
    auto own = llvm::make_filter_range(
        fits, [&](const GrowthFit &fit) { return each.owns(fit); });
    if (!each.hasFailed() && llvm::none_of(own, [&](const GrowthFit &fit) {
          return fit.exponent &&
                 (&fit == fits.data() || fit.exponentCi->low > limit);
        }))
      continue;
    Expected<std::string> path = each.writeInput();
    if (!path) {
      observer.onWarning("no grown input: " + toString(path.takeError()));
      continue;
    }
    for (GrowthFit &fit : own)
      fit.input = printable(*path);
  }
}

Report GrowthRun::run(ArrayRef<size_t> selected) {
  report.pipelines = {"", arms.pipelines.candidate};
  report.growth.emplace();
  for (size_t index : selected)
    kernels.push_back(workload.describeKernel(index));
  measure();
  report.kernels = kernels;
  for (const GrowthSeries &each : series)
    llvm::append_range(*report.growth, each.collect());
  report.summary.seconds.sample = stopwatch.seconds();
  if (isCutShort())
    dropUnstarted();
  analyze(report);
  if (workload.options.setup.blames && !isCutShort())
    writeInputs();
  if (markIfCutShort(report))
    analyze(report);
  return std::move(report);
}

Expected<Report> bench::measureGrowth(const Workload &workload,
                                      const GrowthOptions &given,
                                      Observer &observer) {
  RunScope scope;
  Stopwatch stopwatch;
  GrowthOptions options = given;
  CompareOptions &comparing = options.comparing;
  if (comparing.arms.against || comparing.arms.triedRule || comparing.shard)
    return makeError("growth runs one pipeline on all its kernels, so it takes "
                     "no --against, --try-rule or --shard");
  comparing.verify = false;
  comparing.arms = withSavedPipelines(comparing.arms, workload);
  comparing.arms.baseline = "";
  RB_TRY_ASSIGN(std::vector<size_t> selected, workload.select());
  RB_TRY_ASSIGN(Arms arms, Arms::create(workload.options, workload.family(),
                                        comparing.arms,
                                        /*cold=*/false, workload.constants));
  if (stripAnchor(arms.pipelines.candidate).empty())
    return makeError("--candidate has no passes, so nothing can grow");
  Report report =
      GrowthRun(workload, options, std::move(arms), observer).run(selected);
  PhaseTimes &seconds = report.summary.seconds;
  seconds.total = seconds.schedule + stopwatch.seconds();
  // It may name a grown input, which was written after the analysis.
  report.summary.conclusion = conclude(report);
  return report;
}
