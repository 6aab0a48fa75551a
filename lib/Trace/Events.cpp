#include "Events.h"

#include "RewriteBench/Rewrite/RuleDriver.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::bench;

EventScope::EventScope(MLIRContext *context, Around around, Detail detail)
    : context(context), around(std::move(around)), detail(detail) {
  context->registerActionHandler(
      [this](function_ref<void()> transform, const tracing::Action &action) {
        if (isa<ApplyPatternAction>(action) && this->detail == AllEvents)
          return this->around(transform);
        if (isa<PassExecutionAction>(action)) {
          llvm::SaveAndRestore within(isInPass, true);
          return this->around(transform);
        }
        if (!isa<uop::ListenToRulesAction>(action))
          transform();
      });
}

EventScope::~EventScope() { context->registerActionHandler(nullptr); }

LogicalResult EventScope::runHooked(Work work) {
  if (!isInPass || detail == OnlyPasses)
    return work();
  LogicalResult result = failure();
  around([&] { result = work(); });
  return result;
}
