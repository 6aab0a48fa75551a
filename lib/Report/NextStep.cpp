//===- NextStep.cpp -------------------------------------------------------===//
//
// Choosing the command that a conclusion offers. It follows from the worst
// news.
//
//===----------------------------------------------------------------------===//

#include "Gates.h"
#include "NextCommand.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Growth.h"
#include "Sentences.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
class Advisor {
public:
  /// `path` is the report's own file.
  Advisor(const Report &report, StringRef path)
      : report(report), run(report.invocation ? *report.invocation
                                              : inferInvocation(report, path)) {
  }

  /// For a run that has not passed, with `findings` as those of its gates.
  std::optional<std::string> afterFailure(ArrayRef<GateFinding> findings) const;
  std::string afterSuccess() const;
  /// The whole run's, if there is no kernel.
  std::string explainCost(const KernelResult *kernel) const;
  NextCommand repeat() const;

private:
  /// The command that compares both arms on the run's inputs.
  NextCommand compare() const;
  NextCommand check(const KernelResult *kernel) const;
  std::string afterFailedPipeline(const KernelResult &kernel) const;
  std::string afterFailedGate(const GateFinding &finding) const;
  std::string afterGrowth() const;
  std::string askForCheck() const;
  std::string timeKernel(const KernelResult *kernel) const;
  bool isSplit() const { return wasGivenAny(run, {"--split-input-file"}); }

  const Report &report;
  Invocation run;
};
} // namespace

NextCommand Advisor::compare() const {
  NextCommand next(run, report.suite ? "suite" : "");
  next.keep({"--split-input-file", "--against"});
  if (report.summary.seconds.search)
    next.set({"--tuned"});
  return next;
}

NextCommand Advisor::repeat() const {
  NextCommand next(run, run.command);
  next.keepAll();
  // A merged report has the command line of its first shard.
  if (!report.shard && wasGivenAny(run, {"--shard"}))
    next.drop({"--shard", "--json", "--html", "--export"});
  return next;
}

NextCommand Advisor::check(const KernelResult *kernel) const {
  bool failedWhenTimed = kernel && kernel->failure && !kernel->error;
  // Parts are run one by one, and --kernel would match nothing in most.
  return compare()
      .keep({"--prove", "--prove-timeout"})
      .narrowTo(isSplit() ? nullptr : kernel)
      .set({failedWhenTimed && !report.suite ? "--time-kernels" : "--counts"});
}

std::string Advisor::explainCost(const KernelResult *kernel) const {
  // `rules` takes neither a suite nor parts.
  if (report.suite || isSplit())
    return compare()
        .narrowTo(kernel)
        .set({"--html", "rules.html"})
        .offer("to see what each rule costs");
  NextCommand next(run, "rules");
  next.narrowTo(report.kernels.size() > 1 ? kernel : nullptr);
  if (report.summary.totals.candidate.instructions)
    next.set({"--measure", "instructions"}).keep({"--instruction-counter"});
  return next.offer("to see what each rule costs");
}

std::string Advisor::timeKernel(const KernelResult *kernel) const {
  if (run.inputs.size() > 1 || report.models || isSplit())
    return explainCost(kernel);
  return NextCommand(run, "kernels")
      .narrowTo(kernel)
      .set({"--arm", "both"})
      .offer("to time it alone");
}

std::string Advisor::askForCheck() const {
  const KernelResult *unchecked = findUnchecked(report);
  if (!report.options.verify || !unchecked)
    return check(nullptr).offer("to check the results");
  return check(unchecked).offer(
      formatStr("to see why it is {0}", nameOf(unchecked->check.status)));
}

std::string Advisor::afterFailedPipeline(const KernelResult &kernel) const {
  // It may fail only once it has grown.
  NextCommand next = report.growth
                         ? NextCommand(run, "growth")
                               .keep({"--split-input-file", "--grow-to"})
                               .narrowTo(&kernel)
                         : check(&kernel);
  if (kernel.failure.value_or(Failure()).kind != FailureKind::Timeout)
    return next.offer("to see it fail alone");
  return next.set({"--timeout", csvNumber(10 * report.options.timeoutSeconds)})
      .offer("to give it more time");
}

std::string Advisor::afterFailedGate(const GateFinding &finding) const {
  const KernelResult *kernel =
      findKernel(report, [&](const KernelResult &each) {
        return each.name == finding.kernel;
      });
  if (report.growth)
    return afterGrowth();
  if (finding.gate == "require-check")
    return askForCheck();
  if (finding.gate == "require-same-ir")
    return check(kernel)
        .set({"--require-same-ir"})
        .offer("to see its IR alone");
  return explainCost(kernel);
}

std::optional<std::string>
Advisor::afterFailure(ArrayRef<GateFinding> findings) const {
  if (const KernelResult *wrong = findMismatch(report)) {
    // Alone it gets seeded inputs, on which only a blamed one is known to fail.
    bool failsAlone = wrong->blame || wrong->check.inputs != "activations";
    return check(failsAlone ? wrong : nullptr).offer("to test a fix");
  }
  if (report.summary.check == CheckStatus::Mismatch)
    return check(nullptr).offer("to test a fix");
  if (report.summary.interrupted == true)
    return repeat().offer("to run it to its end");
  if (const KernelResult *failed = findFailedKernel(report))
    return afterFailedPipeline(*failed);
  if (report.summary.error || countLostCases(report) > 0)
    return repeat().offer("once that is fixed");
  for (const GateFinding &finding : findings)
    if (finding.status == GateStatus::Exceeded)
      return afterFailedGate(finding);
  return std::nullopt;
}

std::string Advisor::afterGrowth() const {
  const GrowthFit *steepest = report.growth->data();
  if (report.growth->empty() || steepest->exponent <= aboutLinear ||
      !steepest->input)
    return askForCheck();
  return NextCommand(run, "rules")
      .replaceInputs(*steepest->input)
      .drop(optionsOfOneModel)
      .drop({"--outline"})
      .offer("to see where the time goes");
}

std::string Advisor::afterSuccess() const {
  const Summary &summary = report.summary;
  if (report.kernels.empty())
    return report.shard ? "Next, merge it with the other shards."
                        : "Next, give it an input that computes something.";
  if (report.growth)
    return afterGrowth();
  if (!isAnythingChecked(report))
    return askForCheck();
  if (summary.seconds.search)
    return NextCommand(run, "kernels")
        .narrowTo(nullptr)
        .set({"--tuned"})
        .offer("to time the tuned kernels");
  if (const KernelResult *slower = findKernel(
          report,
          [](const KernelResult &kernel) {
            return kernel.run && kernel.run->change.verdict == Verdict::Slower;
          });
      slower && !report.nodes)
    return timeKernel(slower);
  if (report.nodes) {
    const KernelResult *longest = findLongest(report, &ArmResult::runNs);
    // Only uop kernels can be tuned, and those have no inputs of their own.
    if (!longest || !longest->run || longest->run->inputs || report.models)
      return explainCost(longest);
    return NextCommand(run, "tune").narrowTo(longest).offer("to tune it");
  }

  bool hasBaseline = !report.pipelines.baseline.empty();
  const KernelResult *slower =
      findKernel(report, [](const KernelResult &kernel) {
        return kernel.change.verdict == Verdict::Slower;
      });
  if (hasBaseline && (slower || summary.change.verdict == Verdict::Slower))
    return explainCost(slower);
  if (findUnchecked(report))
    return askForCheck();
  if (hasBaseline && summary.change.ratio &&
      (summary.change.verdict == Verdict::Unclear || !summary.gates.empty()))
    return repeat()
        .set({"--sampling-time",
              csvNumber(std::max(4 * report.options.samplingSeconds, 10.0))})
        .offer("for a clearer answer");
  if (hasAnyGate(report.gates) || (!hasBaseline && summary.change.ratio))
    return explainCost(findLongest(report, &ArmResult::lowerNs));
  NextCommand gated = compare().narrowTo(nullptr).keep({"--counts"});
  if (summary.change.ratio)
    gated.set({"--max-slowdown", "5"});
  return gated.set({"--require-check"}).offer("to keep it so in CI");
}

std::string bench::chooseNextStep(const Report &report) {
  Advisor advisor(report, "REPORT.json");
  std::optional<std::string> step = advisor.afterFailure(report.summary.gates);
  return step ? *step : advisor.afterSuccess();
}

std::string bench::chooseNextStep(const Diff &diff, const NamedReport &before,
                                  const NamedReport &now) {
  Advisor advisor(now.report, now.path);
  if (std::optional<std::string> step = advisor.afterFailure(diff.gates))
    return *step;
  if (isPartial(before.report.summary))
    return Advisor(before.report, before.path)
        .repeat()
        .offer("to make the old report again");
  auto slowdownOf = [](const KernelDiff &kernel) {
    const Change &change = kernel.arms.candidate.change;
    return change.verdict == Verdict::Slower ? *change.ratio : 0;
  };
  auto worst = llvm::max_element(diff.kernels,
                                 [&](const KernelDiff &a, const KernelDiff &b) {
                                   return slowdownOf(a) < slowdownOf(b);
                                 });
  if (slowdownOf(*worst) == 0 || !isAnythingChecked(now.report))
    return advisor.afterSuccess();
  return advisor.explainCost(
      findKernel(now.report, [&](const KernelResult &kernel) {
        return kernel.name == worst->now.name;
      }));
}
