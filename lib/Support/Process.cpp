//===- Process.cpp --------------------------------------------------------===//
//
// `llvm::sys::ExecuteAndWait` would do, but it counts whole seconds, and leaves
// a wrapper's child running when the time is up.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Support/Process.h"

#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Support/MemoryLimits.h"
#include "RewriteBench/Support/Progress.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

/// Standard input, output and error, as files in memory.
using Streams = std::array<int, 3>;

DescribedFailure bench::describeSignal(int signal) {
  // A process brings these on itself.
  if (llvm::is_contained({SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGSEGV,
                          SIGSYS, SIGTRAP, SIGXCPU, SIGXFSZ},
                         signal))
    return {{FailureKind::Crash},
            formatStr("crashed ({0})", strsignal(signal))};
  return {{FailureKind::Killed},
          formatStr("was killed from outside ({0})", strsignal(signal))};
}

DescribedFailure bench::describeExit(int code) {
  // A shell passes on its child's signal as 128 + N, and Python as 256 - N.
  // But 255 is more often a plain -1.
  for (int signal : {code - 128, 256 - code})
    if (signal > 0 && signal <= SIGSYS && code != 255)
      return describeSignal(signal);
  return {{FailureKind::Crash}, formatStr("exited with code {0}", code)};
}

DescribedFailure bench::describeTimeout(Seconds timeout) {
  return {{FailureKind::Timeout},
          formatStr("did not finish in {0} s",
                    llvm::format("%g", timeout.count()))};
}

static std::vector<std::pair<int, rlim_t>>
listResourceLimits(const ProcessLimits &limits) {
  constexpr rlim_t mostOutputBytes = rlim_t(2) << 30;
  std::vector<std::pair<int, rlim_t>> resources{
      {RLIMIT_CORE, 0}, {RLIMIT_FSIZE, mostOutputBytes}};
  // A sanitizer's shadow memory would count.
  constexpr bool isSanitized =
      LLVM_ADDRESS_SANITIZER_BUILD || LLVM_THREAD_SANITIZER_BUILD;
  if (limits.memoryBytes && !isSanitized)
    resources.emplace_back(RLIMIT_DATA, *limits.memoryBytes);
  // This ends a wrapper's child if we are killed while it hangs.
  if (limits.timeout)
    resources.emplace_back(RLIMIT_CPU,
                           rlim_t(std::min(limits.timeout->count(), 1e9) + 2) *
                               std::thread::hardware_concurrency());
  return resources;
}

/// The process leads a group of its own. Returns -1 if there is none.
static pid_t spawn(const std::string &path, Words words, const Streams &streams,
                   const ProcessLimits &limits) {
  std::vector<char *> arguments(words.size() + 1);
  llvm::transform(words, arguments.begin(),
                  [](std::string &word) { return word.data(); });
  // A stack trace with names takes longer than the run that crashed.
  std::string quickCrashes = "LLVM_DISABLE_SYMBOLIZATION=1";
  std::vector<char *> variables{quickCrashes.data()};
  for (char **variable = environ; variables.back(); ++variable)
    variables.push_back(*variable);
  auto resources = listResourceLimits(limits);

  if (pid_t pid = fork(); pid != 0)
    return pid;
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (auto [resource, most] : resources) {
    rlimit limit{most, most};
    setrlimit(resource, &limit);
  }
  for (auto [number, stream] : llvm::enumerate(streams))
    dup2(stream, int(number));
  execve(path.c_str(), arguments.data(), variables.data());
  constexpr StringLiteral message = "the system cannot execute it\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(126);
}

/// Says what ended the process, unless it exited by itself.
static std::optional<DescribedFailure> awaitEnd(pid_t pid,
                                                std::optional<Seconds> timeout,
                                                int &exitCode,
                                                uint64_t &peakBytes) {
  adoptChild(pid);
  bool isLate = false;
  for (Stopwatch running; !hasEnded(pid) && !isCutShort() && !isLate;) {
    isLate = timeout && running.seconds() > timeout->count();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (isCutShort())
    askToEnd(pid);
  if (isCutShort() || isLate)
    killChild(pid);
  int status = reap(pid, &peakBytes);
  if (isLate)
    return describeTimeout(*timeout);
  if (WIFSIGNALED(status)) {
    // A wrapper that was killed leaves its child behind.
    kill(-pid, SIGKILL);
    return describeSignal(WTERMSIG(status));
  }
  exitCode = WEXITSTATUS(status);
  return std::nullopt;
}

static Expected<std::string> readStream(int stream) {
  auto buffer = llvm::MemoryBuffer::getOpenFile(
      stream, "output", /*FileSize=*/-1, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  return (*buffer)->getBuffer().str();
}

/// Whether the program has failed, and says that an allocation did, or has
/// crashed near its limit.
static bool hasRunOutOfMemory(const CommandOutcome &outcome, uint64_t peakBytes,
                              uint64_t limitBytes) {
  // These are LLVM's words, the C++ and C libraries', and Python's.
  for (StringRef sign : {"LLVM ERROR: out of memory", "std::bad_alloc",
                         "Cannot allocate memory", "\nMemoryError"})
    if (outcome.exitCode != 0 && StringRef(outcome.errors).contains(sign))
      return true;
  bool hasCrashed = outcome.death
                        ? outcome.death->failure.kind == FailureKind::Crash
                        : outcome.exitCode > 1;
  // A child's peak starts at the size of the process that forked it.
  rusage own{};
  getrusage(RUSAGE_SELF, &own);
  return hasCrashed && peakBytes > limitBytes / 4 * 3 &&
         peakBytes > uint64_t(own.ru_maxrss) << 10;
}

static Expected<CommandOutcome> runCommandOnce(ArrayRef<std::string> words,
                                               StringRef input,
                                               const ProcessLimits &limits) {
  RB_TRY(checkNotCutShort());
  llvm::ErrorOr<std::string> path = std::errc::no_such_file_or_directory;
  if (!words.front().empty())
    path = llvm::sys::findProgramByName(words.front());
  if (!path || !llvm::sys::fs::can_execute(*path))
    return makeError("there is no program '{0}'", words.front());

  Streams streams;
  for (int &stream : streams)
    stream = memfd_create("rewrite-bench", MFD_CLOEXEC);
  llvm::scope_exit closeStreams([&] { llvm::for_each(streams, close); });
  bool isReady = !llvm::is_contained(streams, -1) &&
                 pwrite(streams[STDIN_FILENO], input.data(), input.size(), 0) ==
                     ssize_t(input.size());
  pid_t pid = isReady ? spawn(*path, words, streams, limits) : -1;
  if (pid < 0)
    return makeError("cannot run '{0}': {1}", words.front(),
                     llvm::sys::StrError());

  CommandOutcome outcome{.exitCode = -1};
  uint64_t peakBytes = 0;
  outcome.death = awaitEnd(pid, limits.timeout, outcome.exitCode, peakBytes);
  RB_TRY(checkNotCutShort());
  if (auto [failure, message] =
          outcome.death.value_or(describeExit(outcome.exitCode));
      failure.kind == FailureKind::Killed)
    return makeError(failure, "{0}", message);
  RB_TRY_ASSIGN(outcome.output, readStream(streams[STDOUT_FILENO]));
  RB_TRY_ASSIGN(outcome.errors, readStream(streams[STDERR_FILENO]));
  if (limits.memoryBytes &&
      hasRunOutOfMemory(outcome, peakBytes, *limits.memoryBytes)) {
    outcome.exitCode = -1;
    outcome.death = describeOutOfMemory(/*hasMemoryLimit=*/true);
  }
  return outcome;
}

Expected<CommandOutcome> bench::runCommandOn(ArrayRef<std::string> words,
                                             StringRef input,
                                             const ProcessLimits &limits) {
  auto attempt = [&] { return runCommandOnce(words, input, limits); };
  return limits.retries ? retryIfKilled(attempt) : attempt();
}
