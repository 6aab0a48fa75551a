//===- Events.h -------------------------------------------------*- C++ -*-===//
//
// An event is what a ledger has a row for: the run of a pass, the attempt of a
// pattern, a fold, or the simplification of a region. Events nest.
//
// Identifying an event costs more than most events do. So one run under a
// `Tracer` identifies them. Later runs go through the same events in the same
// order, and only measure them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_EVENTS_H
#define REWRITEBENCH_LIB_TRACE_EVENTS_H

#include "Hooks.h"

namespace mlir::bench {

/// For as long as it lives, `around` gets each event in the context, and must
/// run it.
class EventScope : DriverHooks {
public:
  using Around = std::function<void(function_ref<void()> event)>;
  enum Detail { AllEvents, OnlyPasses };

  EventScope(MLIRContext *context, Around around, Detail detail = AllEvents);
  ~EventScope() override;

private:
  LogicalResult onFold(Operation *, const SmallVectorImpl<OpFoldResult> &,
                       Work fold) override {
    return runHooked(fold);
  }
  LogicalResult onSimplifyRegions(RewriterBase &, Work simplify) override {
    return runHooked(simplify);
  }
  LogicalResult runHooked(Work work);

  MLIRContext *context;
  Around around;
  Detail detail;
  bool isInPass = false;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_EVENTS_H
