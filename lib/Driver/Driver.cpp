#include "Commands.h"
#include "RewriteBench/Check/Check.h"
#include "RewriteBench/Check/Gemm.h"
#include "RewriteBench/Check/Judge.h"
#include "RewriteBench/Execute/LoweringService.h"
#include "RewriteBench/Support/Config.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Tune/WorkerTrials.h"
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

ExitCode bench::fail(Error error, ExitCode code) {
  llvm::errs() << "rewrite-bench: error: " << toString(std::move(error))
               << '\n';
  return code;
}

void bench::warn(const Twine &message) {
  llvm::errs() << "rewrite-bench: warning: " << message << '\n';
}

static Expected<ExitCode> workerCommand(ArrayRef<std::string>,
                                        const Environment &) {
  WorkerServer server;
  serveJudge(server, serveLowering(server));
  serveDevice(server);
  serveCheck(server);
  serveTiming(server);
  serveGemm(server);
  serveTrials(server);
  RB_TRY(server.serve());
  return ExitCode::Success;
}

static Expected<ExitCode> versionCommand(ArrayRef<std::string>,
                                         const Environment &) {
  RB_TRY(writeFile("-", "rewrite-bench " REWRITE_BENCH_VERSION
                        " (LLVM " LLVM_VERSION_STRING ")\n"));
  return ExitCode::Success;
}

int bench::runDriver(ArrayRef<std::string> arguments,
                     const Environment &environment) {
  constexpr std::array<std::pair<StringLiteral, Command *>, 14> commands{
      {{"models", modelsCommand},
       {"tune", tuneCommand},
       {"cache", cacheCommand},
       {"kernels", kernelsCommand},
       {"sweep", sweepCommand},
       {"gemm", gemmCommand},
       {"rules", rulesCommand},
       {"fuzz", fuzzCommand},
       {"run", runCommand},
       {"report", reportCommand},
       {"diff", diffCommand},
       {"merge", mergeCommand},
       {"--version", versionCommand},
       {workerFlag, workerCommand}}};
  Command *command = benchCommand;
  for (auto [name, named] : commands) {
    if (!arguments.empty() && arguments.front() == name) {
      command = named;
      arguments = arguments.drop_front();
      break;
    }
  }
  // A closed pipe is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  Expected<ExitCode> result = command(arguments, environment);
  ExitCode code = result ? *result : fail(result.takeError());
  // LLVM would abort at exit over a message that it could not write.
  llvm::errs().clear_error();
  return int(code);
}
