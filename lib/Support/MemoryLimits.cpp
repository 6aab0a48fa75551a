#include "RewriteBench/Support/MemoryLimits.h"

#include "llvm/Support/Compiler.h"
#include "llvm/Support/Parallel.h"

#include <cerrno>
#include <csignal>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

/// How a worker exits for lack of memory, with --memory-limit and without.
static constexpr int pastLimitExit = 86, noMemoryExit = 87;
static bool isDataLimited = false;

static std::optional<uint64_t> softLimitOf(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return std::nullopt;
  return limit.rlim_cur;
}

std::optional<uint64_t> bench::addressSpaceLimit() {
  return softLimitOf(RLIMIT_AS);
}

uint64_t bench::fitAddressSpace(uint64_t bytes, uint64_t share) {
  std::optional<uint64_t> limit = addressSpaceLimit();
  return limit ? std::min(bytes, llvm::bit_floor(*limit / share)) : bytes;
}

/// How many threads have their stacks within `1 / share` of the address space.
static uint64_t countThreadsWithin(uint64_t share) {
  constexpr uint64_t usualStack = 8 << 20;
  uint64_t stack = std::max(softLimitOf(RLIMIT_STACK).value_or(0), usualStack);
  return std::max<uint64_t>(
      addressSpaceLimit().value_or(UINT64_MAX) / share / stack, 1);
}

llvm::ThreadPoolStrategy bench::defaultThreads() {
  // A worker has up to three pools: to compile, to launch and to compare.
  constexpr uint64_t share = 32;
  return llvm::hardware_concurrency(unsigned(
      std::min<uint64_t>(llvm::hardware_concurrency().compute_thread_count(),
                         countThreadsWithin(share))));
}

Error bench::checkThreadsFit(int64_t threads) {
  constexpr uint64_t share = 4;
  if (uint64_t(threads) <= countThreadsWithin(share))
    return Error::success();
  return makeError(FailureKind::OutOfMemory,
                   "there is room for {0} threads, and not for {1}{2}",
                   countThreadsWithin(share), threads,
                   adviseOnMemory(/*hasMemoryLimit=*/false));
}

[[noreturn]] static void exitForLackOfMemory() {
  _exit(isDataLimited ? pastLimitExit : noMemoryExit);
}

void bench::onFailedAllocation(void (*handler)()) {
  std::set_new_handler(handler);
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { std::get_new_handler()(); });
}

void bench::prepareWorkerMemory() {
  onFailedAllocation(exitForLackOfMemory);
  std::optional<uint64_t> limit = addressSpaceLimit();
  if (!limit)
    return;
  llvm::parallel::strategy = defaultThreads();
  // By default each thread has an arena, which reserves 64 MiB.
  constexpr uint64_t bytesPerArena = 1 << 30, mostArenas = 1024;
  mallopt(M_ARENA_MAX,
          int(std::clamp<uint64_t>(*limit / bytesPerArena, 1, mostArenas)));
}

void bench::exitIfPastMemoryLimit() {
  if (isDataLimited && errno == ENOMEM)
    exitForLackOfMemory();
}

void bench::limitWorkerData(uint64_t bytes) {
  // A sanitizer's shadow memory would count.
  if (LLVM_ADDRESS_SANITIZER_BUILD || LLVM_THREAD_SANITIZER_BUILD)
    return;
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(bytes, limit.rlim_max);
  setrlimit(RLIMIT_DATA, &limit);
  isDataLimited = true;

  struct sigaction action = {};
  action.sa_flags = SA_RESETHAND;
  action.sa_handler = [](int signal) {
    exitIfPastMemoryLimit();
    raise(signal);
  };
  for (int signal : {SIGSEGV, SIGABRT})
    sigaction(signal, &action, nullptr);
}

std::string bench::adviseOnMemory(bool hasMemoryLimit) {
  std::string advice = hasMemoryLimit ? "; see --memory-limit" : "";
  if (std::optional<uint64_t> limit = addressSpaceLimit())
    advice += formatStr("; ulimit -v limits the address space to {0} MiB",
                        *limit >> 20);
  return advice;
}

DescribedFailure bench::describeOutOfMemory(bool hasMemoryLimit) {
  return {{FailureKind::OutOfMemory},
          "ran out of memory" + adviseOnMemory(hasMemoryLimit)};
}

std::optional<DescribedFailure> bench::describeMemoryExit(int code) {
  if (code != pastLimitExit && code != noMemoryExit)
    return std::nullopt;
  return describeOutOfMemory(code == pastLimitExit);
}
