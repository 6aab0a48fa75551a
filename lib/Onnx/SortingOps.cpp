//===- SortingOps.cpp -----------------------------------------------------===//
//
// TopK, as a tournament. The axis is cut into blocks, each block keeps its
// best K, and those meet in the next round. Within a block, an element's rank
// is the number of others that come before it.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "RewriteBench/Frontend/Functions.h"

using namespace mlir;
using namespace mlir::bench;

/// NaN is greater than any number.
static Tensor isGreaterOrNaN(const Tensor &a, const Tensor &b) {
  Tensor isGreater = b < a;
  if (!a.holdsFloats())
    return isGreater;
  Tensor isNaN = a.differsFrom(a);
  return isGreater | (isNaN & b.equals(b));
}

/// Where the best `k` of each row of the matrix `x` are, in order. Of two equal
/// elements, the earlier comes first.
static Tensor findBest(const Tensor &x, int64_t k, bool largest) {
  int64_t rows = x.dim(0), size = x.dim(1);
  Tensor own = x.reshape({rows, size, 1}).expand({rows, size, size}),
         other = x.reshape({rows, 1, size}).expand({rows, size, size});
  if (!largest)
    std::swap(own, other);
  Tensor loses = isGreaterOrNaN(other, own), wins = isGreaterOrNaN(own, other);
  Tensor place = coordinates(own, 1);
  Tensor isBehind = (coordinates(own, 2) < place)
                        .select(wins.differsFrom(wins.allTrue()), loses);
  Tensor ranks = isBehind.cast(DType::I32)
                     .sum(2)
                     .reshape({rows, 1, size})
                     .expand({rows, k, size});
  Tensor places = coordinates(ranks, 2);
  return ranks.equals(coordinates(ranks, 1).cast(DType::I32))
      .select(places, places.full(0))
      .sum(2);
}

static Expected<Tensor> importTopK(OnnxNode &node) {
  node.ignore("sorted");
  RB_TRY_ASSIGN(int64_t axis, node.axis(-1, node[0].rank()));
  RB_TRY_ASSIGN(Shape wanted, node.opset < 10 ? Shape{node.integer("k", -1)}
                                              : node.integers(1));
  RB_TRY(require(wanted.size() == 1 && wanted[0] >= 0 &&
                     wanted[0] <= node[0].dim(axis),
                 "its K must be one number from 0 to {0}", node[0].dim(axis)));
  bool largest = node.flag("largest", true);
  int64_t k = wanted[0], last = node[0].rank() - 1;
  if (k == 0 || node[0].elements() == 0) {
    Tensor none = slice(node[0], axis, 0, k);
    node.moreOutputs = {none.iota(none.shape())};
    return none;
  }

  Tensor values = moveAxis(node[0], axis, last);
  Shape shape = replaceAxis(values.shape(), last, k);
  int64_t rows = values.elements() / values.dim(last),
          block = std::min(std::max<int64_t>(4 * k, 16), values.dim(last));
  RB_TRY(require(double(values.elements()) * double(block) <= maxComparisons,
                 "finding {0} of {1} is past the limit of 2^36 comparisons", k,
                 values.dim(last)));
  values = values.reshape({rows, values.dim(last)});
  std::optional<Tensor> indices;
  for (int64_t blocks = 0; blocks != 1;) {
    block = std::min(block, values.dim(1));
    blocks = llvm::divideCeilSigned(values.dim(1), block);
    // Padding loses even to its equals, since it comes last.
    Tensor padded = values;
    if (int64_t missing = blocks * block - values.dim(1); missing > 0) {
      Tensor worst = largest                ? lowestLike(values)
                     : values.holdsFloats() ? values.full(NAN)
                                            : highestLike(values);
      padded = concat({values, slice(worst, 1, 0, missing)}, 1);
    }
    Tensor within = findBest(padded.reshape({rows * blocks, block}), k, largest)
                        .reshape({rows, blocks, k});
    Tensor best = (within + coordinates(within, 1) * double(block))
                      .reshape({rows, blocks * k});
    values = takeAlongAxis(padded, 1, best);
    indices = indices ? takeAlongAxis(*indices, 1, best) : best;
  }
  node.moreOutputs = {moveAxis(indices->reshape(shape), last, axis)};
  return moveAxis(values.reshape(shape), last, axis);
}

void bench::addSortingOps(OpTable &ops) {
  ops.beginFamily("reduction");
  ops.addExact("TopK", 1, importTopK,
               "compares each element with 4K others, or the whole axis if "
               "that is shorter, up to 2^36 comparisons; NaN is the greatest");
}
