//===- Passes.h -------------------------------------------------*- C++ -*-===//
//
// The direct passes, from any mixture of forms to the index form.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LOWERING_PASSES_H
#define REWRITEBENCH_LOWERING_PASSES_H

#include "RewriteBench/Dialect/UOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::uop {

#define GEN_PASS_DECL
#include "RewriteBench/Lowering/Passes.h.inc"

/// Rebuilds the tensor that `store` writes without movement ops.
LogicalResult pushViews(StoreOp store);

/// Replaces `store`, and the tensor that it writes, with the index form.
LogicalResult lowerToIndex(StoreOp store);

/// Applies `lower` to every `uop.store` within `root`.
LogicalResult forEachStore(Operation *root,
                           function_ref<LogicalResult(StoreOp)> lower);

/// Registers the passes, and the `uop-lower-direct` pipeline.
void registerDirectLowering();

} // namespace mlir::uop

#endif // REWRITEBENCH_LOWERING_PASSES_H
