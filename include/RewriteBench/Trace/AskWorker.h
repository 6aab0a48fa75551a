//===- AskWorker.h ----------------------------------------------*- C++ -*-===//
//
// Sending a lowering worker a request that needs no earlier one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_ASKWORKER_H
#define REWRITEBENCH_TRACE_ASKWORKER_H

#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Trace/LoweringWorker.h"

namespace mlir::bench {

/// If the worker is killed from outside, a fresh one is asked. `hasDied` is set
/// to whether the request cost the worker its life.
template <typename Reply, typename Request>
Expected<Reply> askWorker(LoweringWorker &worker, StringRef verb,
                          const Request &request, Seconds timeout,
                          bool *hasDied = nullptr) {
  return retryIfKilled([&]() -> Expected<Reply> {
    RB_TRY_ASSIGN(Worker * live, worker.connect());
    Expected<Reply> reply = live->call<Reply>(verb, request, timeout);
    if (hasDied)
      *hasDied = !live->isAlive();
    return reply;
  });
}

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_ASKWORKER_H
