#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Measure/Timer.h"
#include "RewriteBench/Report/Analysis.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::bench;

static Change describeExactChange(const PerArm<std::optional<double>> &values) {
  if (values.baseline.value_or(0) <= 0 || !values.candidate)
    return {};
  double ratio = *values.candidate / *values.baseline;
  Verdict direction = ratio > 1 ? Verdict::Slower : Verdict::Faster;
  return {ratio, Interval{ratio, ratio}, (1 - ratio) * 100,
          ratio == 1 ? Verdict::Same : direction};
}

/// `Figures` is what a kernel or a total has for one arm.
template <typename Figures>
static std::vector<Measurement>
listMeasurements(const PerArm<Figures> &arms, const Change &timeChange,
                 const std::optional<std::vector<Measurement>> &others) {
  auto read = [&](const Metric &metric, auto field) {
    return Measurement{metric, {arms.baseline.*field, arms.candidate.*field}};
  };
  std::vector<Measurement> all{read(loweringTimeMetric, &Figures::lowerNs),
                               read(runTimeMetric, &Figures::runNs),
                               read(opsMetric, &Figures::ops),
                               read(rewritesMetric, &Figures::rewrites)};
  all.front().change = timeChange;
  for (Measurement exact : {read(instructionsMetric, &Figures::instructions),
                            read(peakBytesMetric, &Figures::peakBytes)}) {
    exact.change = describeExactChange(exact.values);
    if (exact.values.candidate)
      all.push_back(std::move(exact));
  }
  if (others)
    llvm::append_range(all, *others);
  return all;
}

std::vector<Measurement> bench::measurementsOf(const KernelResult &kernel) {
  std::vector<Measurement> all =
      listMeasurements(kernel.arms, kernel.change, kernel.metrics);
  Measurement &time = all[0], &run = all[1];
  time.samples = kernel.samples;
  for (Arm arm : bothArms)
    time.intervals[arm] = kernel.arms[arm].lowerNsCi;
  // The launches of the two arms are compared only if both have several.
  const auto &[baseline, candidate] = kernel.arms;
  if (kernel.run && kernel.run->change.ratio && baseline.run && candidate.run &&
      baseline.run->timing.samplesNs.size() >= 2) {
    run.change = kernel.run->change;
    run.samples = {{cutIntoRounds(baseline.run->timing.samplesNs),
                    cutIntoRounds(candidate.run->timing.samplesNs)}};
  }
  return all;
}

std::vector<Measurement> bench::measurementsOf(const Summary &summary) {
  return listMeasurements(summary.totals, summary.change, summary.metrics);
}

std::vector<Measurement> bench::measurementsOf(const ModelSummary &model) {
  return listMeasurements(model.totals, model.change, std::nullopt);
}

void bench::analyzeMeasurement(Measurement &measurement, size_t comparisons,
                               double minEffectPercent, Method method) {
  if (!measurement.samples) {
    measurement.change = describeExactChange(measurement.values);
    return;
  }
  const Samples &samples = *measurement.samples;
  measurement.change = describeChange(Estimate(workerRatios(samples), method),
                                      comparisons, minEffectPercent);
  // Under drift, each arm's own median may come from a different spell of the
  // machine. So the two values are scaled to have the paired ratio.
  std::vector<double> levels = workerMedians(samples.baseline);
  for (auto [level, candidate] :
       llvm::zip_equal(levels, workerMedians(samples.candidate)))
    level = std::sqrt(level * candidate);
  Estimate level(levels, method);
  for (Arm arm : bothArms) {
    double scale =
        std::pow(*measurement.change.ratio, arm == Arm::Baseline ? -0.5 : 0.5);
    measurement.values[arm] = level.value() * scale;
    measurement.intervals[arm] = {level.interval().low * scale,
                                  level.interval().high * scale};
  }
}

std::optional<std::vector<Measurement>>
bench::sumMetrics(ArrayRef<KernelResult> kernels, double minEffectPercent) {
  struct Sum {
    Measurement total;
    /// Each kernel, with this metric's samples in place of its times.
    std::vector<KernelResult> parts;
  };
  llvm::MapVector<StringRef, Sum> sums;
  for (const KernelResult &kernel : kernels) {
    if (kernel.error || !kernel.metrics)
      continue;
    for (const Measurement &own : *kernel.metrics) {
      Sum &sum = sums[own.metric.name];
      sum.total.metric = own.metric;
      for (Arm arm : bothArms)
        addWeighted(sum.total.values[arm], own.values[arm], kernel.count);
      sum.parts.push_back({.count = kernel.count, .samples = own.samples});
    }
  }
  if (sums.empty())
    return std::nullopt;
  std::vector<Measurement> totals;
  for (auto &[total, parts] : llvm::make_second_range(sums)) {
    std::optional<Estimate> ratio = estimateTotalRatio(parts);
    total.change = ratio ? describeChange(*ratio, 1, minEffectPercent)
                         : describeExactChange(total.values);
    totals.push_back(std::move(total));
  }
  return totals;
}
