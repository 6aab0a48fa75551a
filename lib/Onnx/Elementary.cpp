#include "Elementary.h"

#include "RewriteBench/Frontend/Functions.h"

#include <numbers>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

/// Past this, adding 1 to a number's square changes nothing, even in f64.
static constexpr double dwarfsOne = 0x1p30;

/// An odd function of `x`, given its value at the magnitude of `x`.
static Tensor extendOddly(const Tensor &value, const Tensor &x) {
  return (x > 0).select(value, (x < 0).select(-value, x));
}

Tensor elementary::rint(const Tensor &x) {
  Tensor size = absolute(x), low = size.apply<FloorOp>(), rest = size - low;
  // A number too large for this type has no fraction, and so no tie.
  Tensor whole = low.cast(x.elementType().isF64() ? DType::I64 : DType::I32);
  Tensor isOdd = (whole & whole.full(1)) > 0;
  Tensor goesUp = (rest > 0.5) | (rest.equals(x.full(0.5)) & isOdd);
  return extendOddly(goesUp.select(low + 1, low), x);
}

Tensor elementary::expm1(const Tensor &x) {
  Tensor product = (x * 0.5).apply<TanhOp>() * (x.apply<ExpOp>() + 1);
  // Halving a subnormal would round it.
  return (absolute(x) < 0x1p-60).select(x, product);
}

Tensor elementary::log1p(const Tensor &x) {
  Tensor sum = x + 1, logarithm = sum.apply<LogOp>(), size = absolute(x);
  // A first-order correction for the rounding error of x + 1.
  Tensor mended = logarithm + (x - (sum - 1)) / sum;
  return (size < 1).select((size > 0).select(mended, x), logarithm);
}

Tensor elementary::pow(const Tensor &x, double exponent) {
  double size = std::abs(exponent);
  if (size == 0.5) {
    // Unlike the root, the power is positive at -0 and at minus infinity.
    Tensor root = x.equals(x.full(-HUGE_VAL))
                      .select(x.full(HUGE_VAL), (x + 0.0).apply<SqrtOp>());
    return exponent < 0 ? x.full(1) / root : root;
  }
  if (!llvm::is_contained({1.0, 2.0, 3.0, 4.0}, size))
    return x.apply<PowOp>(x.full(exponent));
  Tensor base = exponent < 0 ? x.full(1) / x : x, product = base;
  for (int factors = 1; factors < int(size); ++factors)
    product = product * base;
  return product;
}

/// The angle of the point (x, y), of which neither is negative.
static Tensor firstQuadrantAngle(const Tensor &y, const Tensor &x) {
  using std::numbers::pi;
  // Mirroring in the diagonal, and turning back by pi / 4, leave a slope of at
  // most tan(pi / 8). There the Taylor series gains 2.5 bits with each term.
  Tensor isSteep = x < y, low = isSteep.select(x, y),
         high = isSteep.select(y, x);
  Tensor isTurned = high * (std::numbers::sqrt2 - 1) < low;
  Tensor slope =
      isTurned.select(low - high, low) / isTurned.select(low + high, high);
  int terms = x.elementType().isF64() ? 20 : 9;
  Tensor square = slope * slope, series = x.full(0);
  for (int term = terms; term > 0; --term)
    series = (series + (term % 2 == 0 ? 1.0 : -1.0) / (2 * term + 1)) * square;
  Tensor angle = slope + slope * series;
  angle = isTurned.select(angle + pi / 4, angle);
  return isSteep.select(x.full(pi / 2) - angle, angle);
}

/// The root of 1 - x * x.
static Tensor otherLeg(const Tensor &x) {
  return ((x.full(1) - x) * (x + 1)).apply<SqrtOp>();
}

Tensor elementary::asin(const Tensor &x) {
  Tensor size = absolute(x);
  return extendOddly(firstQuadrantAngle(size, otherLeg(x)), x);
}

Tensor elementary::acos(const Tensor &x) {
  // Unlike `absolute`, this has a slope at 0.
  Tensor size = (x < 0).select(-x, x),
         angle = firstQuadrantAngle(otherLeg(x), size);
  return (x < 0).select(x.full(std::numbers::pi) - angle, angle);
}

Tensor elementary::atan(const Tensor &x) {
  Tensor size = absolute(x);
  return extendOddly(firstQuadrantAngle(size, x.full(1)), x);
}

Tensor elementary::sinh(const Tensor &x) { return x.apply<TanhOp>() * cosh(x); }

Tensor elementary::cosh(const Tensor &x) {
  // The exponential overflows before its half does, so a large one is squared
  // from its root.
  Tensor size = absolute(x), isLarge = size > 40;
  Tensor power = isLarge.select(size * 0.5, size).apply<ExpOp>();
  return isLarge.select(power * 0.5 * power, (power + x.full(1) / power) * 0.5);
}

/// The logarithm of twice `x` if that is large, and else of 1 + `excess`.
static Tensor inverseHyperbolic(const Tensor &x, const Tensor &excess) {
  Tensor isLarge = x > dwarfsOne;
  Tensor logarithm = elementary::log1p(isLarge.select(x - 1, excess));
  return isLarge.select(logarithm + std::numbers::ln2, logarithm);
}

Tensor elementary::asinh(const Tensor &x) {
  Tensor size = absolute(x), square = x * x;
  Tensor excess = size + square / ((square + 1).apply<SqrtOp>() + 1);
  return extendOddly(inverseHyperbolic(size, excess), x);
}

Tensor elementary::acosh(const Tensor &x) {
  Tensor above = x - 1;
  return inverseHyperbolic(x, above + above.apply<SqrtOp>() *
                                          (x + 1).apply<SqrtOp>());
}

Tensor elementary::atanh(const Tensor &x) {
  Tensor size = absolute(x);
  return extendOddly(log1p(size * 2 / (x.full(1) - size)) * 0.5, x);
}

/// The logarithm of the sum of exp(x - top), where `top` is the maximum over
/// `axes`. The maxima are counted, since a 1 would swamp the other terms.
static Tensor logSumBelow(const Tensor &x, const Tensor &top,
                          ArrayRef<int64_t> axes) {
  Tensor spread = keepAxes(top, x, axes);
  Tensor gap = x - spread;
  // A finite maximum adds its gap, which is 0 but gives the right gradient.
  Tensor others = (gap < 0)
                      .select(gap.apply<ExpOp>(),
                              (gap <= gap.full(0)).select(gap, gap.full(0)))
                      .sum(axes);
  Tensor maxima = (spread <= x).cast(x.elementType()).sum(axes);
  return elementary::log1p(others + (maxima - 1));
}

Tensor elementary::logSumExp(const Tensor &x, ArrayRef<int64_t> axes) {
  Tensor top = x.reduce(ReduceKind::Max, axes);
  return top + logSumBelow(x, top, axes);
}

Tensor elementary::logSoftmax(const Tensor &x, int64_t axis) {
  Tensor top = x.reduce(ReduceKind::Max, axis);
  Tensor logSum = keepAxes(logSumBelow(x, top, axis), x, axis);
  return x - keepAxes(top, x, axis) - logSum;
}
