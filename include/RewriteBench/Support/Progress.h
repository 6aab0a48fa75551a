//===- Progress.h -----------------------------------------------*- C++ -*-===//
//
// A one-line progress bar on a terminal, and a stopwatch for phases.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_PROGRESS_H
#define REWRITEBENCH_SUPPORT_PROGRESS_H

#include "mlir/Support/LLVM.h"

#include <chrono>

namespace mlir::bench {

class Stopwatch {
public:
  double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

class Progress {
public:
  /// Draws on `terminal`, or nowhere if that is null.
  explicit Progress(raw_ostream *terminal) : terminal(terminal) {}
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { clear(); }

  void show(StringRef phase, double fraction);
  void clear();

private:
  raw_ostream *terminal;
  std::string shown;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_PROGRESS_H
