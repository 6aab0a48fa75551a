#include "RewriteBench/Frontend/BlockSparse.h"

#include "RewriteBench/Frontend/Indexing.h"

using namespace mlir;
using namespace mlir::bench;

/// `x` as (batch, heads, row of blocks, row, column of blocks, column).
static Tensor splitIntoBlocks(const Tensor &x, const BlockMask &mask) {
  ArrayRef<int64_t> grid = mask.kept.spec.shape;
  assert(x.shape() == Shape({x.dim(0), grid[0], grid[1] * mask.block,
                             grid[2] * mask.block}) &&
         "the mask does not cover the tensor");
  return x.reshape(
      {x.dim(0), grid[0], grid[1], mask.block, grid[2], mask.block});
}

Tensor bench::fillMaskedBlocks(const Tensor &x, const BlockMask &mask,
                               double value) {
  Tensor blocks = splitIntoBlocks(x, mask);
  Tensor kept =
      x.constant(mask.kept.ref())
          .reshape({blocks.dim(1), blocks.dim(2), 1, blocks.dim(4), 1});
  return kept.expand(blocks.shape())
      .select(blocks, blocks.full(value))
      .reshape(x.shape());
}

Tensor bench::gatherKeptBlocks(const Tensor &x, const BlockMask &mask) {
  int64_t count = mask.kept.spec.elements();
  auto kept = llvm::filter_to_vector(llvm::seq(count), [&](int64_t block) {
    return mask.kept.ref().integer(block) != 0;
  });
  Tensor blocks = splitIntoBlocks(x, mask)
                      .permute({0, 1, 2, 4, 3, 5})
                      .reshape({x.dim(0), count, mask.block, mask.block});
  return take(blocks, 1, kept, int64_t(kept.size()));
}
