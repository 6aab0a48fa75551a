//===- Emit.h ---------------------------------------------------*- C++ -*-===//
//
// The worker's side of `emitStage`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_EMIT_H
#define REWRITEBENCH_LIB_BENCH_EMIT_H

#include "RewriteBench/Support/Worker.h"

namespace mlir::bench {

void serveEmit(WorkerServer &server);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_EMIT_H
