#include "Diagnose.h"
#include "KernelFamily.h"
#include "Reproducer.h"
#include "RewriteBench/Check/Blame.h"

using namespace mlir;
using namespace mlir::bench;

/// Returns the group that the blame is about, which may be a shrunken one.
Group Diagnoser::blame(KernelResult &kernel, const Group &group) {
  Judge judge = arms.judge();
  for (Arm arm : {Arm::Candidate, Arm::Baseline}) {
    auto bisectArm = [&](const Group &subject, std::optional<int64_t> suspect) {
      std::optional<Blame> found = bisect(
          judge, arms.compiler(arm), arms.pipelines[arm], subject, suspect);
      if (found)
        found->arm = arm;
      return found;
    };
    kernel.blame = bisectArm(group, kernel.check.firstBad);
    if (!kernel.blame)
      continue;
    if (shrinksLeft-- <= 0)
      break;
    auto hasSameCulprit = [&](const Group &smaller) {
      std::optional<Blame> found = bisectArm(smaller, std::nullopt);
      if (!found || found->pass != kernel.blame->pass ||
          found->rule != kernel.blame->rule)
        return false;
      kernel.blame = found;
      return true;
    };
    return workload.family().shrink(group, hasSameCulprit, Seconds(10));
  }
  return group;
}

Group Diagnoser::shrinkFailure(const Failure &failure, const Group &group) {
  // Each try at a hang or a leak would take as long as the first.
  bool isSlow = failure.kind == FailureKind::Timeout ||
                failure.kind == FailureKind::OutOfMemory;
  if (isSlow || !failure.arm || shrinksLeft-- <= 0)
    return group;
  auto failsAlike = [&](const Group &smaller) {
    Expected<Lowered> result = arms.lower(*failure.arm, smaller);
    return !result && takeFailure(result.takeError()).failure == failure;
  };
  return workload.family().shrink(group, failsAlike, Seconds(3));
}

// The results matter more than the reproducer, so the run goes on without one.
void Diagnoser::keep(Expected<std::string> path, KernelResult &kernel) {
  if (Error error = std::move(path).moveInto(kernel.reproducer))
    observer.onWarning("no reproducer: " + toString(std::move(error)));
}

void Diagnoser::diagnose(KernelResult &kernel, const Group &group) {
  if (!kernel.hasGoneWrong())
    return;
  Group smallest = kernel.error ? shrinkFailure(*kernel.failure, group)
                                : blame(kernel, group);
  keep(writeKernelReproducer(workload, arms, kernel, smallest), kernel);
}

void Diagnoser::diagnoseModel(KernelResult &result, ModuleOp model,
                              DeviceKind device) {
  keep(writeModelReproducer(workload, arms, result.name, model, device),
       result);
}
