//===- CpuClock.h -----------------------------------------------*- C++ -*-===//
//
// Timing launches on the host by processor time, which does not advance while a
// thread waits for a core.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_CPUCLOCK_H
#define REWRITEBENCH_LIB_RUNTIME_CPUCLOCK_H

#include "RewriteBench/Runtime/Clock.h"
#include "RewriteBench/Support/Progress.h"
#include "llvm/Support/Threading.h"

namespace mlir::bench {

/// How long the calling thread has run.
class ThreadWatch {
public:
  ThreadWatch();
  double nanoseconds() const;

private:
  double start;
  Stopwatch wall;
};

/// Computes how long work that several threads share would take if each had a
/// core to itself, whichever threads happened to do it.
class SharedWork {
public:
  /// `threads` threads have run `blocks` equal blocks in `totalNs`. The calling
  /// thread spent `ownNs` on its share, and on waiting for the others.
  void add(int64_t blocks, int64_t threads, double totalNs, double ownNs);

  /// Whether a clock is running, since reading a thread's time is not free.
  bool isTimed = false;
  /// What to add to the calling thread's time.
  double correctionNs = 0;

private:
  int64_t cores = llvm::hardware_concurrency().compute_thread_count();
};

/// `shared` must outlive the clock.
std::unique_ptr<LaunchClock> createCpuClock(SharedWork &shared);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_RUNTIME_CPUCLOCK_H
