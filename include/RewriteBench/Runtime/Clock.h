//===- Clock.h --------------------------------------------------*- C++ -*-===//
//
// Timing work on a device.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUNTIME_CLOCK_H
#define REWRITEBENCH_RUNTIME_CLOCK_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// Larger than any L2 cache, and than most hosts' L3.
constexpr size_t evictionBytes = size_t(256) << 20;

class LaunchClock {
public:
  virtual ~LaunchClock() = default;

  /// "cupti", "events", "cpu-time" or "steady".
  virtual StringRef name() const = 0;
  /// Why a better clock is not in use, if one was tried.
  virtual std::optional<std::string> note() const { return std::nullopt; }

  virtual Error evictCaches() = 0;
  /// The nanoseconds that the device spends on what `work` enqueues.
  virtual Expected<double> time(function_ref<Error()> work) = 0;
  /// Whether the device is holding its clocks down, if it can tell.
  virtual std::optional<bool> isThrottled() { return std::nullopt; }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RUNTIME_CLOCK_H
