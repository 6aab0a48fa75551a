//===- IdlePasses.h ---------------------------------------------*- C++ -*-===//
//
// Trimming a pipeline of the passes that change nothing.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_IDLEPASSES_H
#define REWRITEBENCH_LIB_BENCH_IDLEPASSES_H

#include "RewriteBench/Bench/Bench.h"

namespace mlir::bench {

/// Sets the trimmed pipeline of a report that has ledgers, if a pass is idle on
/// every kernel and the IR is the same without it.
Error trimIdlePasses(const Workload &workload, const CompareOptions &options,
                     Report &report, Observer &observer);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_IDLEPASSES_H
