#include "RewriteBench/Report/Analysis.h"

#include "Escaping.h"
#include "Gates.h"
#include "Readings.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Report/Metrics.h"

using namespace mlir;
using namespace mlir::bench;

Change bench::describeChange(const Estimate &ratio, size_t comparisons,
                             double minEffectPercent) {
  return {ratio.value(), ratio.interval(), (1 - ratio.value()) * 100,
          judge(ratio, comparisons, minEffectPercent / 100)};
}

static void analyzeKernel(KernelResult &kernel, size_t comparisons,
                          double minEffectPercent, Method method) {
  if (kernel.viewStage)
    kernel.viewStage->change = describeChange(
        Estimate(workerRatios(kernel.viewStage->samples), method), comparisons,
        minEffectPercent);
  if (kernel.metrics)
    for (Measurement &measurement : *kernel.metrics)
      analyzeMeasurement(measurement, comparisons, minEffectPercent);
  kernel.change = {};
  if (kernel.error)
    kernel.change.verdict = Verdict::Failed;
  if (!kernel.samples)
    return;
  Measurement time{.samples = kernel.samples};
  analyzeMeasurement(time, comparisons, minEffectPercent, method);
  // A slowdown that one worker has hidden is put right in an old report too.
  if (method == Method::First && time.change.verdict == Verdict::Unclear) {
    Measurement latest{.samples = kernel.samples};
    analyzeMeasurement(latest, comparisons, minEffectPercent);
    if (latest.change.verdict == Verdict::Slower)
      time = std::move(latest);
  }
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

/// Each kernel may have been disturbed in another worker, which would leave
/// few of the workers' sums undisturbed.
static std::vector<double> prepareForSum(ArrayRef<double> perWorker,
                                         Method method) {
  return method == Method::First ? perWorker.vec() : pullInDisturbed(perWorker);
}

/// The quotient of the two sums that are shown beside the ratio.
static double divideTotals(ArrayRef<KernelResult> kernels) {
  PerArm<std::optional<double>> totals;
  for (const KernelResult &kernel : kernels) {
    if (!kernel.samples)
      continue;
    Measurement time{.values = {kernel.arms.baseline.lowerNs,
                                kernel.arms.candidate.lowerNs}};
    if (!time.values.baseline) {
      time.samples = kernel.samples;
      analyzeMeasurement(time, 1, 0);
    }
    for (Arm arm : bothArms)
      addWeighted(totals[arm], time.values[arm], kernel.count);
  }
  return *totals.candidate / *totals.baseline;
}

std::optional<Estimate>
bench::estimateTotalRatio(ArrayRef<KernelResult> kernels, Method method) {
  auto baselineTimes = [&](const KernelResult &kernel) {
    return prepareForSum(weightedTimes(kernel, Arm::Baseline), method);
  };
  // Scaling the baseline's time by the ratio keeps the samples paired.
  std::vector<double> ratios =
      sumPerWorker(kernels, [&](const KernelResult &kernel) {
        std::vector<double> times = baselineTimes(kernel);
        for (auto [time, ratio] : llvm::zip_equal(
                 times, prepareForSum(workerRatios(*kernel.samples), method)))
          time *= ratio;
        return times;
      });
  if (ratios.empty())
    return std::nullopt;
  for (auto [ratio, baseline] :
       llvm::zip_equal(ratios, sumPerWorker(kernels, baselineTimes)))
    ratio /= baseline;
  Estimate total(ratios, method);
  return method == Method::First ? total : total.movedTo(divideTotals(kernels));
}

static Estimate estimateGeomean(ArrayRef<KernelResult> kernels, Method method) {
  std::vector<double> means =
      sumPerWorker(kernels, [&](const KernelResult &kernel) {
        std::vector<double> logs =
            prepareForSum(workerRatios(*kernel.samples), method);
        for (double &ratio : logs)
          ratio = std::log(ratio);
        return logs;
      });
  double timed = 0, sumOfLogs = 0;
  for (const KernelResult &kernel : kernels) {
    if (kernel.samples) {
      ++timed;
      sumOfLogs += std::log(*kernel.change.ratio);
    }
  }
  for (double &mean : means)
    mean = std::exp(mean / timed);
  Estimate geomean(means, method);
  return method == Method::First ? geomean
                                 : geomean.movedTo(std::exp(sumOfLogs / timed));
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
      addReadings(totals, kernel.arms[arm], kernel.count);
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
  std::optional<Estimate> total = estimateTotalRatio(own, methodOf(report));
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
  if (summary.interrupted == true)
    summary.check = std::max(summary.check, CheckStatus::Skipped);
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
  if (isPartial(summary))
    code = combine(code, ExitCode::BadInput);
  if (summary.verdicts.at("failed") > 0)
    code = combine(code, ExitCode::PipelineFailed);
  for (const GateFinding &finding : findings)
    code = combine(code, exitCodeOf(finding));
  return code;
}

ExitCode bench::exitCodeOf(const Report &report,
                           ArrayRef<GateFinding> findings) {
  ExitCode code = chooseExitCode(report.summary, findings);
  if (report.suite)
    for (const Omission &omission : report.suite->leftOut)
      if (omission.reason == OmissionReason::LostInCandidate)
        code = combine(code, ExitCode::PipelineFailed);
  return code;
}

void bench::analyze(Report &report) {
  escapeText(report);
  double minEffect = report.options.minEffectPercent;
  Method method = methodOf(report);
  for (KernelResult &kernel : report.kernels)
    analyzeKernel(kernel, report.kernels.size(), minEffect, method);
  auto rank = [](const KernelResult &kernel) {
    const auto &[baseline, candidate] = kernel.arms;
    return std::tuple(
        !kernel.error, -kernel.change.ratio.value_or(0),
        -growthRatio(baseline.instructions, candidate.instructions),
        -growthRatio(baseline.peakBytes, candidate.peakBytes), kernel.index);
  };
  llvm::sort(report.kernels, [&](const KernelResult &a, const KernelResult &b) {
    return rank(a) < rank(b);
  });

  sumArms(report.kernels, report.summary.totals);
  if (report.models)
    for (ModelSummary &model : *report.models)
      analyzeModel(model, report);
  analyzeRunTimes(report);
  analyzeGrowth(report);
  tallyOutcomes(report);
  Summary &summary = report.summary;
  summary.ledger = sumLedgers(report.kernels);
  summary.metrics = sumMetrics(report.kernels, minEffect);
  GateKeeper keeper{report.gates};
  keeper.checkFinished(report);
  keeper.checkExact(report);
  keeper.checkSameIr(report);
  keeper.checkGrowth(report);
  for (const KernelResult &kernel : report.kernels)
    if (kernel.samples)
      keeper.checkKernelTime(kernel, "the candidate",
                             Estimate(workerRatios(*kernel.samples), method),
                             report.kernels.size(),
                             kernel.arms.baseline.lowerNs);
  summary.change = summary.geomean = {};
  if (std::optional<Estimate> total =
          estimateTotalRatio(report.kernels, method)) {
    summary.change = describeChange(*total, 1, minEffect);
    summary.geomean =
        describeChange(estimateGeomean(report.kernels, method), 1, minEffect);
    keeper.checkTotalTime("the candidate", *total,
                          summary.totals.baseline.lowerNs);
  }
  summary.gates = std::move(keeper.findings);
  llvm::append_range(summary.gates, checkExponents(report));
  summary.exitCode = int64_t(exitCodeOf(report, summary.gates));
  summary.conclusion = conclude(report);
}
