#include "RunningClock.h"

#include "llvm/ADT/StringExtras.h"

#include <fcntl.h>
#include <unistd.h>

using namespace mlir::bench;

RunningClock::RunningClock()
    : statistics(open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)) {}

RunningClock::~RunningClock() {
  if (statistics >= 0)
    close(statistics);
}

// The file has the time on a core, the time in the queue for one, and a count.
int64_t RunningClock::readWaitedNs() const {
  std::array<char, 80> text{};
  int64_t waited = 0;
  if (pread(statistics, text.data(), text.size() - 1, 0) > 0)
    llvm::to_integer(
        llvm::StringRef(text.data()).split(' ').second.split(' ').first, waited,
        10);
  return waited;
}

int64_t RunningClock::catchUp() {
  int64_t before = waitedNs, wall = 0;
  // The read itself may be where the thread next waits.
  do {
    waitedNs = readWaitedNs();
    wall = wallNs();
  } while (readWaitedNs() != waitedNs);
  skippedNs += std::clamp<int64_t>(waitedNs - before, 0, wall - lastNs);
  return wall;
}
