//===- RunningClock.h -------------------------------------------*- C++ -*-===//
//
// A clock that stands still while its thread waits for a core. On a busy
// machine, such waits hit every long run and few short ones, and are charged to
// whichever pattern happens to be running.
//
// The thread's processor time would leave them out too, but it takes a system
// call to read, and leaves out a pass's own waits, such as for a file.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_RUNNINGCLOCK_H
#define REWRITEBENCH_LIB_TRACE_RUNNINGCLOCK_H

#include <chrono>

namespace mlir::bench {

/// For the thread that makes it. Where the kernel does not count the waits,
/// this is the wall clock.
class RunningClock {
public:
  RunningClock();
  RunningClock(const RunningClock &) = delete;
  RunningClock &operator=(const RunningClock &) = delete;
  ~RunningClock();

  /// In nanoseconds. It never goes back.
  int64_t now() {
    // A wait leaves a gap between two readings, so only then is the kernel
    // asked.
    constexpr int64_t longGapNs = 200'000;
    int64_t wall = wallNs();
    if (wall - lastNs > longGapNs)
      wall = catchUp();
    lastNs = wall;
    return wall - skippedNs;
  }

private:
  static int64_t wallNs() {
    return std::chrono::steady_clock::now().time_since_epoch() /
           std::chrono::nanoseconds(1);
  }
  /// Skips the waits since the last reading, and returns the wall clock's time.
  int64_t catchUp();
  /// How long the thread has waited since it began.
  int64_t readWaitedNs() const;

  int statistics;
  int64_t waitedNs = readWaitedNs(), lastNs = wallNs(), skippedNs = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_RUNNINGCLOCK_H
