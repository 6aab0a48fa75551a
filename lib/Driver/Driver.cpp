#include "Commands.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Driver/RewriteBenchMain.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <csignal>

using namespace mlir;
using namespace mlir::bench;
using llvm::sys::Process;

static std::string getVariable(StringRef name) {
  return Process::GetEnv(name).value_or("");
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
  return environment;
}

static Expected<ExitCode> versionCommand(ArrayRef<std::string>,
                                         Console &console) {
  RB_TRY(console.print("rewrite-bench " REWRITE_BENCH_VERSION
                       " (LLVM " LLVM_VERSION_STRING ")\n"));
  return ExitCode::Success;
}

static Expected<ExitCode> dispatch(ArrayRef<std::string> arguments,
                                   const DialectRegistry &registry,
                                   Console &console) {
  if (!arguments.empty() && arguments.front() == workerFlag) {
    RB_TRY(serveAsWorker(registry));
    return ExitCode::Success;
  }
  constexpr std::array<std::pair<StringLiteral, Command *>, 15> commands{
      {{"models", modelsCommand},
       {"suite", suiteCommand},
       {"tune", tuneCommand},
       {"cache", cacheCommand},
       {"kernels", kernelsCommand},
       {"sweep", sweepCommand},
       {"gemm", gemmCommand},
       {"rules", rulesCommand},
       {"growth", growthCommand},
       {"fuzz", fuzzCommand},
       {"run", runCommand},
       {"report", reportCommand},
       {"diff", diffCommand},
       {"merge", mergeCommand},
       {"--version", versionCommand}}};
  for (auto [name, command] : commands)
    if (!arguments.empty() && arguments.front() == name)
      return command(arguments.drop_front(), console);
  return benchCommand(arguments, console);
}

static int runWith(ArrayRef<std::string> arguments,
                   const Environment &environment,
                   const DialectRegistry &registry) {
  // A closed pipe is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  Console console(environment);
  Expected<ExitCode> result = dispatch(arguments, registry, console);
  ExitCode code = result ? *result : console.fail(result.takeError());
  // LLVM would abort at exit over a message that it could not write.
  console.errors().clear_error();
  return int(code);
}

int bench::runDriver(ArrayRef<std::string> arguments,
                     const Environment &environment) {
  return runWith(arguments, environment, DialectRegistry());
}

int bench::RewriteBenchMain(int argc, char **argv,
                            const DialectRegistry &registry) {
  return runWith(std::vector<std::string>(argv + 1, argv + argc),
                 Environment::detect(argv[0]), registry);
}
