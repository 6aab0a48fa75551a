//===- Guards.h -------------------------------------------------*- C++ -*-===//
//
// Assertions that stop the reference where MLIR's ops are undefined and LLVM's
// would not be. A trial that trips one is discarded.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_GUARDS_H
#define REWRITEBENCH_LIB_TRIAL_GUARDS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench::trial {

/// For ops that are about to be decomposed.
void guardShapes(ModuleOp module);

/// For `linalg.generic`, loops, and affine arithmetic.
void guardLoops(ModuleOp module);

/// For accesses, views and allocations. There must be no affine ones left.
void guardAccesses(ModuleOp module);

/// Turns each `cf.assert`, the user's too, into a call of "rb.guard".
void convertAssertions(ModuleOp module);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_GUARDS_H
