#include "Signals.h"

#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Support/Progress.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

[[noreturn]] static void endBySignal(int signal, bool asksChildrenFirst) {
  removeLeftovers(asksChildrenFirst);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  // The first process of a container is not ended by its own signal.
  _exit(128 + signal);
}

SignalWatcher::SignalWatcher(std::function<void()> onAbandon)
    : onAbandon(std::move(onAbandon)) {
  sigemptyset(&watched);
  for (int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN)
      continue;
    sigaddset(&watched, signal);
    wakeUpSignal = signal;
  }
  pthread_sigmask(SIG_BLOCK, &watched, &blockedBefore);
  constexpr std::optional<unsigned> stackBytes = 1 << 20;
  if (wakeUpSignal != 0)
    thread = llvm::thread(stackBytes, [this] { watch(); });
}

SignalWatcher::~SignalWatcher() {
  isDone = true;
  if (thread.joinable()) {
    pthread_kill(thread.native_handle(), wakeUpSignal);
    thread.join();
  }
  if (int signal = interruptingSignal())
    endBySignal(signal, /*asksChildrenFirst=*/false);
  pthread_sigmask(SIG_SETMASK, &blockedBefore, nullptr);
}

void SignalWatcher::watch() {
  int first = 0;
  sigwait(&watched, &first);
  if (isDone)
    return;
  interrupt(first);

  // `timeout` signals both its child and the group, and a wrapper may pass on a
  // Ctrl-C that we got too. So a signal that repeats this soon is no second
  // one.
  constexpr double echoSeconds = 0.1;
  constexpr timespec interval{0, 10'000'000};
  Stopwatch sinceFirst;
  bool mayEcho = true, isAbandoned = false;
  while (true) {
    // This is read first, so that an echo is known for one however late this
    // thread gets to it.
    bool isLate = sinceFirst.seconds() > echoSeconds;
    int next = sigtimedwait(&watched, nullptr, &interval);
    if (isDone)
      return;
    if (next > 0 && (next != first || !mayEcho))
      endBySignal(next, /*asksChildrenFirst=*/false);
    mayEcho = !isLate;
    if (isAbandoned || !Abandonable::abandon())
      continue;
    isAbandoned = true;
    // Writing may block, and this thread must stay ready for a second signal.
    llvm::thread([this, first] {
      onAbandon();
      endBySignal(first, /*asksChildrenFirst=*/true);
    }).detach();
  }
}
