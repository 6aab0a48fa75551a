#include "Commands.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Driver/RewriteBenchMain.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Support/MemoryLimits.h"
#include "Signals.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <csignal>
#include <sys/ioctl.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;
using llvm::sys::Process;

static std::string getVariable(StringRef name) {
  return Process::GetEnv(name).value_or("");
}

/// LLVM's own function gives nothing for a pipe, whatever COLUMNS says, and may
/// be built not to ask a terminal.
static size_t detectColumns() {
  constexpr size_t fewest = 40;
  size_t columns = 0;
  if (winsize size{}; !llvm::to_integer(getVariable("COLUMNS"), columns, 10) &&
                      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
    columns = size.ws_col;
  return columns == 0 ? TextStyle::defaultWidth : std::max(columns, fewest);
}

Environment Environment::detect(const char *argv0) {
  Environment environment;
  environment.program = llvm::sys::fs::getMainExecutable(
      argv0, llvm::bit_cast<void *>(&getVariable));
  if (SmallString<128> cache;
      llvm::sys::path::cache_directory(cache) && !cache.empty())
    environment.cacheDir = (cache + "/rewrite-bench").str();
  for (const std::string &root :
       {getVariable("CUDA_HOME"), std::string(REWRITE_BENCH_CUDA_ROOT),
        std::string("/usr/local/cuda")}) {
    environment.cudaRoot = root;
    if (!root.empty() && llvm::sys::fs::exists(root + "/nvvm"))
      break;
  }
  bool isDumb = getVariable("TERM") == "dumb";
  environment.colorOutput = Process::StandardOutIsDisplayed() && !isDumb &&
                            getVariable("NO_COLOR").empty();
  environment.showProgress = Process::StandardErrIsDisplayed() && !isDumb;
  environment.typedName = argv0;
  environment.columns = detectColumns();
  return environment;
}

static Expected<ExitCode> versionCommand(ArrayRef<std::string>,
                                         Console &console) {
  RB_TRY(console.print("rewrite-bench " REWRITE_BENCH_VERSION
                       " (LLVM " LLVM_VERSION_STRING ")\n"));
  return ExitCode::Success;
}

/// For a command that has nothing to keep if it is interrupted.
template <Command *command>
static Expected<ExitCode> abandonable(ArrayRef<std::string> arguments,
                                      Console &console) {
  Abandonable whole;
  return command(arguments, console);
}

static bool startsWorker(ArrayRef<std::string> arguments) {
  return !arguments.empty() && arguments.front() == workerFlag;
}

static Expected<ExitCode> dispatch(ArrayRef<std::string> arguments,
                                   const DialectRegistry &registry,
                                   Console &console) {
  if (startsWorker(arguments)) {
    RB_TRY(serveAsWorker(registry));
    return ExitCode::Success;
  }
  constexpr std::array<std::pair<StringLiteral, Command *>, 15> commands{
      {{"models", modelsCommand},
       {"suite", suiteCommand},
       {"tune", tuneCommand},
       {"cache", abandonable<cacheCommand>},
       {"kernels", kernelsCommand},
       {"sweep", sweepCommand},
       {"gemm", gemmCommand},
       {"rules", rulesCommand},
       {"growth", growthCommand},
       {"fuzz", fuzzCommand},
       {"run", abandonable<runCommand>},
       {"report", abandonable<reportCommand>},
       {"diff", abandonable<diffCommand>},
       {"merge", abandonable<mergeCommand>},
       {"--version", versionCommand}}};
  for (auto [name, command] : commands)
    if (!arguments.empty() && arguments.front() == name)
      return command(arguments.drop_front(), console);
  return benchCommand(arguments, console);
}

static int runWith(ArrayRef<std::string> arguments,
                   const DialectRegistry &registry, Console &console) {
  // A closed pipe is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  // A worker goes on answering even if it has lost a child of its own.
  std::optional<RunScope> scope;
  if (!startsWorker(arguments))
    scope.emplace();
  Expected<ExitCode> result = dispatch(arguments, registry, console);
  if (!result && isCutShort() && !console.hasResults) {
    // The error is only a consequence, and may name a kernel.
    consumeError(result.takeError());
    result = console.giveUp();
  }
  ExitCode code = result ? *result : console.fail(result.takeError());
  // LLVM would abort at exit over a message that it could not write.
  console.errors().clear_error();
  return int(code);
}

/// Has a failed allocation end the process with an error, and not with a crash.
static void exitWhenOutOfMemory() {
  static const std::string message =
      "rewrite-bench: error: " +
      describeOutOfMemory(/*hasMemoryLimit=*/false).message + "\n";
  onFailedAllocation([] {
    llvm::errs() << message;
    std::_Exit(int(ExitCode::BadInput));
  });
}

int bench::runDriver(ArrayRef<std::string> arguments,
                     const Environment &environment) {
  Console console(environment);
  return runWith(arguments, DialectRegistry(), console);
}

int bench::RewriteBenchMain(int argc, char **argv,
                            const DialectRegistry &registry) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  Environment environment = Environment::detect(argv[0]);
  Console console(environment);
  removeUnfinishedFilesOnSignal();
  std::optional<SignalWatcher> watcher;
  if (!startsWorker(arguments)) {
    exitWhenOutOfMemory();
    watcher.emplace([&] { console.giveUp(); });
  }
  return runWith(arguments, registry, console);
}
