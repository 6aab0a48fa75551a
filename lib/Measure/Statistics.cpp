#include "RewriteBench/Measure/Statistics.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

#include <numbers>

using namespace mlir;
using namespace mlir::bench;
namespace statistics = boost::math::statistics;

double bench::median(ArrayRef<double> values) {
  assert(!values.empty() && "nothing has no median");
  std::vector<double> copy = values.vec();
  return statistics::median(copy);
}

/// Between two middle values, this takes their geometric mean, so that an
/// outlier pulls a ratio equally far whichever arm it is in.
static double geometricMedian(std::vector<double> values) {
  for (double &value : values)
    value = std::log(value);
  return std::exp(statistics::median(values));
}

std::vector<double> bench::workerMedians(ArrayRef<std::vector<double>> times) {
  std::vector<double> medians;
  llvm::transform(times, std::back_inserter(medians), geometricMedian);
  return medians;
}

std::vector<double> bench::workerRatios(const Samples &samples) {
  std::vector<std::vector<double>> ratios = samples.candidate;
  for (auto [pairs, baseline] : llvm::zip_equal(ratios, samples.baseline))
    for (auto [ratio, time] : llvm::zip_equal(pairs, baseline))
      ratio /= time;
  return workerMedians(ratios);
}

std::vector<double> bench::pairedWorkerTimes(const Samples &samples, Arm arm) {
  std::vector<std::vector<double>> levels = samples.baseline;
  for (auto [pairs, candidate] : llvm::zip_equal(levels, samples.candidate))
    for (auto [level, time] : llvm::zip_equal(pairs, candidate))
      level = std::sqrt(level * time);
  std::vector<double> times = workerMedians(levels);
  for (auto [time, ratio] : llvm::zip_equal(times, workerRatios(samples)))
    time *= std::pow(ratio, arm == Arm::Baseline ? -0.5 : 0.5);
  return times;
}

static std::vector<double> logarithmsOf(ArrayRef<double> values) {
  std::vector<double> logs;
  for (double value : values)
    logs.push_back(std::log(value));
  return logs;
}

// Four workers of five often agree closely by chance, so a limit that depended
// only on their spread would make intervals too narrow.
std::vector<double> bench::pullInDisturbed(ArrayRef<double> perWorker) {
  constexpr size_t fewestWorkers = 5;
  constexpr double leastLimit = 0.15, deviations = 4;
  std::vector<double> values = perWorker.vec();
  if (values.size() < fewestWorkers)
    return values;
  std::vector<double> others = logarithmsOf(values);
  double middle = median(others);
  auto findFurthest = [&] {
    return llvm::max_element(others, [&](double a, double b) {
      return std::abs(a - middle) < std::abs(b - middle);
    });
  };
  auto furthest = findFurthest();
  double &suspect = values[furthest - others.begin()];
  others.erase(furthest);
  double limit =
      std::max({leastLimit, std::abs(*findFurthest() - middle),
                deviations * std::sqrt(statistics::sample_variance(others))});
  suspect =
      std::clamp(suspect, std::exp(middle - limit), std::exp(middle + limit));
  return values;
}

/// The winsorized variance: the `tail` values at each end are clamped, so that
/// one disturbed worker cannot widen an interval without limit. It is rescaled
/// to be right for normal data.
static double robustVariance(std::vector<double> values, size_t tail) {
  if (tail == 0)
    return statistics::sample_variance(values);
  llvm::sort(values);
  double low = values[tail], high = values.rbegin()[int64_t(tail)];
  for (double &value : values)
    value = std::clamp(value, low, high);
  // The variance of a standard normal after the same clamping.
  boost::math::normal normal;
  double share = double(tail) / double(values.size()),
         z = quantile(normal, 1 - share);
  return statistics::sample_variance(values) /
         (1 - 2 * share - 2 * z * pdf(normal, z) + 2 * share * z * z);
}

Estimate::Estimate(ArrayRef<double> perWorker, Method method) {
  assert(perWorker.size() >= 2 && "one worker has no spread");
  std::vector<double> logs = logarithmsOf(
      method == Method::First ? perWorker.vec() : pullInDisturbed(perWorker));
  size_t tail = logs.size() / 10;
  logValue = median(logs);
  // A median's variance is pi/2 times a mean's for normal data, and less for
  // data with heavy tails.
  logError = std::sqrt(std::numbers::pi / 2 * robustVariance(logs, tail) /
                       double(logs.size()));
  degreesOfFreedom = double(logs.size() - 2 * tail - 1);
}

Estimate Estimate::movedTo(double value) const {
  Estimate result = *this;
  result.logValue = std::log(value);
  result.logError = std::hypot(logError, result.logValue - logValue);
  return result;
}

Estimate Estimate::over(const Estimate &denominator) const {
  Estimate result = *this;
  result.logValue -= denominator.logValue;
  result.logError = std::hypot(logError, denominator.logError);
  result.degreesOfFreedom =
      std::min(degreesOfFreedom, denominator.degreesOfFreedom);
  return result;
}

Interval Estimate::interval(size_t comparisons) const {
  double tail = 0.025 / double(std::max<size_t>(comparisons, 1));
  double margin =
      logError *
      quantile(complement(boost::math::students_t(degreesOfFreedom), tail));
  return {std::exp(logValue - margin), std::exp(logValue + margin)};
}

Verdict bench::judge(const Estimate &ratio, size_t comparisons,
                     double minEffect) {
  Interval corrected = ratio.interval(comparisons), plain = ratio.interval();
  if (corrected.low > 1 + minEffect)
    return Verdict::Slower;
  if (corrected.high < 1 - minEffect)
    return Verdict::Faster;
  return plain.low >= 1 - minEffect && plain.high <= 1 + minEffect
             ? Verdict::Same
             : Verdict::Unclear;
}
