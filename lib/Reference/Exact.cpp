#include "RewriteBench/Reference/Exact.h"

#include "Drift.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Support/Error.h"

using namespace mlir;
using namespace mlir::bench;
using uop::AluKind;
using uop::ReduceKind;

static constexpr double infinity = std::numeric_limits<double>::infinity();
static constexpr Exact unknown{0, 0, infinity};

Exact Exact::read(const TensorRef &tensor, int64_t position) {
  if (isFloat(tensor.spec.dtype))
    return {tensor.real(position)};
  return {0, tensor.integer(position)};
}

/// Zero for equal infinities and for two NaNs, and infinite for one NaN.
static double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b)))
    return 0;
  return std::isnan(a - b) ? infinity : std::abs(a - b);
}

Exact Exact::of(TypedAttr scalar) {
  if (auto real = dyn_cast<FloatAttr>(scalar))
    return {real.getValueAsDouble()};
  APInt bits = cast<IntegerAttr>(scalar).getValue();
  return {0, wrapTo(dtypeOf(scalar.getType()), bits.getZExtValue())};
}

bool Exact::agreesWith(const Exact &other, DType dtype) const {
  if (!isKnown() || !other.isKnown())
    return true;
  if (!isFloat(dtype))
    return integer == other.integer;
  double slack = error + other.error;
  if (real == 0 && slack == 0 && std::signbit(real) != std::signbit(other.real))
    return false;
  return distance(real, other.real) <= slack;
}

std::string Exact::str(DType dtype) const {
  return isFloat(dtype)
             ? formatStr("{0}", llvm::format(
                                    "%.*g", dtype == DType::F64 ? 17 : 9, real))
             : std::to_string(integer);
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

/// The type in which kernels compute a result of the float type `dtype`.
static DType workingType(DType dtype) {
  return dtype == DType::F64 ? dtype : DType::F32;
}

/// The unit roundoff, raised for f64, where the reference and its bounds have
/// as much rounding error as a kernel.
static double unitOf(DType dtype) {
  return (dtype == DType::F64 ? 4 : 1) * unitRoundoff(dtype);
}

/// Adds `roundings` roundings to `dtype`, with overflow and underflow.
static Exact rounded(Exact x, DType dtype, double roundings = 1) {
  if (!std::isfinite(x.real) || !x.isKnown() || (x.real == 0 && x.error == 0))
    return x;
  double unit = unitOf(dtype);
  if (dtype == DType::F64) {
    x.error +=
        roundings * unit * std::max(std::abs(x.real) + x.error, 0x1p-1000);
    return std::isfinite(std::abs(x.real) + x.error) ? x : unknown;
  }
  bool isHalf = dtype == DType::F16;
  double overflowsAt = (isHalf ? 0x1p16 : 0x1p128) * (1 - unit / 2);
  double smallestNormal = isHalf ? 0x1p-14 : 0x1p-126;
  if (std::abs(x.real) - x.error >= overflowsAt)
    return {std::copysign(infinity, x.real)};
  if (std::abs(x.real) + x.error >= overflowsAt)
    return unknown;
  x.error +=
      roundings * unit * std::max(std::abs(x.real) + x.error, smallestNormal);
  return x;
}

static double maximum(double x, double y) {
  if (x == y)
    return std::signbit(x) ? y : x;
  return x > y || std::isnan(x) ? x : y;
}

static double evaluate(AluKind kind, double x, double y) {
  switch (kind) {
  case AluKind::Neg:
    return -x;
  case AluKind::Exp:
    return std::exp(x);
  case AluKind::Log:
    return std::log(x);
  case AluKind::Sqrt:
    return std::sqrt(x);
  case AluKind::Erf:
    return std::erf(x);
  case AluKind::Tanh:
    return std::tanh(x);
  case AluKind::Sin:
    return std::sin(x);
  case AluKind::Cos:
    return std::cos(x);
  case AluKind::Floor:
    return std::floor(x);
  case AluKind::Rem:
    return std::fmod(x, y);
  case AluKind::Pow:
    return std::pow(x, y);
  case AluKind::Add:
    return x + y;
  case AluKind::Sub:
    return x - y;
  case AluKind::Mul:
    return x * y;
  case AluKind::Div:
    return x / y;
  case AluKind::Max:
    return maximum(x, y);
  case AluKind::Min:
    return -maximum(-x, -y);
  case AluKind::Lt:
    return x < y ? 1 : 0;
  case AluKind::Le:
    return x <= y ? 1 : 0;
  case AluKind::Eq:
    return x == y ? 1 : 0;
  case AluKind::Ne:
    return x != y ? 1 : 0;
  default:
    llvm_unreachable("not an op on floats");
  }
}

/// Whether the op may jump between the ends of its operands' bounds.
static bool mayJump(AluKind kind, const Exact &x, const Exact &y) {
  auto spansZero = [](const Exact &v) {
    return v.error > 0 && std::abs(v.real) <= v.error;
  };
  switch (kind) {
  case AluKind::Div:
    return spansZero(y);
  case AluKind::Pow:
    return spansZero(x) || (x.real <= 0 && y.error > 0);
  case AluKind::Rem:
    return true;
  case AluKind::Eq:
  case AluKind::Ne:
    return std::abs(x.real - y.real) <= x.error + y.error;
  default:
    return false;
  }
}

/// Arithmetic rounds once. Math libraries promise 2 ulp, and 4 for `pow`.
static double roundingsOf(AluKind kind) {
  if (llvm::is_contained({AluKind::Neg, AluKind::Max, AluKind::Min,
                          AluKind::Floor, AluKind::Rem},
                         kind))
    return 0;
  if (llvm::is_contained(
          {AluKind::Add, AluKind::Sub, AluKind::Mul, AluKind::Div}, kind))
    return 1;
  return kind == AluKind::Pow ? 8 : 4;
}

static Exact applyToFloats(AluKind kind, const Exact &x, const Exact &y,
                           DType to) {
  Exact result{evaluate(kind, x.real, y.real)};
  if (x.error + y.error > 0) {
    if (mayJump(kind, x, y))
      return unknown;
    // Otherwise only these two are not monotonic, and their slope is at most 1.
    if (kind == AluKind::Sin || kind == AluKind::Cos)
      result.error = x.error;
    for (double nearX : {x.real - x.error, x.real + x.error})
      for (double nearY : {y.real - y.error, y.real + y.error})
        result.error = std::max(
            result.error, distance(evaluate(kind, nearX, nearY), result.real));
    // An inexact operand may have rounded to a zero of the other sign.
    result.error = std::max(result.error, to == DType::I1 ? 0 : 0x1p-1000);
  }
  if (to == DType::I1)
    return result.error > 0 ? unknown : Exact{0, int64_t(result.real)};
  if (roundingsOf(kind) == 0)
    return result;
  result = rounded(result, workingType(to), roundingsOf(kind));
  return to == workingType(to) ? result : rounded(result, to);
}

//===----------------------------------------------------------------------===//
// Integers and casts
//===----------------------------------------------------------------------===//

static Exact wrapped(uint64_t bits, DType dtype) {
  if (dtype == DType::I1)
    return {0, int64_t(bits != 0)};
  return {0, wrapTo(dtype, bits)};
}

static uint64_t floorDivide(int64_t x, int64_t y) {
  if (y == 0)
    return 0;
  if (y == -1)
    return -uint64_t(x);
  return x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0);
}

static uint64_t evaluate(AluKind kind, int64_t x, int64_t y) {
  uint64_t a = x, b = y;
  switch (kind) {
  case AluKind::Neg:
    return -a;
  case AluKind::Add:
    return a + b;
  case AluKind::Sub:
    return a - b;
  case AluKind::Mul:
    return a * b;
  case AluKind::Div:
    return floorDivide(x, y);
  case AluKind::Mod:
    return a - floorDivide(x, y) * b;
  case AluKind::Max:
    return std::max(x, y);
  case AluKind::Min:
    return std::min(x, y);
  case AluKind::And:
    return a & b;
  case AluKind::Or:
    return a | b;
  case AluKind::Xor:
    return a ^ b;
  case AluKind::Lt:
    return x < y ? 1 : 0;
  case AluKind::Le:
    return x <= y ? 1 : 0;
  case AluKind::Eq:
    return x == y ? 1 : 0;
  case AluKind::Ne:
    return x != y ? 1 : 0;
  default:
    llvm_unreachable("not an op on integers");
  }
}

static double roundedTo(double value, DType dtype) {
  HostTensor probe(TensorSpec{dtype, {}});
  probe.set(0, value);
  return probe.ref().real(0);
}

/// Every device rounds an f32 to a narrower type alike, and keeps the order of
/// values, so the result lies between the rounded ends of the bounds.
static Exact narrowed(const Exact &x, function_ref<double(double)> round) {
  if (x.error == 0 || !std::isfinite(x.real))
    return {round(x.real)};
  double low = round(x.real - x.error), high = round(x.real + x.error);
  if (low == high && low != 0)
    return {low};
  if (!std::isfinite(high - low))
    return unknown;
  // An inexact operand may have rounded to a zero of either sign.
  return {(low + high) / 2, 0, std::max((high - low) / 2, 0x1p-1000)};
}

static Exact castTo(const Exact &x, DType from, DType to) {
  if (isFloat(to)) {
    Exact real = isFloat(from) ? x : Exact{double(x.integer)};
    bool widens = isFloat(from) && byteWidth(to) > byteWidth(from);
    if (from == to || widens ||
        (real.error == 0 && roundedTo(real.real, to) == real.real))
      return real;
    if (isFloat(from) && from != DType::F64)
      return narrowed(real, [&](double value) { return roundedTo(value, to); });
    // Integers and f64 reach the 16-bit floats by way of f32.
    return rounded(real, to, 2);
  }
  if (!isFloat(from))
    return wrapped(x.integer, to);
  if (to == DType::I1)
    return applyToFloats(AluKind::Ne, x, {}, to);
  int64_t low = saturateTo(to, x.real - x.error);
  return low == saturateTo(to, x.real + x.error) ? Exact{0, low} : unknown;
}

static Exact select(const Exact &condition, const Exact &x, const Exact &y,
                    DType dtype) {
  if (condition.isKnown())
    return condition.integer != 0 ? x : y;
  if (!isFloat(dtype))
    return x.integer == y.integer && y.isKnown() ? x : unknown;
  return {x.real, 0,
          std::max({x.error, distance(x.real, y.real) + y.error, 0x1p-1000})};
}

Exact bench::applyAlu(AluKind kind, ArrayRef<Exact> operands, DType from,
                      DType to) {
  if (kind == AluKind::Where)
    return select(operands[0], operands[1], operands[2], to);
  const Exact &x = operands.front(), &y = operands.back();
  if (!x.isKnown() || !y.isKnown())
    return unknown;
  if (kind == AluKind::Cast)
    return castTo(x, from, to);
  if (kind == AluKind::Tf32)
    return narrowed(x, [](double value) { return roundToTf32(float(value)); });
  if (isFloat(from))
    return applyToFloats(kind, x, y, to);
  return wrapped(evaluate(kind, x.integer, y.integer), to);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

ExactReduction::ExactReduction(ReduceKind kind, DType dtype,
                               Summation summation)
    : kind(kind), dtype(dtype),
      summation(dtype == DType::F64 ? Summation::Unbiased : summation) {
  if (kind == ReduceKind::Sum)
    return;
  total.real = 1;
  if (kind != ReduceKind::Prod)
    total.real = kind == ReduceKind::Max ? -infinity : infinity;
  total.integer = saturateTo(dtype, total.real);
}

void ExactReduction::add(const Exact &term) {
  if (kind == ReduceKind::Sum && isFloat(dtype)) {
    total.real += term.real;
    total.error += term.error;
    magnitude += std::abs(term.real);
    ++terms;
    if (summation != Summation::Unbiased)
      addends.push_back(float(term.real));
    return;
  }
  AluKind step = kind == ReduceKind::Sum ? AluKind::Add : AluKind::Mul;
  if (kind == ReduceKind::Max || kind == ReduceKind::Min)
    step = kind == ReduceKind::Max ? AluKind::Max : AluKind::Min;
  DType accumulator = isFloat(dtype) ? workingType(dtype) : dtype;
  total = applyAlu(step, {total, term}, accumulator, accumulator);
}

Exact ExactReduction::finish() const {
  if (!isFloat(dtype) || kind == ReduceKind::Max || kind == ReduceKind::Min)
    return total;
  Exact result = total;
  if (kind == ReduceKind::Sum && std::isfinite(total.real)) {
    if (magnitude > (dtype == DType::F64 ? std::numeric_limits<double>::max()
                                         : std::numeric_limits<float>::max()))
      return unknown;
    // Roundings add up like a random walk, on top of any drift. The worst-case
    // bound, with the number of terms in place of its square root, would hide
    // one dropped term in a few thousand. The tiny constant admits a zero of
    // either sign, which depends on the order of the terms.
    double walk = std::sqrt(terms) * unitOf(workingType(dtype)) * magnitude;
    result.error +=
        walk + std::max(walk, estimateDrift(addends, summation)) + 0x1p-1000;
  }
  return rounded(result, dtype);
}
