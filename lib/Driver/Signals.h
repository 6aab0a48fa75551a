//===- Signals.h ------------------------------------------------*- C++ -*-===//
//
// What SIGINT, SIGTERM and SIGHUP do to the main process.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_SIGNALS_H
#define REWRITEBENCH_LIB_DRIVER_SIGNALS_H

#include "llvm/Support/thread.h"

#include <atomic>
#include <csignal>
#include <functional>

namespace mlir::bench {

/// While this lives, a first signal cuts the run short, and a second one ends
/// the process at once. A signal that was ignored before stays ignored.
///
/// The signals are blocked, and a thread waits for them. So they interrupt no
/// system call, and the handlers that LLVM installs never see them.
class SignalWatcher {
public:
  /// `onAbandon` is the last thing that runs, on another thread, if the signal
  /// finds the main thread in `Abandonable` work.
  explicit SignalWatcher(std::function<void()> onAbandon);
  SignalWatcher(const SignalWatcher &) = delete;
  SignalWatcher &operator=(const SignalWatcher &) = delete;
  /// If there was a signal, ends the process by it, as a shell expects.
  ~SignalWatcher();

private:
  void watch();

  std::function<void()> onAbandon;
  sigset_t watched{}, blockedBefore{};
  /// One of `watched`, with which the thread is told to return.
  int wakeUpSignal = 0;
  std::atomic<bool> isDone = false;
  llvm::thread thread;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_SIGNALS_H
