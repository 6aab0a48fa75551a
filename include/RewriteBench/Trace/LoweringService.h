//===- LoweringService.h ----------------------------------------*- C++ -*-===//
//
// The worker's side of `LoweringWorker`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_LOWERINGSERVICE_H
#define REWRITEBENCH_TRACE_LOWERINGSERVICE_H

#include "RewriteBench/Trace/LoweringWorker.h"

namespace mlir::bench {

struct LoweringRequest {
  std::string pipeline, key;
  /// Left out if the worker has had it under this key.
  std::optional<std::string> ir;
  /// For `lower`: whether to record steps. For `profile`: how long to take, and
  /// for `prove`, how long for each rewrite.
  std::optional<bool> steps;
  std::optional<double> seconds;
  /// For `lower`: as in `TraceOptions`.
  std::optional<bool> keepsTimeline;
  std::optional<int64_t> stopAt;
  /// For `lower`: whether an `indexIr` that equals `ir` may be sent empty.
  std::optional<bool> omitsCopy;

  static void fields(auto &self, auto field) {
    field("pipeline", self.pipeline);
    field("key", self.key);
    field("ir", self.ir);
    field("steps", self.steps);
    field("seconds", self.seconds);
    field("timeline", self.keepsTimeline);
    field("stop_at", self.stopAt);
    field("omits_copy", self.omitsCopy);
  }
};

/// Adds every upstream dialect to `registry`, and those of the plugins.
Error registerDialects(DialectRegistry &registry,
                       ArrayRef<std::string> plugins);

/// Returns the dialects that the worker will have once it is set up.
std::shared_ptr<const DialectRegistry> serveLowering(WorkerServer &server);
/// Likewise, for a program with `own` dialects besides upstream's.
std::shared_ptr<const DialectRegistry>
serveLowering(WorkerServer &server, const DialectRegistry &own);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_LOWERINGSERVICE_H
