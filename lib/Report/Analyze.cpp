#include "RewriteBench/Report/Analyze.h"

using namespace mlir;
using namespace mlir::bench;

Change bench::describeChange(const Estimate &ratio, size_t comparisons,
                             double minEffectPercent) {
  return {ratio.value(), ratio.interval(), (1 - ratio.value()) * 100,
          judge(ratio, comparisons, minEffectPercent / 100)};
}

static const std::vector<std::vector<double>> &timesOf(const Samples &samples,
                                                       Arm arm) {
  return arm == Arm::Baseline ? samples.baseline : samples.candidate;
}

static void analyzeKernel(KernelResult &kernel, size_t comparisons,
                          double minEffectPercent) {
  auto describe = [&](const Samples &samples) {
    return describeChange(Estimate(workerRatios(samples)), comparisons,
                          minEffectPercent);
  };
  if (kernel.viewStage)
    kernel.viewStage->change = describe(kernel.viewStage->samples);
  if (kernel.error)
    kernel.change = {.verdict = Verdict::Failed};
  if (!kernel.samples)
    return;
  kernel.change = describe(*kernel.samples);
  for (Arm arm : bothArms)
    kernel.arms[arm].lowerNs =
        median(workerMedians(timesOf(*kernel.samples, arm)));
}

/// The ratio of the count-weighted totals, as each worker saw it.
static std::optional<Estimate>
estimateTotalRatio(ArrayRef<KernelResult> kernels) {
  PerArm<std::vector<double>> totals;
  for (const KernelResult &kernel : kernels) {
    if (!kernel.samples)
      continue;
    // Weighting by the baseline's time keeps the pairing of the ratios.
    std::vector<double> times = workerMedians(kernel.samples->baseline),
                        ratios = workerRatios(*kernel.samples);
    size_t workers = totals.baseline.empty()
                         ? times.size()
                         : std::min(times.size(), totals.baseline.size());
    totals.baseline.resize(workers);
    totals.candidate.resize(workers);
    for (size_t worker = 0; worker < workers; ++worker) {
      totals.baseline[worker] += double(kernel.count) * times[worker];
      totals.candidate[worker] +=
          double(kernel.count) * times[worker] * ratios[worker];
    }
  }
  if (totals.baseline.empty())
    return std::nullopt;
  for (auto [candidate, baseline] :
       llvm::zip_equal(totals.candidate, totals.baseline))
    candidate /= baseline;
  return Estimate(totals.candidate);
}

static void sumArms(Report &report) {
  for (Arm arm : bothArms) {
    ArmTotals &totals = report.summary.totals[arm];
    totals = {.modelRunNs = totals.modelRunNs};
    // A kernel that failed in one arm is left out of both.
    for (const KernelResult &kernel : report.kernels) {
      auto accumulate = [&]<typename T>(std::optional<T> &total,
                                        std::optional<T> part) {
        if (part && !kernel.error)
          total = total.value_or(0) + T(kernel.count) * *part;
      };
      accumulate(totals.lowerNs, kernel.arms[arm].lowerNs);
      accumulate(totals.ops, kernel.arms[arm].ops);
      accumulate(totals.rewrites, kernel.arms[arm].rewrites);
    }
  }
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

static ExitCode chooseExitCode(const Report &report) {
  if (report.summary.check == CheckStatus::Mismatch)
    return ExitCode::Mismatch;
  if (report.summary.error)
    return ExitCode::BadInput;
  if (report.summary.verdicts.at("failed") > 0)
    return ExitCode::PipelineFailed;
  return ExitCode::Success;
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

  sumArms(report);
  if (std::optional<Estimate> total = estimateTotalRatio(report.kernels))
    report.summary.change = describeChange(*total, 1, minEffect);
  tallyOutcomes(report);
  report.summary.exitCode = int64_t(chooseExitCode(report));
}
