#include "RewriteBench/Support/Leftovers.h"

#include "RewriteBench/Support/Progress.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <set>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>

using namespace mlir;
using namespace mlir::bench;
using llvm::sys::RetryAfterSignal;

namespace {
struct Leftovers {
  static Leftovers &get() {
    static Leftovers all;
    return all;
  }

  std::mutex mutex;
  std::set<pid_t> children;
  std::set<std::string> folders;
};
} // namespace

Expected<TemporaryFolder> TemporaryFolder::create() {
  Leftovers &all = Leftovers::get();
  std::scoped_lock lock(all.mutex);
  SmallString<128> path;
  if (std::error_code code =
          llvm::sys::fs::createUniqueDirectory("rewrite-bench", path))
    return makeError("cannot create a temporary folder: {0}", code.message());
  std::ignore = llvm::sys::fs::make_absolute(path);
  return TemporaryFolder(*all.folders.emplace(path.str()).first);
}

TemporaryFolder::~TemporaryFolder() {
  if (folder.empty())
    return;
  std::ignore = llvm::sys::fs::remove_directories(folder);
  Leftovers &all = Leftovers::get();
  std::scoped_lock lock(all.mutex);
  all.folders.erase(folder);
}

static std::atomic<bool> mayInstallHandlers = false;

void bench::removeUnfinishedFilesOnSignal() { mayInstallHandlers = true; }

void bench::addUnfinishedFile(StringRef path) {
  if (mayInstallHandlers)
    llvm::sys::RemoveFileOnSignal(path);
}

void bench::dropUnfinishedFile(StringRef path) {
  llvm::sys::DontRemoveFileOnSignal(path);
}

void bench::adoptChild(pid_t pid) {
  Leftovers &all = Leftovers::get();
  std::scoped_lock lock(all.mutex);
  all.children.insert(pid);
}

bool bench::hasEnded(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

static void signalChild(pid_t pid, int signal) {
  if (kill(-pid, signal) != 0)
    kill(pid, signal);
}

void bench::askToEnd(pid_t pid) {
  signalChild(pid, SIGTERM);
  for (Stopwatch waiting; !hasEnded(pid) && waiting.seconds() < 1;)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void bench::killChild(pid_t pid) { signalChild(pid, SIGKILL); }

int bench::reap(pid_t pid, uint64_t *peakBytes) {
  // Its number may be reused once it is reaped, so it leaves the list first.
  siginfo_t info{};
  RetryAfterSignal(-1, ::waitid, P_PID, pid, &info, WEXITED | WNOWAIT);
  Leftovers &all = Leftovers::get();
  std::scoped_lock lock(all.mutex);
  all.children.erase(pid);
  int status = 0;
  rusage usage{};
  wait4(pid, &status, 0, &usage);
  if (peakBytes)
    *peakBytes = uint64_t(usage.ru_maxrss) << 10;
  return status;
}

void bench::removeLeftovers(bool asksChildrenFirst) {
  Leftovers &all = Leftovers::get();
  all.mutex.lock();
  if (asksChildrenFirst)
    llvm::for_each(all.children, askToEnd);
  llvm::for_each(all.children, killChild);
  for (pid_t pid : all.children)
    RetryAfterSignal(-1, ::waitpid, pid, nullptr, 0);
  for (const std::string &folder : all.folders)
    std::ignore = llvm::sys::fs::remove_directories(folder);
  llvm::sys::RunInterruptHandlers();
}
