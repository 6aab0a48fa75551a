#include "RewriteBench/Frontend/Functions.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Indexing.h"

#include <numbers>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

Tensor bench::lowestLike(const Tensor &x) {
  return x.full(x.holdsFloats()
                    ? -HUGE_VAL
                    : double(limitsOf(dtypeOf(x.elementType())).first));
}

Tensor bench::highestLike(const Tensor &x) {
  return x.full(x.holdsFloats()
                    ? HUGE_VAL
                    : double(limitsOf(dtypeOf(x.elementType())).second));
}

Tensor bench::relu(const Tensor &x) { return x.apply<MaxOp>(x.full(0)); }

Tensor bench::clamp(const Tensor &x, double low, double high) {
  Tensor above = x.apply<MaxOp>(x.full(low));
  return above.apply<MinOp>(x.full(high));
}

Tensor bench::absolute(const Tensor &x) {
  return x.elementType().isUnsignedInteger() ? x : x.apply<MaxOp>(-x);
}

Tensor bench::gelu(const Tensor &x) {
  Tensor gate = (x / std::numbers::sqrt2).apply<ErfOp>() + 1;
  return x * gate * 0.5;
}

Tensor bench::approximateGelu(const Tensor &x) {
  Tensor inner = (x * x * x * 0.044715 + x) * std::sqrt(2 / std::numbers::pi);
  return x * (inner.apply<TanhOp>() + 1) * 0.5;
}

Tensor bench::keepAxes(const Tensor &reduced, const Tensor &x,
                       ArrayRef<int64_t> axes) {
  Shape shape = x.shape();
  for (int64_t axis : axes)
    shape[axis] = 1;
  return reduced.reshape(shape);
}

Tensor bench::mean(const Tensor &x, ArrayRef<int64_t> axes) {
  // A 16-bit sum, or the count itself, could overflow.
  if (x.holdsFloats() && x.elementType().getIntOrFloatBitWidth() < 32)
    return mean(x.cast(DType::F32), axes).cast(x.elementType());
  double count = 1;
  for (int64_t axis : axes)
    count *= double(x.dim(axis));
  return x.sum(axes) / count;
}

Tensor bench::belowMaximum(const Tensor &x, ArrayRef<int64_t> axes) {
  return x - keepAxes(x.reduce(ReduceKind::Max, axes), x, axes);
}

Tensor bench::softmax(const Tensor &x, ArrayRef<int64_t> axes) {
  Tensor weights = belowMaximum(x, axes).apply<ExpOp>();
  return weights / keepAxes(weights.sum(axes), x, axes);
}

Standardized bench::standardize(const Tensor &x, ArrayRef<int64_t> axes,
                                double epsilon) {
  // Each use subtracts for itself, which fuses, and saves storing the
  // difference.
  Tensor centre = keepAxes(mean(x, axes), x, axes);
  Tensor offset = x - centre;
  Tensor deviation = (keepAxes(mean(offset * offset, axes), x, axes) + epsilon)
                         .apply<SqrtOp>();
  Tensor inverse = deviation.full(1) / deviation;
  return {(x - centre) * inverse, centre, inverse};
}

Tensor bench::matmul(const Tensor &a, const Tensor &b) {
  Tensor products = [&] {
    if (b.rank() == 1)
      return a * b;
    Tensor columns = moveAxis(b, b.rank() - 1, b.rank() - 2);
    if (a.rank() == 1)
      return a * columns;
    Tensor rows =
        a.reshape(replaceAxis(a.shape(), a.rank() - 1, {1, a.shape().back()}));
    return rows * columns.reshape(replaceAxis(columns.shape(), b.rank() - 2,
                                              {1, b.shape().back()}));
  }();
  return products.sum(products.rank() - 1);
}
