//===- Process.cpp --------------------------------------------------------===//
//
// `llvm::sys::ExecuteAndWait` would do, but it counts whole seconds, and leaves
// a wrapper's child running when the time is up.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Support/Process.h"

#include "RewriteBench/Support/Files.h"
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
  if (signal == SIGKILL)
    return {{FailureKind::Killed},
            "was killed from outside, perhaps for lack of memory"};
  return {{FailureKind::Crash}, formatStr("crashed ({0})", strsignal(signal))};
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
  // This ends a wrapper's child if we are interrupted while it hangs.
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

/// Returns the wait status, or nothing if the time ran out.
static std::optional<int> awaitEnd(pid_t pid, std::optional<Seconds> timeout) {
  Stopwatch stopwatch;
  int status = 0;
  while (llvm::sys::RetryAfterSignal(-1, ::waitpid, pid, &status,
                                     timeout ? WNOHANG : 0) == 0) {
    if (stopwatch.seconds() > timeout->count()) {
      kill(-pid, SIGKILL);
      kill(pid, SIGKILL);
      llvm::sys::RetryAfterSignal(-1, ::waitpid, pid, &status, 0);
      return std::nullopt;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return status;
}

static Expected<std::string> readStream(int stream) {
  auto buffer = llvm::MemoryBuffer::getOpenFile(
      stream, "output", /*FileSize=*/-1, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  return (*buffer)->getBuffer().str();
}

Expected<CommandOutcome> bench::runCommandOn(ArrayRef<std::string> words,
                                             StringRef input,
                                             const ProcessLimits &limits) {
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
  if (std::optional<int> status = awaitEnd(pid, limits.timeout); !status)
    outcome.death = describeTimeout(*limits.timeout);
  else if (WIFSIGNALED(*status))
    outcome.death = describeSignal(WTERMSIG(*status));
  else
    outcome.exitCode = WEXITSTATUS(*status);
  RB_TRY_ASSIGN(outcome.output, readStream(streams[STDOUT_FILENO]));
  RB_TRY_ASSIGN(outcome.errors, readStream(streams[STDERR_FILENO]));
  return outcome;
}
