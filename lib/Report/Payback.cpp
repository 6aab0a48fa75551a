//===- Payback.cpp --------------------------------------------------------===//
//
// Deriving run times, and when a rewrite has paid for itself.
//
//===----------------------------------------------------------------------===//

#include "Launches.h"
#include "RewriteBench/Measure/Timer.h"
#include "RewriteBench/Report/Analysis.h"

using namespace mlir;
using namespace mlir::bench;

static bool hasRounds(const ArmResult &arm) {
  return arm.run && arm.run->timing.samplesNs.size() >= 2;
}

/// `kernel` with rounds of launches in place of its samples of lowering.
static KernelResult asRounds(const KernelResult &kernel, PerArm<Arm> arms) {
  KernelResult result{.count = kernel.count, .samples = Samples()};
  for (Arm arm : bothArms)
    (*result.samples)[arm] =
        cutIntoRounds(kernel.arms[arms[arm]].run->timing.samplesNs);
  return result;
}

static std::vector<KernelResult> asRounds(ArrayRef<KernelResult> kernels,
                                          PerArm<Arm> arms) {
  std::vector<KernelResult> results;
  for (const KernelResult &kernel : kernels) {
    if (!hasRounds(kernel.arms[arms.baseline]) ||
        !hasRounds(kernel.arms[arms.candidate]))
      return {};
    results.push_back(asRounds(kernel, arms));
  }
  return results;
}

std::optional<Estimate> bench::estimateTotalRun(ArrayRef<KernelResult> kernels,
                                                Arm arm) {
  std::vector<double> totals = sumPerWorker(
      asRounds(kernels, {arm, arm}),
      [&](const KernelResult &kernel) { return weightedTimes(kernel, arm); });
  return totals.empty() ? std::nullopt : std::optional(Estimate(totals));
}

/// `Figures` has each arm's lowering, codegen and run times.
template <typename Figures>
static std::optional<Payback>
findPayback(ArrayRef<KernelResult> kernels, const PerArm<Figures> &arms,
            const RunComparison &run, const Estimate &ratio,
            size_t comparisons) {
  if (run.sameCode == true)
    return Payback{PaybackStatus::SameCode};
  const auto &[baseline, candidate] = arms;
  if (!baseline.lowerNs || !candidate.lowerNs || !baseline.codegenNs ||
      !candidate.codegenNs)
    return std::nullopt;
  double cost = *candidate.lowerNs + *candidate.codegenNs - *baseline.lowerNs -
                *baseline.codegenNs;
  std::optional<Bounded> bounded = boundExtraCost(
      kernels, cost, /*weighs=*/std::is_same_v<Figures, ArmTotals>);
  if (ratio.interval(comparisons).high < 1) {
    Bounded gain = boundGain(*baseline.runNs,
                             *estimateTotalRun(kernels, Arm::Baseline), ratio);
    return Payback{PaybackStatus::After, countLaunches(cost, gain.value),
                   bounded ? std::optional(boundLaunches(*bounded, gain))
                           : std::nullopt};
  }
  if (ratio.interval(comparisons).low > 1)
    return Payback{PaybackStatus::Never};
  if (run.change.verdict != Verdict::Same ||
      (bounded && bounded->interval.low <= 0 && bounded->interval.high > 0))
    return Payback{PaybackStatus::Unclear};
  return cost > 0 ? Payback{PaybackStatus::Never}
                  : Payback{PaybackStatus::After, 0};
}

template <typename Figures>
static void compareRuns(ArrayRef<KernelResult> kernels,
                        const PerArm<Figures> &arms, size_t comparisons,
                        double minEffect, Method method, RunComparison &run) {
  run.change = {};
  run.payback.reset();
  std::optional<Estimate> ratio = estimateTotalRatio(
      asRounds(kernels, {Arm::Baseline, Arm::Candidate}), method);
  if (!ratio || !arms.baseline.runNs)
    return;
  if (method != Method::First && arms.baseline.runNs > 0 &&
      arms.candidate.runNs > 0)
    ratio = ratio->movedTo(*arms.candidate.runNs / *arms.baseline.runNs);
  run.change = describeChange(*ratio, comparisons, minEffect);
  run.payback = findPayback(kernels, arms, run, *ratio, comparisons);
}

/// Each arm's own time may come from a different spell of the machine. This
/// keeps their product, and makes their quotient the paired ratio.
static void pairRunTimes(KernelResult &kernel) {
  auto &[baseline, candidate] = kernel.arms;
  if (!hasRounds(baseline) || !hasRounds(candidate))
    return;
  double level = std::sqrt(*baseline.runNs * *candidate.runNs);
  if (level == 0)
    return;
  Samples rounds = *asRounds(kernel, {Arm::Baseline, Arm::Candidate}).samples;
  double ratio = Estimate(workerRatios(rounds)).value();
  baseline.runNs = level / std::sqrt(ratio);
  candidate.runNs = level * std::sqrt(ratio);
}

static void describeLaunches(KernelResult &kernel, bool takesMean,
                             Method method) {
  for (Arm arm : bothArms) {
    if (std::optional<ArmRun> &run = kernel.arms[arm].run) {
      run->times = Distribution::of(run->timing.samplesNs);
      kernel.arms[arm].runNs = takesMean ? run->times.mean : run->times.median;
    }
  }
  if (method != Method::First && !takesMean)
    pairRunTimes(kernel);
  for (Arm arm : bothArms) {
    if (std::optional<ArmRun> &run = kernel.arms[arm].run) {
      auto rateOf = [time = *kernel.arms[arm].runNs](double work) {
        return time > 0 ? std::optional(work / time) : std::nullopt;
      };
      run->gflops = rateOf(kernel.run->flops);
      run->gbps = rateOf(kernel.run->bytes);
    }
  }
}

void bench::analyzeRunTimes(Report &report) {
  Summary &summary = report.summary;
  double minEffect = report.options.minEffectPercent;
  Method method = methodOf(report);
  if (!report.timer)
    return;
  RunComparison &total = summary.run.emplace();
  for (KernelResult &kernel : report.kernels) {
    if (!kernel.run)
      continue;
    describeLaunches(kernel, report.nodes.has_value(), method);
    compareRuns(kernel, kernel.arms, report.kernels.size(), minEffect, method,
                *kernel.run);
    total.flops += double(kernel.count) * kernel.run->flops;
    total.bytes += double(kernel.count) * kernel.run->bytes;
    // The float operations of a function in other dialects are not counted.
    for (Arm arm : bothArms)
      if (kernel.run->inputs && kernel.arms[arm].run)
        kernel.arms[arm].run->gflops.reset();
    if (kernel.run->sameCode)
      total.sameCode = total.sameCode.value_or(true) && *kernel.run->sameCode;
  }
  for (Arm arm : bothArms) {
    if (!llvm::all_of(report.kernels, [&](const KernelResult &kernel) {
          return kernel.arms[arm].runNs.has_value();
        }))
      continue;
    summary.totals[arm].runNs = 0;
    for (const KernelResult &kernel : report.kernels) {
      addWeighted(summary.totals[arm].runNs, kernel.arms[arm].runNs,
                  kernel.count);
      // A kernel is compiled once, however often the model uses it.
      addWeighted(summary.totals[arm].codegenNs, kernel.arms[arm].codegenNs, 1);
    }
  }
  compareRuns(report.kernels, summary.totals, 1, minEffect, method, total);
}
