//===- FusionLimits.h -------------------------------------------*- C++ -*-===//
//
// Bounding what one group fuses. The time to lower and compile a kernel grows
// faster than the kernel, so a model takes linear time only if each is bounded.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_FUSIONLIMITS_H
#define REWRITEBENCH_LIB_SCHEDULE_FUSIONLIMITS_H

#include "mlir/IR/Block.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::bench {

/// Follows the groups as they grow. It must meet each op after all its users.
class FusionLimits {
public:
  explicit FusionLimits(Block &body);

  /// Whether `op` would take the group that ends in `root` past a limit.
  bool mustStore(Operation *op, Operation *root) const;
  /// Records that `op` is part of that group, or is its root.
  void fuse(Operation *op, Operation *root);

private:
  /// What lies between an op and the root.
  struct Path {
    /// The most movement ops on any way there.
    int64_t movements = 0;
    /// Lowering copies the op for each distinct sequence of movement ops. This
    /// counts the sequences, by their movement op nearest to this op, or null
    /// for the empty one.
    llvm::SmallDenseMap<Operation *, int64_t, 2> views;

    int64_t copies() const;
  };
  struct Size {
    DenseSet<Value> operands;
    /// Both include every copy that lowering makes. An input is an operand that
    /// the group does not compute.
    int64_t inputs = 0, ops = 0;
  };

  /// Whether `op` yields far more elements than it reads and than `root`
  /// yields.
  bool isInflated(Operation *op, Operation *root) const;

  /// For each op, the elements of the largest tensor that it reads in the end.
  DenseMap<Value, int64_t> largestSource;
  /// Uniform constants and their views, which load nothing.
  DenseSet<Value> masks;
  DenseMap<Operation *, Path> paths;
  DenseMap<Operation *, Size> sizes;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_FUSIONLIMITS_H
