//===- Decompose.h ----------------------------------------------*- C++ -*-===//
//
// Spelling out the ops that upstream cannot always lower, or lowers wrongly.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_DECOMPOSE_H
#define REWRITEBENCH_LIB_TRIAL_DECOMPOSE_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench::trial {

/// Leaves `linalg.generic` as the only structured op, and as the only way to
/// compute with whole tensors.
void decompose(ModuleOp module);

/// Makes innermost the parallel loop of each `linalg.generic` that strides over
/// the fewest operands. Each reduction keeps its order.
void orderLoopsForCache(ModuleOp module);

/// Unlike the greedy driver, this folds nothing.
void applyOnce(ModuleOp module,
               function_ref<void(RewritePatternSet &)> populate);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_DECOMPOSE_H
