//===- Bisect.cpp ---------------------------------------------------------===//
//
// Every step leaves IR that the direct passes can finish, so each can be
// judged.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Check/Blame.h"

using namespace mlir;
using namespace mlir::bench;

std::optional<Blame> bench::bisect(const Judge &judge, Compiler &compiler,
                                   StringRef pipeline, const Group &group,
                                   std::optional<int64_t> suspect) {
  std::optional<Lowered> lowered =
      expectedToOptional(compiler.lowerStepByStep(pipeline, group));
  if (!lowered || !lowered->steps)
    return std::nullopt;
  ArrayRef<Step> steps = *lowered->steps;
  auto textAfter = [&](size_t step) {
    return replaySteps(steps.take_front(step + 1));
  };
  CheckResult last = judge(group, lowered->ir, suspect);
  if (last.status != CheckStatus::Mismatch ||
      judge(group, textAfter(0), suspect).status == CheckStatus::Mismatch)
    return std::nullopt;

  size_t right = 0, wrong = steps.size() - 1;
  // The steps between those two, less any found to be beyond the judge, as IR
  // is in the middle of a conversion.
  auto open =
      llvm::to_vector(llvm::seq<size_t>(std::min<size_t>(1, wrong), wrong));
  while (!open.empty()) {
    size_t middle = open[open.size() / 2];
    CheckResult result = judge(group, textAfter(middle), suspect);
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
  // With steps in between that could not be judged, only the pass is known.
  return Blame{.pass = steps[wrong].pass,
               .rule = right + 1 == wrong ? steps[wrong].rule : std::nullopt,
               .effect = last.reason.value_or(""),
               .before = textAfter(right),
               .after = textAfter(wrong)};
}
