#include "Launches.h"

using namespace mlir;
using namespace mlir::bench;

/// How far the median of `values`, which may have either sign, could be off.
static double marginOfMedian(std::vector<double> values) {
  double middle = median(values), scale = 0;
  for (double value : values)
    scale = std::max(scale, std::abs(value - middle));
  if (scale == 0)
    return 0;
  // An estimate works on logarithms.
  for (double &value : values)
    value = std::exp((value - middle) / scale);
  Interval interval = Estimate(values).interval();
  return scale * std::log(interval.high / interval.low) / 2;
}

/// Adds what the candidate takes beyond the baseline, for as many samples as
/// every kernel has.
static void addDifferences(std::vector<double> &sums, ArrayRef<double> baseline,
                           ArrayRef<double> candidate, double weight) {
  sums.resize(std::min({sums.empty() ? SIZE_MAX : sums.size(), baseline.size(),
                        candidate.size()}));
  for (auto [sum, before, after] : llvm::zip_first(sums, baseline, candidate))
    sum += weight * (after - before);
}

std::optional<Bounded> bench::boundExtraCost(ArrayRef<KernelResult> kernels,
                                             double cost, bool weighs) {
  std::vector<double> lowering, codegen;
  for (const KernelResult &kernel : kernels) {
    const auto &[baseline, candidate] = kernel.arms;
    if (!kernel.samples || !baseline.codegenSamplesNs ||
        !candidate.codegenSamplesNs)
      return std::nullopt;
    addDifferences(lowering, workerMedians(kernel.samples->baseline),
                   workerMedians(kernel.samples->candidate),
                   weighs ? double(kernel.count) : 1);
    addDifferences(codegen, *baseline.codegenSamplesNs,
                   *candidate.codegenSamplesNs, 1);
  }
  if (lowering.size() < 2 || codegen.size() < 2)
    return std::nullopt;
  double margin = std::hypot(marginOfMedian(lowering), marginOfMedian(codegen));
  return Bounded{cost, {cost - margin, cost + margin}};
}

/// The factor by which a product is off, if its two parts are off by these
/// factors.
static double combineFactors(double first, double second) {
  return std::exp(std::hypot(std::log(first), std::log(second)));
}

Bounded bench::boundGain(double runNs, const Estimate &baseline,
                         const Estimate &ratio) {
  double share = 1 - ratio.value(), gain = runNs * share;
  double spread = baseline.interval().high / baseline.value();
  auto [least, most] = ratio.interval();
  return {gain,
          {gain / combineFactors(spread, (1 - most) / share),
           gain * combineFactors(spread, (1 - least) / share)}};
}

int64_t bench::countLaunches(double cost, double gain) {
  return int64_t(std::clamp(std::ceil(cost / std::max(gain, 1e-3)), 0.0, 1e18));
}

Interval bench::boundLaunches(const Bounded &cost, const Bounded &gain) {
  auto [least, most] = cost.interval;
  // Near 0, a cost's error is no longer a factor.
  if (least <= 0)
    return {0, double(countLaunches(most, gain.interval.low))};
  return {double(countLaunches(
              cost.value / combineFactors(least / cost.value,
                                          gain.interval.high / gain.value),
              gain.value)),
          double(countLaunches(
              cost.value * combineFactors(most / cost.value,
                                          gain.interval.low / gain.value),
              gain.value))};
}
