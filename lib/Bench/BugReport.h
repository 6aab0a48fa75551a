//===- BugReport.h ----------------------------------------------*- C++ -*-===//
//
// A file that shows a miscompiled function to someone without this tool: the
// function, a `@main` with the inputs, and what upstream's tools make of them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_BUGREPORT_H
#define REWRITEBENCH_LIB_BENCH_BUGREPORT_H

#include "Arms.h"

namespace mlir::bench {

/// Writes it beside the reproducer of `kernel`, which has a blame, and sets its
/// `bugReport`. `group` is the function that the blame is about.
Error writeBugReport(const Workload &workload, const Arms &arms,
                     const Judge &judge, const Group &group,
                     KernelResult &kernel);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_BUGREPORT_H
