//===- KeepAlive.h ----------------------------------------------*- C++ -*-===//
//
// Keeping a worker's long request from timing out.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_KEEPALIVE_H
#define REWRITEBENCH_SUPPORT_KEEPALIVE_H

#include "RewriteBench/Support/Worker.h"

namespace mlir::bench {

/// A function to call often, which tells the main process that the worker is
/// alive. That restarts the timeout, but also wakes another process and
/// disturbs the caches, so it is done at most once in `interval`.
std::function<Error()> makeKeepAlive(WorkerServer &server,
                                     Seconds interval = Seconds(0.5));

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_KEEPALIVE_H
