//===- Bisect.cpp ---------------------------------------------------------===//
//
// Each step of a uop kernel can be checked, since the direct passes finish its
// lowering. A step of a function may not be runnable, as in the middle of a
// conversion, or in a dialect that only a later pass lowers.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Check/Blame.h"

#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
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

namespace {
/// Finds the step of a history after which the kernel is wrong.
class Bisection {
public:
  /// `judge` takes the group's IR at some step.
  explicit Bisection(function_ref<CheckResult(StringRef)> judge)
      : judge(judge) {}

  std::optional<Blame> run(const History &history);

private:
  /// The kernel is right after the step `right`, and wrong after the step
  /// `wrong`.
  struct Range {
    size_t right, wrong;
  };

  CheckResult judgeAfter(const History &history, size_t step);
  Range narrow(const History &history, size_t patience);
  std::optional<Blame> blameRange(const History &history, Range range);

  function_ref<CheckResult(StringRef)> judge;
  /// Many steps change nothing.
  llvm::StringMap<CheckResult> verdicts;
};
} // namespace

CheckResult Bisection::judgeAfter(const History &history, size_t step) {
  std::optional<std::string> text = expectedToOptional(history.textAfter(step));
  if (!text)
    return {CheckStatus::Skipped};
  auto [entry, isNew] = verdicts.try_emplace(hashContents(*text));
  if (isNew)
    entry->second = judge(*text);
  return entry->second;
}

/// Gives up once it has met `patience` steps that cannot be run.
Bisection::Range Bisection::narrow(const History &history, size_t patience) {
  Range range{0, history.steps.size() - 1};
  // The steps between those two, less any that cannot be run.
  auto open = llvm::to_vector(llvm::seq<size_t>(1, range.wrong));
  while (!open.empty() && patience > 0 && !isCutShort()) {
    size_t middle = open[open.size() / 2];
    CheckStatus status = judgeAfter(history, middle).status;
    if (status == CheckStatus::Skipped)
      --patience;
    else
      (status == CheckStatus::Mismatch ? range.wrong : range.right) = middle;
    llvm::erase_if(open, [&](size_t step) {
      return step == middle || step <= range.right || step >= range.wrong;
    });
  }
  return range;
}

std::optional<Blame> Bisection::blameRange(const History &history,
                                           Range range) {
  auto [right, wrong] = range;
  std::optional<std::string> before =
                                 expectedToOptional(history.textAfter(right)),
                             after =
                                 expectedToOptional(history.textAfter(wrong));
  if (!before || !after || isCutShort())
    return std::nullopt;
  Blame blame =
      blameOneOf(ArrayRef(history.steps).slice(right + 1, wrong - right));
  blame.effect = judgeAfter(history, wrong).reason.value_or("");
  blame.before = std::move(*before);
  blame.after = std::move(*after);
  return blame;
}

std::optional<Blame> Bisection::run(const History &history) {
  // With an `*-opt` program, each step tried costs a process, and none of a
  // conversion's thousands of steps can be run. So give up early.
  constexpr size_t passPatience = 64, rewritePatience = 6;
  size_t count = history.steps.size();
  if (count < 2 ||
      judgeAfter(history, count - 1).status != CheckStatus::Mismatch)
    return std::nullopt;
  Range range = narrow(history, history.lookInto ? passPatience : count);
  if (range.right == 0 &&
      judgeAfter(history, 0).status == CheckStatus::Mismatch)
    return std::nullopt;
  if (!history.lookInto || range.wrong > range.right + 1)
    return blameRange(history, range);
  History within = history.lookInto(range.wrong);
  return blameRange(within, narrow(within, rewritePatience));
}

static bool takesStep(const History &history, const Blame &known) {
  return llvm::any_of(llvm::enumerate(history.steps), [&](const auto &entry) {
    const Step &step = entry.value();
    return step.pass == known.pass &&
           (!known.rule || step.rule == known.rule ||
            (history.lookInto &&
             takesStep(history.lookInto(entry.index()), known)));
  });
}

std::optional<Blame> bench::bisect(const Judge &judge, Compiler &compiler,
                                   StringRef pipeline, const Group &group,
                                   std::optional<int64_t> suspect) {
  std::optional<History> history =
      expectedToOptional(compiler.trace(pipeline, group));
  if (!history)
    return std::nullopt;
  auto judgeStep = [&](StringRef ir) { return judge(group, ir, suspect); };
  return Bisection(judgeStep).run(*history);
}

std::optional<Blame> bench::bisectAgain(const Judge &judge, Compiler &compiler,
                                        StringRef pipeline, const Group &group,
                                        const Blame &known) {
  std::optional<History> history =
      expectedToOptional(compiler.trace(pipeline, group));
  if (!history || !takesStep(*history, known))
    return std::nullopt;
  auto judgeStep = [&](StringRef ir) {
    Stopwatch stopwatch;
    CheckResult result = judge(group, ir);
    return stopwatch.seconds() < judge.timeout.count() ? result : CheckResult();
  };
  std::optional<Blame> found = Bisection(judgeStep).run(*history);
  if (!found || found->pass != known.pass || found->rule != known.rule)
    return std::nullopt;
  found->arm = known.arm;
  return found;
}
