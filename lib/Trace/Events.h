//===- Events.h -------------------------------------------------*- C++ -*-===//
//
// An event is what a ledger has a row for: the run of a pass, the attempt of a
// pattern, a fold, or the simplification of a region. Events nest.
//
// Finding out what an event is costs more than most events do. So one run under
// a `Tracer` names them, and other runs, which go through the same events in
// the same order, only measure them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_EVENTS_H
#define REWRITEBENCH_LIB_TRACE_EVENTS_H

#include "mlir/IR/MLIRContext.h"

namespace mlir::bench {

/// For as long as it lives, `around` gets each event in the context, and must
/// run it.
class EventScope {
public:
  using Around = std::function<void(function_ref<void()> event)>;

  EventScope(MLIRContext *context, Around around);
  EventScope(const EventScope &) = delete;
  EventScope &operator=(const EventScope &) = delete;
  ~EventScope();

private:
  MLIRContext *context;
  Around around;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_EVENTS_H
