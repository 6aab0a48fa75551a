//===- Flatten.h ------------------------------------------------*- C++ -*-===//
//
// Inlining the calls on tensors, so that kernels can reach across them. MLIR's
// inliner cannot do this, since it asks each op's dialect.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_SCHEDULE_FLATTEN_H
#define REWRITEBENCH_LIB_SCHEDULE_FLATTEN_H

#include "RewriteBench/Support/Error.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

struct FlatFunction {
  /// It is in no module.
  OwningOpRef<func::FuncOp> function;
  DenseSet<Operation *> inlined;
};

/// A copy of `function`, which has one block, with the calls on tensors in that
/// block inlined. A call stays if it recurses or is nested very deeply, or if
/// its callee has no body or has several blocks.
Expected<FlatFunction> flatten(func::FuncOp function,
                               SymbolTableCollection &symbols);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_SCHEDULE_FLATTEN_H
