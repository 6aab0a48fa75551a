#include "RewriteBench/Trace/Compiler.h"

using namespace mlir;
using namespace mlir::bench;

Expected<History> bench::historyOfSteps(Lowered result) {
  auto lowered = std::make_shared<Lowered>(std::move(result));
  if (!lowered->steps)
    return makeError("records no steps");
  History history{.textAfter = [lowered](size_t step) {
    ArrayRef<Step> steps = *lowered->steps;
    return step + 1 == steps.size() ? lowered->ir
                                    : replaySteps(steps.take_front(step + 1));
  }};
  for (const Step &step : *lowered->steps)
    history.steps.push_back({step.pass, step.rule});
  return history;
}

Expected<History> Compiler::trace(StringRef pipeline, const Group &group) {
  RB_TRY_ASSIGN(Lowered lowered, lower(pipeline, group, /*recordSteps=*/true));
  return historyOfSteps(std::move(lowered));
}

Expected<std::string> Compiler::translate(StringRef pipeline, StringRef ir) {
  if (pipeline.empty())
    return ir.str();
  RB_TRY_ASSIGN(Lowered lowered, lower(pipeline, Group::ofText(ir.str())));
  return lowered.ir;
}

Error bench::inArm(Arm arm, Error error) {
  auto [failure, message] = takeFailure(std::move(error));
  failure.arm = arm;
  return makeError(failure, "the {0}{1} {2}", nameOf(arm),
                   failure.pass ? "," : "", message);
}
