//===- SamplingBudget.h -----------------------------------------*- C++ -*-===//
//
// Saying in advance when sampling will take longer than --sampling-time.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_SAMPLINGBUDGET_H
#define REWRITEBENCH_LIB_BENCH_SAMPLINGBUDGET_H

#include "RewriteBench/Bench/Observer.h"

namespace mlir::bench {

/// The time that one comparison, or all the batches of a suite, may spend on
/// samples.
class SamplingBudget {
public:
  SamplingBudget(double seconds, Observer &observer)
      : observer(observer),
        promised(seconds + std::max(0.1 * seconds, leastOverrun)) {}

  /// The next comparison has `share` of all the kernels, and `later` more
  /// comparisons follow it.
  void beginBatch(double share, size_t later) {
    ++begun;
    begunShare += share;
    laterBatches = later;
  }

  /// The present step of sampling is going to take `stepSeconds` in all.
  void expect(double stepSeconds, function_ref<std::string()> explain) {
    double total = spent + stepSeconds;
    // A batch has a fixed cost to start its workers, and a cost for each
    // kernel. Extrapolate by batches and by kernels, and take the lesser as a
    // lower bound.
    if (laterBatches > 0)
      total *=
          std::min(1 + double(laterBatches) / double(begun), 1 / begunShare);
    if (total <= promised)
      return;
    promised = total + std::max(0.25 * total, leastOverrun);
    std::string reason = explain();
    if (laterBatches > 0)
      reason += "; the suite has " + std::to_string(begun + laterBatches) +
                " batches";
    observer.onOverrun(total, reason);
  }

  void finishStep(double stepSeconds) { spent += stepSeconds; }

private:
  static constexpr double leastOverrun = 1;

  Observer &observer;
  /// No overrun is announced until the estimate exceeds `promised`.
  double promised, spent = 0;
  size_t begun = 0, laterBatches = 0;
  double begunShare = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_SAMPLINGBUDGET_H
