#include "RewriteBench/Support/Interruption.h"

#include <atomic>
#include <cstring>
#include <mutex>
#include <sys/eventfd.h>

using namespace mlir;
using namespace mlir::bench;

static std::atomic<int> receivedSignal = 0;

void bench::interrupt(int signal) {
  receivedSignal = signal;
  eventfd_write(interruptionEvent(), 1);
}

int bench::interruptingSignal() { return receivedSignal; }

int bench::interruptionEvent() {
  static const int event = eventfd(0, EFD_CLOEXEC);
  return event;
}

//===----------------------------------------------------------------------===//
// Runs
//===----------------------------------------------------------------------===//

static thread_local int openScopes = 0;
/// Why this thread's run gave up on its workers, if it has.
static thread_local std::optional<std::string> workerLoss;

RunScope::RunScope() { ++openScopes; }

RunScope::~RunScope() {
  if (--openScopes == 0)
    workerLoss.reset();
}

bool bench::isCutShort() { return receivedSignal != 0 || workerLoss; }

Error bench::checkNotCutShort() {
  if (int signal = receivedSignal)
    return makeError(FailureKind::Killed, "the run was interrupted by SIG{0}",
                     sigabbrev_np(signal));
  return workerLoss ? makeError(FailureKind::Killed, "{0}", *workerLoss)
                    : Error::success();
}

Error bench::unlessCutShort(Error error) {
  if (!isCutShort())
    return error;
  consumeError(std::move(error));
  return Error::success();
}

Error bench::retryErrorIfKilled(function_ref<Error()> attempt) {
  for (int attempts = 0; attempts < 2; ++attempts) {
    Error error = attempt();
    if (!error || isCutShort())
      return error;
    auto [failure, message] = takeFailure(std::move(error));
    if (failure.kind != FailureKind::Killed)
      return makeError(failure, "{0}", message);
  }
  RunScope scope;
  workerLoss = "a process of the run was killed from outside, and so was its "
               "replacement; the machine may be out of memory";
  return checkNotCutShort();
}

//===----------------------------------------------------------------------===//
// Abandonable
//===----------------------------------------------------------------------===//

/// Whoever abandons the work keeps this locked.
static std::mutex abandoning;
static int abandonableDepth = 0;

Abandonable::Abandonable() {
  std::scoped_lock lock(abandoning);
  ++abandonableDepth;
}

Abandonable::~Abandonable() {
  std::scoped_lock lock(abandoning);
  --abandonableDepth;
}

bool Abandonable::abandon() {
  std::unique_lock lock(abandoning);
  if (abandonableDepth == 0)
    return false;
  lock.release();
  return true;
}
