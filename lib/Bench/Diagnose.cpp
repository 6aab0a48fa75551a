#include "Diagnose.h"
#include "BugReport.h"
#include "KernelFamily.h"
#include "RewriteBench/Check/Blame.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Support/Progress.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

Group Diagnoser::shrink(const Group &group,
                        function_ref<bool(const Group &)> stillFails,
                        Seconds limit) {
  if (shrinksLeft-- <= 0)
    return group;
  // An `*-opt` program reads only whole IR.
  Group whole = group;
  if (usesOpt(workload.options.setup))
    whole.ir = expandConstants(group.ir, workload.constants);
  return workload.family().shrink(whole, arms.judge().worker, workload.options,
                                  stillFails, limit);
}

/// Returns the group that the blame is about, which may be a shrunken one.
Group Diagnoser::blame(KernelResult &kernel, const Group &group) {
  Judge judge = arms.judge(options.tolerance);
  for (Arm arm : {Arm::Candidate, Arm::Baseline}) {
    Stopwatch stopwatch;
    judge.arm = arm;
    kernel.blame = bisect(judge, arms.compiler(arm), arms.pipelines[arm], group,
                          kernel.check.firstBad);
    if (!kernel.blame)
      continue;
    kernel.blame->arm = arm;
    // An edit may well make a loop endless.
    judge.timeout = std::min(judge.timeout, Seconds(1 + stopwatch.seconds()));
    // While shrinking, a wrong value must not turn into poison or an access out
    // of bounds, which upstream's tools may not show.
    bool needsWrongValue = workload.family().runsAlone() &&
                           judge(group, kernel.blame->after).firstBad;
    auto hasSameCulprit = [&](const Group &smaller) {
      std::optional<Blame> found =
          bisectAgain(judge, arms.compiler(arm), arms.pipelines[arm], smaller,
                      *kernel.blame);
      if (!found || (needsWrongValue && !judge(smaller, found->after).firstBad))
        return false;
      kernel.blame = found;
      return true;
    };
    return shrink(group, hasSameCulprit, Seconds(10));
  }
  return shrinkRefutation(kernel, group);
}

Group Diagnoser::shrinkRefutation(const KernelResult &kernel,
                                  const Group &group) {
  const std::string *culprit =
      kernel.proofs ? kernel.proofs->findRefuted() : nullptr;
  if (!culprit)
    return group;
  auto isRefuted = [&](const Group &smaller) {
    KernelResult result;
    proveCandidate(arms, smaller, options.proveSeconds, result);
    return result.proofs->rules[*culprit].refuted > 0;
  };
  return shrink(group, isRefuted, Seconds(3));
}

/// The end of a message's first line, less its numbers. It stays the same as
/// the IR that it is about shrinks.
static std::string gistOf(StringRef message) {
  StringRef line = firstLineOf(message);
  std::string gist = line.substr(line.rfind(':') + 1).str();
  llvm::erase_if(gist, llvm::isDigit);
  return gist;
}

Group Diagnoser::shrinkFailure(const KernelResult &kernel, const Group &group) {
  const Failure &failure = *kernel.failure;
  bool hangs = failure.kind == FailureKind::Timeout;
  // Running out of memory is too slow to repeat for each edit. A uop kernel
  // that hangs is not shrunk either, since it is small already.
  if (failure.kind == FailureKind::OutOfMemory || !failure.arm ||
      (hangs && !workload.family().runsAlone()))
    return group;
  // With a short timeout, shrinking may end at a kernel that is merely slow.
  // The reproducer is then tried with the full timeout, and falls back to the
  // whole kernel.
  constexpr Seconds briefTimeout(0.5);
  Compiler &compiler = arms.compiler(*failure.arm);
  Seconds timeout(workload.options.setup.timeoutSeconds);
  llvm::scope_exit restore([&] { compiler.setTimeout(timeout); });
  if (hangs)
    compiler.setTimeout(std::min(timeout, briefTimeout));
  auto failsAlike = [&](const Group &smaller) {
    Expected<Lowered> result = arms.lower(*failure.arm, smaller);
    if (result)
      return false;
    // A pass can fail for many reasons, such as that its input is gone.
    auto [other, message] = takeFailure(result.takeError());
    return other == failure && (failure.kind != FailureKind::PassFailed ||
                                gistOf(message) == gistOf(*kernel.error));
  };
  return shrink(group, failsAlike, Seconds(5));
}

// The results matter more than the reproducer, so the run goes on without one.
void Diagnoser::warnIfUnwritten(StringRef file, Error error) {
  if (error)
    observer.onWarning(
        formatStr("no {0}: {1}", file, toString(std::move(error))));
}

void Diagnoser::diagnose(KernelResult &kernel, const Group &group) {
  if (!kernel.hasGoneWrong() || !workload.options.setup.blames || isCutShort())
    return;
  Group smallest =
      kernel.error ? shrinkFailure(kernel, group) : blame(kernel, group);
  if (isCutShort())
    return;
  warnIfUnwritten("reproducer",
                  reproducers.writeForKernel(kernel, smallest, group));
  if (isCutShort())
    return kernel.reproducerFails.reset();
  // A bug report uses the local mlir-opt, which cannot show the fault of
  // another build or compiler.
  if (workload.family().runsAlone() && kernel.reproducer && kernel.blame &&
      !arms.judge().compilers &&
      (!arms.against || kernel.blame->arm == Arm::Candidate))
    warnIfUnwritten("bug report for " + printable(kernel.name),
                    writeBugReport(workload, arms,
                                   arms.judge(options.tolerance), smallest,
                                   kernel));
  if (isCutShort())
    kernel.bugReportDiffers.reset();
}

void Diagnoser::diagnoseModel(KernelResult &result, DeviceKind device) {
  if (workload.options.setup.blames)
    warnIfUnwritten("reproducer", reproducers.writeForModel(result, device));
  if (isCutShort())
    result.reproducerFails.reset();
}
