//===- Bisect.cpp ---------------------------------------------------------===//
//
// A step of a uop kernel can always be judged, since the direct passes finish
// it. A step of a function may be beyond the judge, as IR is in the middle of a
// conversion, or in a dialect that only a later pass lowers.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Check/Blame.h"

#include "RewriteBench/Support/Progress.h"

using namespace mlir;
using namespace mlir::bench;

/// The fault is in one of `suspects`. Names what they have in common, or else
/// the last one's pass.
static Blame blameOneOf(ArrayRef<Step> suspects) {
  Blame blame{.pass = suspects.back().pass, .rule = suspects.back().rule};
  std::vector<std::string> others;
  for (const Step &step : suspects) {
    if (step.pass != blame.pass || step.rule != blame.rule)
      blame.rule.reset();
    if (step.pass != blame.pass && !llvm::is_contained(others, step.pass))
      others.push_back(step.pass);
  }
  if (!others.empty())
    blame.uncheckedPasses = std::move(others);
  return blame;
}

/// `judge` takes the group's IR at some step.
static std::optional<Blame>
bisectSteps(const Lowered &lowered,
            function_ref<CheckResult(StringRef)> judge) {
  ArrayRef<Step> steps = *lowered.steps;
  auto textAfter = [&](size_t step) {
    return replaySteps(steps.take_front(step + 1));
  };
  CheckResult last = judge(lowered.ir);
  if (last.status != CheckStatus::Mismatch || steps.size() < 2)
    return std::nullopt;

  size_t right = 0, wrong = steps.size() - 1;
  // The steps between those two, less any found to be beyond the judge.
  auto open = llvm::to_vector(llvm::seq<size_t>(1, wrong));
  while (!open.empty()) {
    size_t middle = open[open.size() / 2];
    CheckResult result = judge(textAfter(middle));
    if (result.status == CheckStatus::Mismatch) {
      wrong = middle;
      last = result;
    } else if (result.status != CheckStatus::Skipped) {
      right = middle;
    }
    llvm::erase_if(open, [&](size_t step) {
      return step == middle || step <= right || step >= wrong;
    });
  }
  if (right == 0 && judge(textAfter(0)).status == CheckStatus::Mismatch)
    return std::nullopt;
  Blame blame = blameOneOf(steps.slice(right + 1, wrong - right));
  blame.effect = last.reason.value_or("");
  blame.before = textAfter(right);
  blame.after = textAfter(wrong);
  return blame;
}

static std::optional<Lowered>
lowerInSteps(Compiler &compiler, StringRef pipeline, const Group &group) {
  std::optional<Lowered> lowered =
      expectedToOptional(compiler.lowerStepByStep(pipeline, group));
  return lowered && lowered->steps ? lowered : std::nullopt;
}

std::optional<Blame> bench::bisect(const Judge &judge, Compiler &compiler,
                                   StringRef pipeline, const Group &group,
                                   std::optional<int64_t> suspect) {
  std::optional<Lowered> lowered = lowerInSteps(compiler, pipeline, group);
  if (!lowered)
    return std::nullopt;
  return bisectSteps(*lowered,
                     [&](StringRef ir) { return judge(group, ir, suspect); });
}

std::optional<Blame> bench::bisectAgain(const Judge &judge, Compiler &compiler,
                                        StringRef pipeline, const Group &group,
                                        const Blame &known) {
  std::optional<Lowered> lowered = lowerInSteps(compiler, pipeline, group);
  if (!lowered || llvm::none_of(*lowered->steps, [&](const Step &step) {
        return step.pass == known.pass &&
               (!known.rule || step.rule == known.rule);
      }))
    return std::nullopt;
  std::optional<Blame> found = bisectSteps(*lowered, [&](StringRef ir) {
    Stopwatch stopwatch;
    CheckResult result = judge(group, ir);
    return stopwatch.seconds() < judge.timeout.count() ? result : CheckResult();
  });
  if (!found || found->pass != known.pass || found->rule != known.rule)
    return std::nullopt;
  found->arm = known.arm;
  return found;
}
