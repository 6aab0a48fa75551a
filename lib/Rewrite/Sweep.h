//===- Sweep.h --------------------------------------------------*- C++ -*-===//
//
// A pattern driver that goes through each block in order, and keeps no
// worklist.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REWRITE_SWEEP_H
#define REWRITEBENCH_LIB_REWRITE_SWEEP_H

#include "PatternTable.h"
#include "RewriteBench/Rewrite/RuleDriver.h"

namespace mlir::uop {

/// Either driver takes more rewrites than this for a cycle. The sweep allows
/// some more for each op.
constexpr int64_t maxRewrites = 1'000'000;

/// Applies patterns, shares constants and erases dead ops. `listener` may be
/// null.
LogicalResult applyInSweeps(Operation *root, const PatternTable &patterns,
                            Order order, RewriterBase::Listener *listener);

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_REWRITE_SWEEP_H
