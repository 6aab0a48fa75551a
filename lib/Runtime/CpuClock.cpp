#include "CpuClock.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/SaveAndRestore.h"

#include <ctime>

using namespace mlir;
using namespace mlir::bench;

static double readThreadClock() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) * 1e9 + double(now.tv_nsec);
}

ThreadWatch::ThreadWatch() : start(readThreadClock()) {}

// Reading the thread's clock is a system call, whose cost would be included.
// The steady clock is read between those calls, so it is the more exact one,
// and the lesser, unless the thread waited for a core.
double ThreadWatch::nanoseconds() const {
  double elapsed = wall.seconds() * 1e9;
  return std::min(elapsed, readThreadClock() - start);
}

void SharedWork::add(int64_t blocks, int64_t threads, double totalNs,
                     double ownNs) {
  auto mostOnOneCore =
      double(llvm::divideCeil(blocks, std::min(threads, cores)));
  correctionNs += totalNs * mostOnOneCore / double(blocks) - ownNs;
}

/// Some sandboxes advance a thread's clock only every few milliseconds.
static bool isThreadClockFine() {
  constexpr int readings = 32;
  int advances = 0;
  double last = readThreadClock();
  for (int reading = 0; reading < readings; ++reading) {
    double now = readThreadClock();
    advances += int(std::exchange(last, now) < now);
  }
  return advances > readings / 2;
}

namespace {
class CpuClock : public LaunchClock {
public:
  explicit CpuClock(SharedWork &shared) : shared(shared) {}

  StringRef name() const override { return isFine ? "cpu-time" : "steady"; }

  std::optional<std::string> note() const override {
    if (isFine)
      return std::nullopt;
    return "this system counts processor time too coarsely, so other "
           "processes can disturb the times";
  }

  // Every core has caches of its own. A memset could bypass them all.
  Error evictCaches() override {
    constexpr size_t chunk = 1 << 20, line = 64;
    flood.resize(evictionBytes);
    llvm::parallelFor(0, evictionBytes / chunk, [&](size_t index) {
      for (size_t at = index * chunk; at < (index + 1) * chunk; at += line)
        ++flood[at];
    });
    return Error::success();
  }

  Expected<double> time(function_ref<Error()> work) override {
    if (!isFine) {
      Stopwatch stopwatch;
      RB_TRY(work());
      return stopwatch.seconds() * 1e9;
    }
    shared.correctionNs = 0;
    llvm::SaveAndRestore timing(shared.isTimed, true);
    ThreadWatch watch;
    RB_TRY(work());
    return std::max(watch.nanoseconds() + shared.correctionNs, 0.0);
  }

private:
  SharedWork &shared;
  bool isFine = isThreadClockFine();
  std::vector<uint8_t> flood;
};
} // namespace

std::unique_ptr<LaunchClock> bench::createCpuClock(SharedWork &shared) {
  return std::make_unique<CpuClock>(shared);
}
