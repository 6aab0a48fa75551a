//===- Timing.h -------------------------------------------------*- C++ -*-===//
//
// The times of launches on a device, and how they were taken.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_TIMING_H
#define REWRITEBENCH_RESULTS_TIMING_H

#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

struct TimerOptions {
  int64_t warmup = 10;
  /// A repeat is `number` timed launches, which grows until they last
  /// `minRepeatMs`.
  int64_t number = 50, repeat = 1;
  double minRepeatMs = 0;
  /// Whether to evict the caches before each launch.
  bool clearsCaches = false;

  static void fields(auto &self, auto field) {
    field("warmup", self.warmup);
    field("number", self.number);
    field("repeat", self.repeat);
    field("min_repeat_ms", self.minRepeatMs);
    field("clear_l2", self.clearsCaches);
  }
};

/// Every sample is kept, so a repeat has at most this many launches.
constexpr int64_t maxLaunches = 1 << 20;

struct Timing {
  static Timing ofNothing(const TimerOptions &options);

  /// The mean of each repeat.
  std::vector<double> repeatsNs() const;
  bool isWellFormed() const;

  /// The launches in a repeat, and then the time of every one.
  int64_t number = 1;
  std::vector<double> samplesNs;
  std::optional<bool> throttled;

  static void fields(auto &self, auto field) {
    field("number", self.number);
    field("samples_ns", self.samplesNs);
    field("throttled", self.throttled);
  }
};

struct Distribution {
  static Distribution of(std::vector<double> values);

  double mean = 0, median = 0;
  /// The sample standard deviation, which one value does not have.
  std::optional<double> stdev;
  double min = 0, p05 = 0, p25 = 0, p75 = 0, p95 = 0, max = 0;

  static void fields(auto &self, auto field) {
    field("mean_ns", self.mean);
    field("median_ns", self.median);
    field("stdev_ns", self.stdev);
    field("min_ns", self.min);
    field("p05_ns", self.p05);
    field("p25_ns", self.p25);
    field("p75_ns", self.p75);
    field("p95_ns", self.p95);
    field("max_ns", self.max);
  }
};

/// Which clock timed the launches.
struct ClockRecord {
  std::string name;
  std::optional<std::string> note;

  /// `clock` is a `LaunchClock`.
  static ClockRecord of(const auto &clock) {
    return {clock.name().str(), clock.note()};
  }
  static void fields(auto &self, auto field) {
    field("clock", self.name);
    field("note", self.note);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_TIMING_H
