//===- ExpandMath.cpp -----------------------------------------------------===//
//
// Each function reduces its argument to a short interval, and evaluates a
// polynomial there. The polynomials minimise the function's worst relative
// error, and list their coefficients from the highest degree down.
//
// MLIR's own approximations do not serve, since the check bounds the relative
// error for every f32: at subnormals, for large angles, and next to zeros.
//
//===----------------------------------------------------------------------===//

#include "ExpandMath.h"

#include "../KernelBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::arith;
using bench::KernelBuilder;

namespace {
/// Emits functions of one type, which is f32 or a vector of it.
class MathExpander {
public:
  MathExpander(KernelBuilder &b, Type type) : b(b), type(type) {}

  Value exp(Value x);
  Value log(Value x);
  Value tanh(Value x);
  Value erf(Value x);
  Value sinOrCos(Value x, bool isCos);
  /// Null unless `exponent` is a small constant multiple of 1/4.
  Value pow(Value x, Value exponent);

private:
  /// x = n * period + rest, for the nearest integer n.
  struct Reduced {
    Value rest;
    /// An integer whose low 22 bits are those of n + bias.
    Value count;
  };
  /// `period` is a sum of ever smaller parts.
  Reduced reduce(Value x, ArrayRef<float> period, int bias);
  Value polynomial(Value x, ArrayRef<float> coefficients);

  Value real(float value) { return b.constant(type, b.getF32FloatAttr(value)); }
  Value fma(Value x, Value y, Value z) {
    return math::FmaOp::create(b, x, y, z);
  }
  Value mul(Value x, Value y) { return MulFOp::create(b, x, y); }
  Value add(Value x, float y) { return AddFOp::create(b, x, real(y)); }
  Value compare(Value x, CmpFPredicate predicate, float y) {
    return CmpFOp::create(b, predicate, x, real(y));
  }
  /// These keep a NaN, and are one instruction on x86.
  Value atMost(Value x, float limit) {
    return b.select(compare(x, CmpFPredicate::OGT, limit), real(limit), x);
  }
  Value atLeast(Value x, float limit) {
    return b.select(compare(x, CmpFPredicate::OLT, limit), real(limit), x);
  }

  Value toBits(Value x) {
    return BitcastOp::create(b, KernelBuilder::shapedLike(b.getI32Type(), x),
                             x);
  }
  Value fromBits(Value bits) { return BitcastOp::create(b, type, bits); }
  template <typename Op>
  Value onBits(Value bits, int64_t constant) {
    return Op::create(b, bits, b.constant(bits.getType(), constant));
  }
  /// The float whose sign and exponent are the low 9 bits of `biased`.
  Value powerOfTwo(Value biased) {
    return fromBits(onBits<ShLIOp>(biased, fractionBits));
  }

  static constexpr int fractionBits = 23, exponentBias = 127;
  static constexpr std::array ln2{0x1.62e43p-1F, -0x1.05c61p-29F};
  /// (exp(r) - 1 - r) / r^2, for |r| up to ln(2) / 2.
  static constexpr std::array expTail{
      1.3870646e-3F, 8.366259e-3F, 4.1667435e-2F, 1.6666546e-1F, 4.9999997e-1F};

  KernelBuilder &b;
  Type type;
};
} // namespace

// Estrin's scheme, since the wait for each step of Horner's would set the pace.
Value MathExpander::polynomial(Value x, ArrayRef<float> coefficients) {
  if (coefficients.size() == 1)
    return real(coefficients.front());
  size_t lower = llvm::bit_floor(coefficients.size() - 1);
  Value power = x;
  for (size_t degree = 1; degree < lower; degree *= 2)
    power = mul(power, power);
  Value high = polynomial(x, coefficients.drop_back(lower));
  return fma(high, power, polynomial(x, coefficients.take_back(lower)));
}

MathExpander::Reduced MathExpander::reduce(Value x, ArrayRef<float> period,
                                           int bias) {
  // A float of this size has no fraction, so adding it rounds to an integer.
  float shift = 0x1.8p23F + float(bias);
  float inverse = 1 / period.front();
  Value shifted = fma(x, real(inverse), real(shift)), n = add(shifted, -shift);
  for (float part : period)
    x = fma(n, real(-part), x);
  return {x, toBits(shifted)};
}

Value MathExpander::exp(Value x) {
  // 2^n is applied in two halves, so that the result can be subnormal or
  // overflow. At the lower limit they are zero, which spares the masked scores
  // of a softmax a slow underflow.
  auto [r, count] = reduce(atMost(atLeast(x, -176), 89), ln2, 2 * exponentBias);
  Value one = real(1), half = onBits<ShRUIOp>(count, 1);
  Value unscaled = fma(fma(polynomial(r, expTail), r, one), r, one);
  unscaled = mul(unscaled, powerOfTwo(half));
  return mul(unscaled, powerOfTwo(SubIOp::create(b, count, half)));
}

Value MathExpander::tanh(Value x) {
  // (r / tanh(r) - 1) / r^2, in terms of r^2, for |r| up to ln(2) / 4.
  constexpr std::array tail{-2.2133764e-2F, 3.333325e-1F};
  Value size = atMost(math::AbsFOp::create(b, x), 10);
  auto [r, count] = reduce(size, ln2[0] / 2, exponentBias);
  // exp(2r) = (1 + u) / (1 + v), and tanh(x) = (exp(2x) - 1) / (exp(2x) + 1).
  Value square = mul(r, r), factor = polynomial(square, tail);
  Value u = fma(factor, square, r);
  Value v = fma(factor, square, NegFOp::create(b, r));
  Value scale = powerOfTwo(count);
  auto combine = [&](Value term, float one) {
    Value small = fma(scale, u, term);
    return AddFOp::create(b, small, add(scale, one));
  };
  Value numerator = combine(NegFOp::create(b, v), -1);
  Value quotient = DivFOp::create(b, numerator, combine(v, 1));
  return math::CopySignOp::create(b, quotient, x);
}

Value MathExpander::erf(Value x) {
  // log(1 - erf(x)) / x + 1 is smooth, so one polynomial covers 0 to 4.
  constexpr std::array tail{-4.0379728e-5F, 3.7881586e-4F, -1.2461678e-3F,
                            -2.1262355e-4F, 1.932603e-2F,  -1.0281569e-1F,
                            -6.3661635e-1F, -1.2837921e-1F};
  Value size = atMost(math::AbsFOp::create(b, x), 4);
  Value negated = NegFOp::create(b, size);
  Value logErfc = fma(polynomial(size, tail), size, negated);
  // exp(logErfc) - 1, without the cancellation.
  auto [r, count] = reduce(logErfc, ln2[0], exponentBias);
  Value scale = powerOfTwo(count), square = mul(r, r);
  Value unscaled = fma(polynomial(r, expTail), square, r);
  return math::CopySignOp::create(b, fma(scale, unscaled, add(scale, -1)), x);
}

Value MathExpander::log(Value x) {
  // (log(1 + r) - r) / r^2, for 1 + r from sqrt(1/2) to sqrt(2).
  constexpr std::array tail{8.7405376e-2F, -1.4309868e-1F, 1.4916763e-1F,
                            -1.657003e-1F, 1.9962157e-1F,  -2.5001785e-1F,
                            3.3333948e-1F, -4.999999e-1F};
  constexpr int64_t rootOfHalf = 0x3F3504F3;
  Value isSubnormal = compare(x, CmpFPredicate::OLT, 0x1p-126F);
  Value scale = b.select(isSubnormal, real(1 << fractionBits), real(1));
  Value bits = onBits<SubIOp>(toBits(mul(x, scale)), rootOfHalf);
  Value n = SIToFPOp::create(b, type, onBits<ShRSIOp>(bits, fractionBits));
  n = SubFOp::create(b, n, b.zeroUnless(isSubnormal, real(fractionBits)));
  Value fraction = onBits<AndIOp>(bits, (1 << fractionBits) - 1);
  Value r = add(fromBits(onBits<AddIOp>(fraction, rootOfHalf)), -1);
  Value square = mul(r, r), result = fma(polynomial(r, tail), square, r);
  result = fma(n, real(ln2[0]), result);

  auto unless = [&](CmpFPredicate predicate, float bound, float instead) {
    Value isSpecial = compare(x, predicate, bound);
    result = b.select(isSpecial, real(instead), result);
  };
  unless(CmpFPredicate::OEQ, INFINITY, INFINITY);
  unless(CmpFPredicate::OEQ, 0, -INFINITY);
  unless(CmpFPredicate::ULT, 0, NAN);
  return result;
}

Value MathExpander::sinOrCos(Value x, bool isCos) {
  constexpr std::array halfPi{0x1.921fb6p0F, -0x1.777a5cp-25F,
                              -0x1.ee59dap-50F};
  // (sin(r) - r) / r^3 and (cos(r) - 1) / r^2, in terms of r^2, for |r| up to
  // 0.8.
  constexpr std::array sinTail{-1.950554e-4F, 8.332095e-3F, -1.6666654e-1F};
  constexpr std::array cosTail{2.441208e-5F, -1.388713e-3F, 4.166664e-2F,
                               -0.5F};
  Value size = math::AbsFOp::create(b, x);
  auto [r, quadrant] = reduce(size, halfPi, isCos ? 1 : 0);
  Value square = mul(r, r);
  Value sin = fma(mul(polynomial(square, sinTail), square), r, r);
  Value one = real(1), cos = fma(polynomial(square, cosTail), square, one);
  Value isOdd = TruncIOp::create(b, KernelBuilder::shapedLike(b.getI1Type(), x),
                                 quadrant);
  Value sign = onBits<ShLIOp>(quadrant, 30);
  if (!isCos)
    sign = XOrIOp::create(b, sign, toBits(x));
  sign = onBits<AndIOp>(sign, INT32_MIN);
  Value result =
      fromBits(XOrIOp::create(b, toBits(b.select(isOdd, cos, sin)), sign));

  // Larger angles need more digits of pi, and are left to libm.
  Value isLarge = compare(size, CmpFPredicate::OGE, 0x1p18F),
        anyLarge = isLarge;
  if (isa<VectorType>(type))
    anyLarge =
        vector::ReductionOp::create(b, vector::CombiningKind::OR, isLarge);
  auto withLibm = [&] {
    Value exact = isCos ? Value(math::CosOp::create(b, x))
                        : Value(math::SinOp::create(b, x));
    return b.select(isLarge, exact, result);
  };
  return b.ifElse(anyLarge, withLibm, [&] { return result; });
}

Value MathExpander::pow(Value x, Value exponent) {
  if (auto broadcast = exponent.getDefiningOp<vector::BroadcastOp>())
    exponent = broadcast.getSource();
  APFloat constant(0.0F);
  if (!matchPattern(exponent, m_ConstantFloat(&constant)))
    return nullptr;
  float power = constant.convertToFloat();
  if (power == 0 || std::abs(power) > 16 || std::fmod(power, 0.25F) != 0)
    return nullptr;
  if (power == 2)
    return mul(x, x);

  // Unlike a square root, a fractional power ignores the sign of a zero or of
  // an infinity.
  if (power != std::trunc(power)) {
    Value isInfinite = compare(x, CmpFPredicate::OEQ, -INFINITY);
    x = add(x, 0);
    x = b.select(isInfinite, real(INFINITY), x);
  }
  // In f64, only the last rounding counts.
  Type wide = KernelBuilder::shapedLike(b.getF64Type(), x);
  Value base = ExtFOp::create(b, wide, x);
  while (power != std::trunc(power)) {
    base = math::SqrtOp::create(b, base);
    power *= 2;
  }
  auto count = unsigned(std::abs(power));
  Value result = base;
  for (unsigned bit = llvm::bit_floor(count) / 2; bit > 0; bit /= 2) {
    result = mul(result, result);
    if ((count & bit) != 0)
      result = mul(result, base);
  }
  if (power < 0)
    result = DivFOp::create(b, b.constant(wide, 1), result);
  return TruncFOp::create(b, type, result);
}

/// What replaces `op`, or null if it stays.
static Value expandMathOp(KernelBuilder &b, Operation *op) {
  Value x = op->getOperand(0);
  MathExpander expander(b, x.getType());
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](math::ExpOp) { return expander.exp(x); })
      .Case([&](math::LogOp) { return expander.log(x); })
      .Case([&](math::TanhOp) { return expander.tanh(x); })
      .Case([&](math::ErfOp) { return expander.erf(x); })
      .Case([&](math::SinOp) { return expander.sinOrCos(x, /*isCos=*/false); })
      .Case([&](math::CosOp) { return expander.sinOrCos(x, /*isCos=*/true); })
      .Case([&](math::PowFOp pow) { return expander.pow(x, pow.getRhs()); })
      .Default(Value());
}

void bench::expandMath(ModuleOp module) {
  KernelBuilder b(IntegerType::get(module.getContext(), 32));
  // The walk does not visit what is inserted before its current op.
  module.walk([&](Operation *op) {
    if (!isa<math::MathDialect>(op->getDialect()) ||
        !getElementTypeOrSelf(op->getOperand(0)).isF32())
      return;
    b.setInsertionPoint(op);
    if (Value result = expandMathOp(b, op)) {
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
    }
  });
}
