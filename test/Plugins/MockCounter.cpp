//===- MockCounter.cpp ----------------------------------------------------===//
//
// Preloaded, this gives a machine a "hardware" counter, which is the kernel's
// count of a task's nanoseconds. With $NO_COUNTER it takes any counter away.
//
//===----------------------------------------------------------------------===//

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

extern "C" long syscall(long number, ...) noexcept {
  va_list given;
  va_start(given, number);
  std::array<void *, 6> words;
  for (void *&word : words)
    word = va_arg(given, void *);
  va_end(given);

  perf_event_attr event;
  if (number == SYS_perf_event_open) {
    event = *static_cast<perf_event_attr *>(words[0]);
    if (std::getenv("NO_COUNTER") || event.type != PERF_TYPE_HARDWARE ||
        event.config != PERF_COUNT_HW_INSTRUCTIONS || !event.exclude_kernel) {
      errno = ENOENT;
      return -1;
    }
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_TASK_CLOCK;
    words[0] = &event;
  }
  auto real =
      reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
  return real(number, words[0], words[1], words[2], words[3], words[4],
              words[5]);
}
