//===- BlockSparse.h --------------------------------------------*- C++ -*-===//
//
// Tensors of (batch, heads, rows, columns) of which only some square blocks
// count.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_BLOCKSPARSE_H
#define REWRITEBENCH_FRONTEND_BLOCKSPARSE_H

#include "RewriteBench/Frontend/Tensor.h"

namespace mlir::bench {

struct BlockMask {
  /// Of i1, as (heads, rows / block, columns / block). True keeps a block.
  HostTensor kept;
  int64_t block;
};

/// `x`, with `value` throughout each block that is not kept.
Tensor fillMaskedBlocks(const Tensor &x, const BlockMask &mask, double value);

/// The kept blocks of `x` as (batch, kept, block, block), in the mask's
/// row-major order.
Tensor gatherKeptBlocks(const Tensor &x, const BlockMask &mask);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_BLOCKSPARSE_H
