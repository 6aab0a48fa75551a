//===- Backward.h -----------------------------------------------*- C++ -*-===//
//
// Reverse-mode differentiation of a model in graph form.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_BACKWARD_H
#define REWRITEBENCH_FRONTEND_BACKWARD_H

#include "RewriteBench/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// If `value` is a weight, or a cast of one, says that it gets no gradient.
/// Those named `running_mean` or `running_var` get none in any case.
void freezeWeight(Value value);

/// Replaces the outputs of `model`, which `validateGraph` must accept, with the
/// gradient of each weight, in order, and named `WEIGHT.grad`. The loss is half
/// the sum of the squares of all float outputs. A model without weights gets
/// the gradients of its float inputs.
Error differentiate(ModuleOp model);

/// Whether `differentiate` made `model`, which says so in its IR.
bool yieldsGradients(ModuleOp model);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_BACKWARD_H
