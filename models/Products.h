//===- Products.h -----------------------------------------------*- C++ -*-===//
//
// Models that are one matrix product.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MODELS_PRODUCTS_H
#define REWRITEBENCH_MODELS_PRODUCTS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

/// `a` of (batch, m, k) times `b` of (batch, k, n). The extents are m, n and k.
OwningOpRef<ModuleOp> buildMatmul(MLIRContext &context, int64_t batch,
                                  ArrayRef<int64_t> extents);

/// The same with `b` stored as (batch, n, k), which is the GEMM table's kernel.
OwningOpRef<ModuleOp> buildMatmulNT(MLIRContext &context, int64_t batch,
                                    ArrayRef<int64_t> extents);

/// The kept blocks of a block-sparse `a` times a dense `b`. The extents are the
/// heads, the blocks along a side, and the side of a block.
OwningOpRef<ModuleOp> buildBlockSparseMatmul(MLIRContext &context,
                                             int64_t batch,
                                             ArrayRef<int64_t> extents);

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_PRODUCTS_H
