#include "HardwareCounter.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

Expected<std::unique_ptr<HardwareCounter>> HardwareCounter::open(Scope scope) {
  perf_event_attr event{};
  event.size = sizeof(event);
  event.type = PERF_TYPE_HARDWARE;
  event.config = PERF_COUNT_HW_INSTRUCTIONS;
  event.exclude_kernel = event.exclude_hv = true;
  event.read_format =
      PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  if (scope == Scope::Children)
    event.disabled = event.inherit = event.enable_on_exec = true;
  auto file = int(syscall(SYS_perf_event_open, &event, /*pid=*/0, /*cpu=*/-1,
                          /*group_fd=*/-1, PERF_FLAG_FD_CLOEXEC));
  if (file < 0)
    return makeError("perf_event_open: {0}", llvm::sys::StrError());
  return std::unique_ptr<HardwareCounter>(new HardwareCounter(file));
}

HardwareCounter::~HardwareCounter() { close(file); }

int64_t HardwareCounter::read() {
  struct {
    int64_t count, enabledNs, runningNs;
  } values{};
  hasGaps |= ::read(file, &values, sizeof(values)) != sizeof(values) ||
             values.runningNs != values.enabledNs;
  return values.count;
}

Error HardwareCounter::checkReads() const {
  if (hasGaps)
    return makeError("the hardware counter ran only part of the time; give "
                     "--instruction-counter callgrind");
  return Error::success();
}

Error HardwareCounter::check() {
  // On a hybrid processor, one counter sees only one kind of core.
  if (llvm::sys::fs::exists("/sys/devices/cpu_atom"))
    return makeError("the processor has two kinds of core");
  RB_TRY_ASSIGN(auto counter, open(Scope::ThisThread));
  // Some virtual machines open a counter that never moves.
  int64_t first = counter->read();
  if (counter->read() <= first)
    return makeError("the counter does not count");
  return counter->checkReads();
}
