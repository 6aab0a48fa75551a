//===- Interruption.h -------------------------------------------*- C++ -*-===//
//
// Cutting a run short. That happens when the driver passes on a signal, and
// when a worker is killed from outside twice in a row.
//
// From then on, every request to a worker or a program fails at once. Such a
// failure says nothing of a kernel, and many callers cannot tell it from
// another. So whoever records a result first asks `isCutShort`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_INTERRUPTION_H
#define REWRITEBENCH_SUPPORT_INTERRUPTION_H

#include "RewriteBench/Support/Failure.h"

namespace mlir::bench {

/// Cuts short the runs of all threads, for good.
void interrupt(int signal);
/// The signal that did so, or 0.
int interruptingSignal();
/// A descriptor that becomes readable then, for `poll`.
int interruptionEvent();

bool isCutShort();
/// Says why, as a failure of the kind `Killed`, if the run is cut short.
Error checkNotCutShort();
/// Drops `error` if the run is cut short, since it is then only a consequence.
Error unlessCutShort(Error error);

/// The extent of a run, on this thread. Scopes nest, and a run that has lost
/// its workers stays cut short until the outermost one ends.
class RunScope {
public:
  RunScope();
  RunScope(const RunScope &) = delete;
  RunScope &operator=(const RunScope &) = delete;
  ~RunScope();
};

/// Calls `attempt` once more if it fails because a process was killed from
/// outside. If that happens again, the run is cut short.
Error retryErrorIfKilled(function_ref<Error()> attempt);

/// Likewise, for an `attempt` that returns an Expected.
template <typename Attempt>
auto retryIfKilled(Attempt attempt) -> decltype(attempt()) {
  std::optional<typename decltype(attempt())::value_type> result;
  RB_TRY(retryErrorIfKilled([&] { return attempt().moveInto(result); }));
  return std::move(*result);
}

/// Marks work that never asks `isCutShort`, and before which nothing is left
/// unsaved, such as loading a model. On a signal, the driver ends the process
/// without waiting for it.
class Abandonable {
public:
  Abandonable();
  Abandonable(const Abandonable &) = delete;
  Abandonable &operator=(const Abandonable &) = delete;
  /// Never returns once the work has been abandoned.
  ~Abandonable();

  /// For another thread. Returns false if no such work is under way.
  static bool abandon();
};

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_INTERRUPTION_H
