//===- Statistics.h ---------------------------------------------*- C++ -*-===//
//
// From paired samples to ratios, intervals and verdicts.
//
// Samples from one process share that process's bias, so each worker gives one
// number, its median ratio, and intervals come from the spread of those.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MEASURE_STATISTICS_H
#define REWRITEBENCH_MEASURE_STATISTICS_H

#include "RewriteBench/Results/Samples.h"

namespace mlir::bench {

double median(ArrayRef<double> values);

/// The median of each worker's times.
std::vector<double> workerMedians(ArrayRef<std::vector<double>> times);

/// Each worker's median of candidate over baseline.
std::vector<double> workerRatios(const Samples &samples);

/// Each worker's time for `arm`. The two arms' times have that worker's ratio.
std::vector<double> pairedWorkerTimes(const Samples &samples, Arm arm);

/// Clamps an outlier. `perWorker` has a positive number from each worker. If
/// there are five or more, and one lies far from all the others, it is moved
/// closer to them.
std::vector<double> pullInDisturbed(ArrayRef<double> perWorker);

/// How figures are derived from samples. A stored report keeps its method, so
/// that it shows the same figures, unless they hid a slowdown.
enum class Method {
  /// Every one of fewer than ten workers counts in full. Totals and run times
  /// are estimated apart from their ratios.
  First,
  Latest
};

/// The median of positive numbers, one from each of at least two workers.
class Estimate {
public:
  explicit Estimate(ArrayRef<double> perWorker, Method method = Method::Latest);

  /// This estimate, moved to `value`, which estimates the same quantity in
  /// another way. The error grows by the distance moved.
  Estimate movedTo(double value) const;

  /// The quotient of two estimates from unrelated runs.
  Estimate over(const Estimate &denominator) const;

  double value() const { return std::exp(logValue); }
  /// A 95% interval, widened so that all of `comparisons` such intervals hold
  /// together with that confidence (Bonferroni).
  Interval interval(size_t comparisons = 1) const;

private:
  double logValue, logError, degreesOfFreedom;
};

/// Slower or faster if the corrected interval lies wholly beyond `minEffect`,
/// which is a fraction. The same if the plain interval lies within it.
Verdict judge(const Estimate &ratio, size_t comparisons, double minEffect);

} // namespace mlir::bench

#endif // REWRITEBENCH_MEASURE_STATISTICS_H
