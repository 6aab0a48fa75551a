#include "Console.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Tune/Listing.h"

using namespace mlir;
using namespace mlir::bench;

Console::Console(const Environment &environment)
    : environment(environment),
      progress(environment.showProgress ? &llvm::errs() : nullptr) {}

LoadOptions Console::defaults() const {
  return {.setup = {.program = environment.program,
                    .cacheDir = environment.cacheDir,
                    .cudaRoot = environment.cudaRoot}};
}

llvm::raw_fd_ostream &Console::errors() {
  progress.clear();
  return llvm::errs();
}

Error Console::print(StringRef text) {
  progress.clear();
  return writeFile("-", text);
}

ExitCode Console::fail(Error error) {
  auto [failure, message] = takeFailure(std::move(error));
  errors() << "rewrite-bench: error: " << printableLines(message) << '\n';
  if (failure.arm)
    return ExitCode::PipelineFailed;
  return failure.kind == FailureKind::KernelFault ? ExitCode::Mismatch
                                                  : ExitCode::BadInput;
}

ExitCode Console::giveUp() {
  ExitCode code = fail(checkNotCutShort());
  if (Error error = writeUnstarted ? writeUnstarted() : Error::success())
    fail(std::move(error));
  return code;
}

void Console::onProgress(StringRef phase, double fraction) {
  progress.show(phase, fraction);
}

void Console::onWarning(StringRef message) {
  // Whatever is under way fails then.
  if (isCutShort())
    return;
  errors() << "rewrite-bench: warning: " << printableLines(message) << '\n';
}

void Console::onOverrun(double seconds, StringRef reason) {
  errors() << formatStr("rewrite-bench: note: sampling will take about {0:F0} "
                        "s, which is more than --sampling-time: {1}\n",
                        seconds, printable(reason));
}

void Console::onSearchRound(StringRef kernel, int round,
                            ArrayRef<Trial> timed) {
  errors() << renderRound(printable(kernel), round, timed);
}

void Console::onDroppedCandidate(StringRef kernel, StringRef actions,
                                 StringRef reason) {
  if (isVerbose)
    errors() << printableLines(
        formatStr("{0}: dropped {1}: {2}\n", kernel, actions, reason));
}
