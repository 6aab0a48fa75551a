#include "Products.h"

#include "RewriteBench/Frontend/BlockSparse.h"
#include "RewriteBench/Frontend/Layers.h"

using namespace mlir;
using namespace mlir::bench;

static OwningOpRef<ModuleOp> buildProduct(MLIRContext &context, int64_t batch,
                                          ArrayRef<int64_t> extents,
                                          bool transposesB) {
  int64_t m = extents[0], n = extents[1], k = extents[2];
  Network net(context);
  Tensor a = net.input("a", {batch, m, k});
  Tensor b = transposesB ? net.input("b", {batch, n, k}).permute({0, 2, 1})
                         : net.input("b", {batch, k, n});
  return net.finish(matmul(a.at((net / "matmul").loc()), b));
}

OwningOpRef<ModuleOp> bench::buildMatmul(MLIRContext &context, int64_t batch,
                                         ArrayRef<int64_t> extents) {
  return buildProduct(context, batch, extents, /*transposesB=*/false);
}

OwningOpRef<ModuleOp> bench::buildMatmulNT(MLIRContext &context, int64_t batch,
                                           ArrayRef<int64_t> extents) {
  return buildProduct(context, batch, extents, /*transposesB=*/true);
}

OwningOpRef<ModuleOp> bench::buildBlockSparseMatmul(MLIRContext &context,
                                                    int64_t batch,
                                                    ArrayRef<int64_t> extents) {
  int64_t heads = extents[0], blocks = extents[1], side = blocks * extents[2];
  // About half of the blocks, and always the diagonal. The seed is fixed, since
  // the kernels' shapes depend on it.
  BlockMask mask{seededTensor({DType::I1, {heads, blocks, blocks}},
                              defaultDistribution(DType::I1), 0, "mask"),
                 extents[2]};
  for (int64_t row = 0; row < heads * blocks; ++row)
    mask.kept.setInteger(row * blocks + row % blocks, 1);

  Network net(context);
  Tensor a = net.input("a", {batch, heads, side, side});
  Tensor b = net.input("b", {batch, heads, side, side});
  Tensor sparse = fillMaskedBlocks(a.at((net / "mask").loc()), mask, 0);
  Tensor product = matmul(sparse.at((net / "matmul").loc()), b);
  return net.finish(gatherKeptBlocks(product.at((net / "gather").loc()), mask));
}
