//===- Fusion.h -------------------------------------------------*- C++ -*-===//
//
// Deciding which values of a model are stored, and which are fused.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_FUSION_H
#define REWRITEBENCH_LIB_SCHEDULE_FUSION_H

#include "mlir/IR/Block.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::bench {

/// Whether `op` has no elements to read, so that its result is a constant.
bool readsNothing(Operation *op);

/// All but the source of a gather, which must be a buffer.
OperandRange fusableOperands(Operation *op);

/// `value` before any reshapes.
Value skipReshapes(Value value);

/// The ops of `body` that each end a kernel group. Any other op is either a
/// buffer, or recomputed by the groups that use it.
DenseSet<Operation *> findGroupRoots(Block &body);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_FUSION_H
