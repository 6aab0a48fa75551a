#include "RewriteBench/Report/Analysis.h"

#include "Gates.h"
#include "RewriteBench/Report/Metrics.h"

using namespace mlir;
using namespace mlir::bench;

Change bench::describeChange(const Estimate &ratio, size_t comparisons,
                             double minEffectPercent) {
  return {ratio.value(), ratio.interval(), (1 - ratio.value()) * 100,
          judge(ratio, comparisons, minEffectPercent / 100)};
}

static void analyzeKernel(KernelResult &kernel, size_t comparisons,
                          double minEffectPercent) {
  if (kernel.viewStage)
    kernel.viewStage->change =
        describeChange(Estimate(workerRatios(kernel.viewStage->samples)),
                       comparisons, minEffectPercent);
  if (kernel.metrics)
    for (Measurement &measurement : *kernel.metrics)
      analyzeMeasurement(measurement, comparisons, minEffectPercent);
  kernel.change = {};
  if (kernel.error)
    kernel.change.verdict = Verdict::Failed;
  if (!kernel.samples)
    return;
  Measurement time{.samples = kernel.samples};
  analyzeMeasurement(time, comparisons, minEffectPercent);
  kernel.change = time.change;
  for (Arm arm : bothArms) {
    kernel.arms[arm].lowerNs = time.values[arm];
    kernel.arms[arm].lowerNsCi = time.intervals[arm];
  }
}

std::vector<double> bench::sumPerWorker(
    ArrayRef<KernelResult> kernels,
    function_ref<std::vector<double>(const KernelResult &)> valuesOf) {
  std::vector<double> sums;
  for (const KernelResult &kernel : kernels) {
    if (!kernel.samples)
      continue;
    std::vector<double> values = valuesOf(kernel);
    sums.resize(sums.empty() ? values.size()
                             : std::min(sums.size(), values.size()));
    for (auto [sum, value] : llvm::zip_first(sums, values))
      sum += value;
  }
  return sums;
}

std::vector<double> bench::weightedTimes(const KernelResult &kernel, Arm arm) {
  std::vector<double> times = workerMedians((*kernel.samples)[arm]);
  for (double &time : times)
    time *= double(kernel.count);
  return times;
}

std::optional<Estimate>
bench::estimateTotalRatio(ArrayRef<KernelResult> kernels, Method) {
  auto baselineTimes = [](const KernelResult &kernel) {
    return weightedTimes(kernel, Arm::Baseline);
  };
  // Scaling the baseline's time by the ratio keeps the samples paired.
  std::vector<double> ratios =
      sumPerWorker(kernels, [&](const KernelResult &kernel) {
        std::vector<double> times = baselineTimes(kernel);
        for (auto [time, ratio] :
             llvm::zip_equal(times, workerRatios(*kernel.samples)))
          time *= ratio;
        return times;
      });
  for (auto [ratio, baseline] :
       llvm::zip_equal(ratios, sumPerWorker(kernels, baselineTimes)))
    ratio /= baseline;
  return ratios.empty() ? std::nullopt : std::optional(Estimate(ratios));
}

static Estimate estimateGeomean(ArrayRef<KernelResult> kernels) {
  std::vector<double> means =
      sumPerWorker(kernels, [](const KernelResult &kernel) {
        std::vector<double> logs = workerRatios(*kernel.samples);
        for (double &ratio : logs)
          ratio = std::log(ratio);
        return logs;
      });
  auto timed = double(llvm::count_if(kernels, [](const KernelResult &kernel) {
    return kernel.samples.has_value();
  }));
  for (double &mean : means)
    mean = std::exp(mean / timed);
  return Estimate(means);
}

static void sumArms(ArrayRef<KernelResult> kernels, PerArm<ArmTotals> &sums) {
  for (Arm arm : bothArms) {
    ArmTotals &totals = sums[arm];
    totals = {.modelRunNs = totals.modelRunNs};
    // A kernel that failed in one arm is left out of both.
    for (const KernelResult &kernel : kernels) {
      if (kernel.error)
        continue;
      addWeighted(totals.lowerNs, kernel.arms[arm].lowerNs, kernel.count);
      addWeighted(totals.ops, kernel.arms[arm].ops, kernel.count);
      addWeighted(totals.rewrites, kernel.arms[arm].rewrites, kernel.count);
    }
  }
}

static void analyzeModel(ModelSummary &model, const Report &report) {
  std::vector<KernelResult> own;
  for (const KernelResult &kernel : report.kernels)
    if (kernel.uses && kernel.uses->contains(model.name))
      own.push_back({.count = kernel.uses->at(model.name),
                     .arms = kernel.arms,
                     .samples = kernel.samples,
                     .error = kernel.error});
  sumArms(own, model.totals);
  std::optional<Estimate> total = estimateTotalRatio(own);
  model.change =
      total ? describeChange(*total, 1, report.options.minEffectPercent)
            : Change();
}

template <NamedEnum E>
static Tally emptyTally() {
  Tally tally;
  for (const char *name : enumNames(E{}))
    tally[name] = 0;
  return tally;
}

static void tallyOutcomes(Report &report) {
  Summary &summary = report.summary;
  summary.verdicts = emptyTally<Verdict>();
  summary.checks = emptyTally<CheckStatus>();
  bool modelCounts = summary.modelCheck.status != CheckStatus::Skipped ||
                     report.kernels.empty();
  summary.check = modelCounts ? summary.modelCheck.status : CheckStatus::Match;
  for (const KernelResult &kernel : report.kernels) {
    if (kernel.change.verdict)
      ++summary.verdicts[nameOf(*kernel.change.verdict).str()];
    ++summary.checks[nameOf(kernel.check.status).str()];
    summary.check = std::max(summary.check, kernel.check.status);
  }
}

ExitCode bench::chooseExitCode(const Summary &summary,
                               ArrayRef<GateFinding> findings) {
  ExitCode code = summary.check == CheckStatus::Mismatch ? ExitCode::Mismatch
                                                         : ExitCode::Success;
  if (summary.error)
    code = combine(code, ExitCode::BadInput);
  if (summary.verdicts.at("failed") > 0)
    code = combine(code, ExitCode::PipelineFailed);
  for (const GateFinding &finding : findings)
    code = combine(code, exitCodeOf(finding));
  return code;
}

void bench::analyze(Report &report) {
  double minEffect = report.options.minEffectPercent;
  for (KernelResult &kernel : report.kernels)
    analyzeKernel(kernel, report.kernels.size(), minEffect);
  auto rank = [](const KernelResult &kernel) {
    return std::tuple(!kernel.error, -kernel.change.ratio.value_or(0),
                      kernel.index);
  };
  llvm::sort(report.kernels, [&](const KernelResult &a, const KernelResult &b) {
    return rank(a) < rank(b);
  });

  sumArms(report.kernels, report.summary.totals);
  if (report.models)
    for (ModelSummary &model : *report.models)
      analyzeModel(model, report);
  analyzeRunTimes(report);
  tallyOutcomes(report);
  Summary &summary = report.summary;
  summary.ledger = sumLedgers(report.kernels);
  summary.metrics = sumMetrics(report.kernels, minEffect);
  GateKeeper keeper{report.gates};
  keeper.checkExact(report);
  keeper.checkSameIr(report);
  keeper.checkGrowth(report);
  for (const KernelResult &kernel : report.kernels)
    if (kernel.samples)
      keeper.checkKernelTime(kernel, "the candidate",
                             Estimate(workerRatios(*kernel.samples)),
                             report.kernels.size());
  summary.change = summary.geomean = {};
  if (std::optional<Estimate> total = estimateTotalRatio(report.kernels)) {
    summary.change = describeChange(*total, 1, minEffect);
    summary.geomean =
        describeChange(estimateGeomean(report.kernels), 1, minEffect);
    keeper.checkTotalTime("the candidate", *total);
  }
  summary.gates = std::move(keeper.findings);
  ExitCode code = chooseExitCode(summary, summary.gates);
  if (report.suite)
    for (const Omission &omission : report.suite->leftOut)
      if (omission.reason == OmissionReason::LostInCandidate)
        code = combine(code, ExitCode::PipelineFailed);
  summary.exitCode = int64_t(code);
}
