//===- CycleGuard.h ---------------------------------------------*- C++ -*-===//
//
// Telling rewrites that go round for ever from ones that are merely many.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_CYCLEGUARD_H
#define REWRITEBENCH_LIB_TRACE_CYCLEGUARD_H

#include "mlir/IR/Operation.h"

namespace mlir::bench {

/// Watches the rewrites of one run of a pass.
class CycleGuard {
public:
  /// `root` is what the pass runs on, and has `ops` ops.
  CycleGuard(Operation *root, int64_t ops)
      : root(root), firstLimit(limitFor(ops)), limit(firstLimit) {}

  /// Notes a rewrite by the rule of this ledger row. Returns whether there have
  /// been too many.
  bool isExceededBy(size_t row);
  /// The limit no longer rises as the IR grows.
  void forbidGrowth() { mayGrow = false; }

  int64_t rewrites() const { return count; }
  /// The rows of the last rewrites.
  ArrayRef<size_t> recent() const { return rows; }

private:
  static int64_t limitFor(int64_t ops) { return 1000 + 50 * ops; }

  Operation *root;
  int64_t firstLimit, limit, count = 0;
  bool mayGrow = true;
  SmallVector<size_t, 0> rows;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_CYCLEGUARD_H
