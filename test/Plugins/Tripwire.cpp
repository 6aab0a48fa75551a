//===- Tripwire.cpp -------------------------------------------------------===//
//
// A preloaded library that sends a signal at an exact point of a run: when a
// worker has read a request that holds TRIPWIRE_TEXT, or has sent such a
// message.
//
// Such messages are counted, over all workers, by the size of the file
// TRIPWIRE_COUNT. Those from TRIPWIRE_FIRST to TRIPWIRE_LAST send the signal
// TRIPWIRE_SIGNAL to TRIPWIRE_TARGET, which is "worker", "parent" or "group".
// The worker then hangs, so the run cannot get past that point.
//
//===----------------------------------------------------------------------===//

#include <csignal>
#include <cstdlib>
#include <dlfcn.h>
#include <fcntl.h>
#include <string_view>
#include <sys/socket.h>
#include <unistd.h>

static constexpr int workerSocket = 3;
static bool isWorker = false;

[[gnu::constructor]] static void findRole(int argc, char **argv) {
  isWorker = std::string_view(argv[argc - 1]) == "--worker";
}

static long numberIn(const char *variable) {
  return std::strtol(std::getenv(variable), nullptr, 10);
}

static ssize_t inspect(int fd, const void *data, ssize_t size) {
  if (!isWorker || fd != workerSocket || size <= 0 ||
      std::string_view(static_cast<const char *>(data), size)
              .find(std::getenv("TRIPWIRE_TEXT")) == std::string_view::npos)
    return size;
  int file =
      open(std::getenv("TRIPWIRE_COUNT"), O_WRONLY | O_APPEND | O_CREAT, 0600);
  off_t count = write(file, "x", 1) == 1 ? lseek(file, 0, SEEK_CUR) : 0;
  close(file);
  if (count < numberIn("TRIPWIRE_FIRST") || count > numberIn("TRIPWIRE_LAST"))
    return size;
  std::string_view target = std::getenv("TRIPWIRE_TARGET");
  kill(target == "worker"   ? getpid()
       : target == "parent" ? getppid()
                            : 0,
       int(numberIn("TRIPWIRE_SIGNAL")));
  while (true)
    pause();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t read(int fd, void *data, size_t size) {
  auto *real = reinterpret_cast<decltype(&read)>(dlsym(RTLD_NEXT, "read"));
  return inspect(fd, data, real(fd, data, size));
}

extern "C" ssize_t send(int fd, const void *data, size_t size, int flags) {
  return inspect(fd, data, sendto(fd, data, size, flags, nullptr, 0));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
