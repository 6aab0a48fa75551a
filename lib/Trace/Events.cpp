#include "Events.h"

#include "RewriteBench/Rewrite/RuleDriver.h"
#include "Tracer.h"

using namespace mlir;
using namespace mlir::bench;

EventScope::EventScope(MLIRContext *context, Around around)
    : context(context), around(std::move(around)) {
  context->registerActionHandler(
      [this](function_ref<void()> transform, const tracing::Action &action) {
        if (isEvent(action))
          this->around(transform);
        else if (!isa<uop::ListenToRulesAction>(action))
          transform();
      });
}

EventScope::~EventScope() { context->registerActionHandler(nullptr); }
