#include "Heads.h"

#include "Composition.h"
#include "RewriteBench/Frontend/Functions.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

Expected<Tensor> bench::splitHeads(const Tensor &x, int64_t heads) {
  RB_TRY(require(x.rank() == 3, "its inputs must have three axes"));
  RB_TRY(require(heads > 0 && heads <= x.dim(2) && x.dim(2) % heads == 0,
                 "{0} features do not make {1} heads", x.dim(2), heads));
  return moveAxis(
      x.reshape(replaceAxis(x.shape(), 2, {heads, x.dim(2) / heads})), 2, 1);
}

Tensor bench::mergeHeads(const Tensor &x) {
  return moveAxis(x, 1, 2).reshape({x.dim(0), x.dim(2), x.dim(1) * x.dim(3)});
}

Expected<Tensor> bench::appendToPast(const std::optional<Tensor> &past,
                                     const Tensor &x) {
  if (!past)
    return x;
  RB_TRY(require(past->rank() == 4, "its past must have four axes"));
  RB_TRY(requireShape(*past, replaceAxis(x.shape(), 2, past->dim(2)), "past"));
  return past->dim(2) == 0 ? x : concat({*past, x}, 2);
}

/// `matmul`, where each head of `b` serves several consecutive heads of `a`.
static Expected<Tensor> multiplyHeads(const Tensor &a, const Tensor &b) {
  int64_t heads = a.dim(1), shared = b.dim(1);
  RB_TRY(require(a.dim(0) == b.dim(0) && a.dim(3) == b.dim(2),
                 "its queries, keys and values do not suit each other"));
  RB_TRY(require(shared > 0 && heads % shared == 0,
                 "{0} heads of queries cannot share {1} of keys and values",
                 heads, shared));
  if (heads == shared)
    return matmul(a, b);
  return matmul(a.reshape(replaceAxis(a.shape(), 1, {shared, heads / shared})),
                b.reshape(replaceAxis(b.shape(), 1, {shared, 1})))
      .reshape(replaceAxis(a.shape(), 3, b.dim(3)));
}

Expected<Tensor> bench::scoreKeys(const Tensor &queries, const Tensor &keys,
                                  std::optional<double> scale) {
  RB_TRY(require(queries.holdsFloats(), "its queries must hold floats"));
  RB_TRY_ASSIGN(Tensor products, multiplyHeads(queries, moveAxis(keys, 2, 3)));
  return products * scale.value_or(1 / std::sqrt(double(queries.dim(3))));
}

Tensor bench::capSoftly(const Tensor &scores, double cap) {
  return cap > 0 ? (scores / cap).apply<TanhOp>() * cap : scores;
}

Expected<Tensor> bench::perSequence(const Tensor &numbers,
                                    const Tensor &scores) {
  RB_TRY(require(!numbers.holdsFloats() && numbers.elements() == scores.dim(0),
                 "it needs one integer length for each sequence"));
  return alongAxis(numbers, 0, 4).expand(scores.shape()).cast(DType::I64);
}

Tensor bench::hideUnless(const Tensor &isVisible, const Tensor &scores) {
  return isVisible.expand(scores.shape()).select(scores, lowestLike(scores));
}

Tensor bench::hideOutsideWindow(const Tensor &scores, const Tensor &start,
                                int64_t before, int64_t after) {
  Tensor ahead = coordinates(scores, 3) - coordinates(scores, 2) - start;
  Tensor result = scores;
  if (before >= 0)
    result = hideUnless(ahead.full(-double(before)) <= ahead, result);
  if (after >= 0)
    result = hideUnless(ahead <= ahead.full(double(after)), result);
  return result;
}

// In a row of minus infinities, the two floors keep out `inf - inf` and
// `0 / 0`. In any other row the total is at least 1.
Tensor bench::softmaxOfVisible(const Tensor &scores) {
  double lowest = dtypeOf(scores) == DType::F64
                      ? std::numeric_limits<double>::lowest()
                      : std::numeric_limits<float>::lowest();
  Tensor top = scores.reduce(ReduceKind::Max, 3);
  top = top.apply<MaxOp>(top.full(lowest));
  Tensor weights = (scores - keepAxes(top, scores, 3)).apply<ExpOp>();
  Tensor total = weights.sum(3);
  return weights / keepAxes(total.apply<MaxOp>(total.full(0.5)), scores, 3);
}

Expected<Tensor> bench::weighValues(const Tensor &weights,
                                    const Tensor &values) {
  return multiplyHeads(weights, values.cast(dtypeOf(weights)));
}

Expected<Rotation> Rotation::at(const Tensor &positions, const Tensor &cosines,
                                const Tensor &sines) {
  RB_TRY(require(positions.rank() == 2 && !positions.holdsFloats() &&
                     cosines.rank() == 2 && sines.rank() == 2,
                 "it needs a matrix of integer positions, and two of angles"));
  return Rotation{take(cosines, 0, positions), take(sines, 0, positions)};
}

Expected<Tensor> Rotation::apply(const Tensor &x, int64_t headAxis,
                                 bool interleaved) const {
  RB_TRY(require(cosines.rank() == 3 && cosines.shape() == sines.shape() &&
                     cosines.dim(1) == x.dim(3 - headAxis) &&
                     2 * cosines.dim(2) <= x.dim(3),
                 "its cosines and sines do not suit its input"));
  int64_t pairs = cosines.dim(2), side = interleaved ? 4 : 3;
  Shape split = replaceAxis(x.shape(), 3, {pairs, pairs});
  split[side] = 2;
  auto spread = [&](const Tensor &angles) {
    Shape shape = split;
    shape[0] = angles.dim(0);
    shape[headAxis] = shape[side] = 1;
    return angles.reshape(shape).expand(split);
  };
  Tensor own = slice(x, 3, 0, 2 * pairs).reshape(split);
  Tensor crossed = own.flip(side) * spread(sines);
  Tensor turned = (own * spread(cosines) +
                   (coordinates(own, side) < 1).select(-crossed, crossed))
                      .reshape(replaceAxis(x.shape(), 3, 2 * pairs));
  int64_t rest = x.dim(3) - 2 * pairs;
  return rest == 0 ? turned : concat({turned, slice(x, 3, 2 * pairs, rest)}, 3);
}
