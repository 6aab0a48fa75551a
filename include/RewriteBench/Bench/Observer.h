//===- Observer.h -----------------------------------------------*- C++ -*-===//
//
// How a caller follows a long run. The library itself prints nothing.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_OBSERVER_H
#define REWRITEBENCH_BENCH_OBSERVER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::bench {

struct Trial;

class Observer {
public:
  virtual ~Observer() = default;

  /// One that ignores everything.
  static Observer &none() {
    static Observer observer;
    return observer;
  }

  /// `fraction` of a phase, such as "lowering" or "checking", is done.
  virtual void onProgress(StringRef /*phase*/, double /*fraction*/) {}
  /// Something is amiss, and the run goes on.
  virtual void onWarning(StringRef /*message*/) {}

  /// A round of a kernel's search has ended. The trials are best first.
  virtual void onSearchRound(StringRef /*kernel*/, int /*round*/,
                             ArrayRef<Trial> /*timed*/) {}
  virtual void onDroppedCandidate(StringRef /*kernel*/, StringRef /*actions*/,
                                  StringRef /*reason*/) {}

  /// Sampling is going to take about `seconds` in all, which is more than was
  /// asked for. This comes again if the estimate turns out too low.
  virtual void onOverrun(double /*seconds*/, StringRef /*reason*/) {}
};

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_OBSERVER_H
