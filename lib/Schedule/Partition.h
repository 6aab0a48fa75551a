//===- Partition.h ----------------------------------------------*- C++ -*-===//
//
// Deciding which ops of a block on tensors make up each kernel.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_PARTITION_H
#define REWRITEBENCH_LIB_SCHEDULE_PARTITION_H

#include "mlir/IR/Operation.h"

namespace mlir::bench {

/// The ops of one kernel. Their order follows from the kernel's structure, and
/// not from their places in the block.
struct Part {
  /// Each comes after those that it uses. The last one gives the results.
  SmallVector<Operation *> ops;
  /// The values that they take from outside the kernel.
  SmallVector<Value> inputs;
  /// The contraction or reduction, or else the last op.
  Operation *lead = nullptr;
};

/// The kernels of `block`, in the order in which they run. Every op is in one,
/// but for the terminator, large constants and unused constants. Only auxiliary
/// ops are in several. This takes linear time.
std::vector<Part> partition(Block &block);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_PARTITION_H
