//===- Timer.h --------------------------------------------------*- C++ -*-===//
//
// The one way in which every command times kernels on a device.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MEASURE_TIMER_H
#define REWRITEBENCH_MEASURE_TIMER_H

#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Results/Timing.h"
#include "RewriteBench/Runtime/Clock.h"

namespace mlir::bench {

struct Timeable {
  /// Enqueues the work once. Null if there is nothing to run.
  std::function<Error()> launch;
  /// Restores what a launch accumulates into, outside the timing. May be null.
  std::function<Error()> reset;
};

/// Times each launch by itself. The subjects take turns, in an order that
/// reverses each time, so that their samples pair up and drift hits them alike.
Expected<std::vector<Timing>> timeLaunches(LaunchClock &clock,
                                           ArrayRef<Timeable> subjects,
                                           const TimerOptions &options);

/// Cuts samples into 2 to 10 rounds of consecutive ones. The statistics treat
/// each round like a worker.
std::vector<std::vector<double>> cutIntoRounds(ArrayRef<double> samples);

} // namespace mlir::bench

#endif // REWRITEBENCH_MEASURE_TIMER_H
