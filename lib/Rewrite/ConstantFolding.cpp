#include "ConstantFolding.h"

#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace mlir::uop;

static TypedAttr getBool(Type type, bool value) {
  return IntegerAttr::get(type, APInt(1, value));
}

static TypedAttr foldFloats(AluKind kind, const APFloat &x, const APFloat &y,
                            Type type) {
  auto real = [&](const APFloat &value) { return FloatAttr::get(type, value); };
  switch (kind) {
  case AluKind::Neg:
    return real(-x);
  case AluKind::Add:
    return real(x + y);
  case AluKind::Sub:
    return real(x - y);
  case AluKind::Mul:
    return real(x * y);
  case AluKind::Div:
    return real(x / y);
  case AluKind::Max:
    return real(llvm::maximum(x, y));
  case AluKind::Min:
    return real(llvm::minimum(x, y));
  case AluKind::Lt:
    return getBool(type, x < y);
  case AluKind::Le:
    return getBool(type, x <= y);
  case AluKind::Eq:
    return getBool(type, x == y);
  case AluKind::Ne:
    return getBool(type, x != y);
  default:
    return {};
  }
}

static unsigned widthOf(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

/// Signed arithmetic in 64 bits is right for every integer type.
static APInt widen(TypedAttr attr) {
  APInt bits = cast<IntegerAttr>(attr).getValue();
  return bits.getBitWidth() == 1 || attr.getType().isUnsignedInteger()
             ? bits.zext(64)
             : bits.sext(64);
}

static APInt floorDivide(const APInt &x, const APInt &y) {
  return y.isZero() ? y
                    : llvm::APIntOps::RoundingSDiv(x, y, APInt::Rounding::DOWN);
}

static TypedAttr foldIntegers(AluKind kind, const APInt &x, const APInt &y,
                              Type type) {
  auto integer = [&](const APInt &value) {
    return IntegerAttr::get(type, value.trunc(widthOf(type)));
  };
  switch (kind) {
  case AluKind::Neg:
    return integer(-x);
  case AluKind::Add:
    return integer(x + y);
  case AluKind::Sub:
    return integer(x - y);
  case AluKind::Mul:
    return integer(x * y);
  case AluKind::Div:
    return integer(floorDivide(x, y));
  case AluKind::Mod:
    return integer(x - floorDivide(x, y) * y);
  case AluKind::Max:
    return integer(llvm::APIntOps::smax(x, y));
  case AluKind::Min:
    return integer(llvm::APIntOps::smin(x, y));
  case AluKind::And:
    return integer(x & y);
  case AluKind::Or:
    return integer(x | y);
  case AluKind::Xor:
    return integer(x ^ y);
  case AluKind::Lt:
    return getBool(type, x.slt(y));
  case AluKind::Le:
    return getBool(type, x.sle(y));
  case AluKind::Eq:
    return getBool(type, x == y);
  case AluKind::Ne:
    return getBool(type, x != y);
  default:
    return {};
  }
}

static TypedAttr castFloat(APFloat value, Type type) {
  bool inexact = false;
  if (type.isInteger(1))
    return getBool(type, !value.isZero());
  if (auto real = dyn_cast<FloatType>(type)) {
    // Kernels reach the 16-bit floats by way of f32.
    if (real.getWidth() == 16)
      value.convert(APFloat::IEEEsingle(), APFloat::rmNearestTiesToEven,
                    &inexact);
    value.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                  &inexact);
    return FloatAttr::get(type, value);
  }
  // APFloat saturates, and gives 0 for NaN.
  APSInt result(widthOf(type), type.isUnsignedInteger());
  value.convertToInteger(result, APFloat::rmTowardZero, &inexact);
  return IntegerAttr::get(type, APInt(result));
}

static TypedAttr castInteger(const APInt &value, Type type) {
  if (type.isInteger(1))
    return getBool(type, !value.isZero());
  if (!isa<FloatType>(type))
    return IntegerAttr::get(type, value.trunc(widthOf(type)));
  APFloat real(type.isF64() ? APFloat::IEEEdouble() : APFloat::IEEEsingle());
  real.convertFromAPInt(value, /*IsSigned=*/true, APFloat::rmNearestTiesToEven);
  return castFloat(real, type);
}

TypedAttr uop::foldAlu(AluKind kind, ArrayRef<TypedAttr> operands,
                       Type resultType) {
  if (kind == AluKind::Where)
    return operands[cast<IntegerAttr>(operands[0]).getValue().isZero() ? 2 : 1];
  if (auto real = dyn_cast<FloatAttr>(operands.front())) {
    if (kind == AluKind::Cast)
      return castFloat(real.getValue(), resultType);
    return foldFloats(kind, real.getValue(),
                      cast<FloatAttr>(operands.back()).getValue(), resultType);
  }
  APInt x = widen(operands.front());
  if (kind == AluKind::Cast)
    return castInteger(x, resultType);
  return foldIntegers(kind, x, widen(operands.back()), resultType);
}
