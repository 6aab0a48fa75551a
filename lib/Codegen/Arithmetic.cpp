#include "Arithmetic.h"

#include "RewriteBench/Dialect/Text.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::arith;
using bench::KernelBuilder;
using uop::AluKind;

static bool holdsFloat(Value value) {
  return isa<FloatType>(getElementTypeOrSelf(value));
}

/// Applies the conversion `Op` to each lane.
template <typename Op>
static Value convert(KernelBuilder &b, Value value, Type element) {
  return Op::create(b, KernelBuilder::shapedLike(element, value), value);
}

template <typename Op, typename... Leading>
static Value withConstant(KernelBuilder &b, Value lhs, int64_t rhs,
                          Leading... leading) {
  return b.binary<Op>(lhs, b.constant(lhs.getType(), rhs), leading...);
}

Type bench::registerType(KernelBuilder &b, Type element) {
  if (element.isIndex())
    return b.indexType;
  if (isa<FloatType>(element))
    return element.isF64() ? element : b.getF32Type();
  if (element.isInteger(1))
    return element;
  return b.getIntegerType(
      llvm::isInt<32>(limitsOf(dtypeOf(element)).second) ? 32 : 64);
}

Type bench::storageType(Type element) {
  if (element.isF32() || element.isF64())
    return element;
  return IntegerType::get(element.getContext(),
                          8 * byteWidth(dtypeOf(element)));
}

Value bench::fromStorage(KernelBuilder &b, Value stored, Type element) {
  if (element.isInteger(1))
    return withConstant<CmpIOp>(b, stored, 0, CmpIPredicate::ne);
  if (element.isF16())
    return convert<ExtFOp>(b, convert<BitcastOp>(b, stored, element),
                           b.getF32Type());
  Type wide = registerType(b, element);
  if (wide == element)
    return stored;
  if (element.isInteger())
    return element.isUnsignedInteger() ? convert<ExtUIOp>(b, stored, wide)
                                       : convert<ExtSIOp>(b, stored, wide);
  Value bits =
      withConstant<ShLIOp>(b, convert<ExtUIOp>(b, stored, b.getI32Type()), 16);
  return convert<BitcastOp>(b, bits, b.getF32Type());
}

/// Rounds to nearest even by hand: x86's own conversion flushes subnormals.
static Value toBFloat16Bits(KernelBuilder &b, Value value) {
  Value bits = convert<BitcastOp>(b, value, b.getI32Type());
  Value odd = withConstant<AndIOp>(b, withConstant<ShRUIOp>(b, bits, 16), 1);
  Value rounded = withConstant<ShRUIOp>(
      b, b.add(withConstant<AddIOp>(b, bits, 0x7FFF), odd), 16);
  // A NaN that fits keeps its payload. Rounding any other could make it finite.
  Value isWideNaN = b.binary<AndIOp>(
      b.binary<CmpFOp>(value, value, CmpFPredicate::UNO),
      withConstant<CmpIOp>(b, withConstant<AndIOp>(b, bits, 0xFFFF), 0,
                           CmpIPredicate::ne));
  return convert<TruncIOp>(
      b, b.select(isWideNaN, b.constant(b.getI32Type(), 0x7FC0), rounded),
      b.getI16Type());
}

Value bench::toStorage(KernelBuilder &b, Value value, Type element) {
  if (element.isInteger(1))
    return convert<ExtUIOp>(b, value, b.getI8Type());
  if (element.isF16())
    return convert<BitcastOp>(b, convert<TruncFOp>(b, value, element),
                              b.getI16Type());
  if (element.isBF16())
    return toBFloat16Bits(b, value);
  return registerType(b, element) == element
             ? value
             : convert<TruncIOp>(b, value, storageType(element));
}

Value bench::roundTo(KernelBuilder &b, Value value, Type element) {
  if (element.isIndex() || registerType(b, element) == element)
    return value;
  return fromStorage(b, toStorage(b, value, element), element);
}

Value bench::emitConstant(KernelBuilder &b, TypedAttr scalar) {
  Type type = registerType(b, scalar.getType());
  if (type == scalar.getType())
    return b.constant(type, scalar);
  if (auto real = dyn_cast<FloatAttr>(scalar))
    return b.constant(type,
                      b.getF32FloatAttr(real.getValue().convertToFloat()));
  return b.constant(
      type, wrapTo(dtypeOf(scalar.getType()),
                   cast<IntegerAttr>(scalar).getValue().getZExtValue()));
}

static Value saturateToInteger(KernelBuilder &b, Value value, Type element) {
  Type to = registerType(b, element), from = getElementTypeOrSelf(value);
  auto [least, greatest] = bench::limitsOf(
      bench::dtypeOf(to == element || element.isIndex() ? to : element));
  // Both are powers of two, or zero, and so exact.
  Value limit = b.constant(from, b.getFloatAttr(from, double(greatest) + 1));
  Value lowest = b.constant(from, least);
  // Out of range the conversion is poison, which the selects never pick.
  Value result = convert<FPToSIOp>(b, value, to);
  auto unless = [&](CmpFPredicate predicate, Value bound, int64_t instead) {
    result = b.select(b.binary<CmpFOp>(value, bound, predicate),
                      b.constant(to, instead), result);
  };
  unless(CmpFPredicate::OGE, limit, greatest);
  unless(CmpFPredicate::OLE, lowest, least);
  unless(CmpFPredicate::UNO, value, 0);
  return result;
}

static Value emitCast(KernelBuilder &b, Value value, Type element) {
  Type from = getElementTypeOrSelf(value), to = registerType(b, element);
  if (from == to)
    return value;
  if (to.isInteger(1))
    return holdsFloat(value)
               ? withConstant<CmpFOp>(b, value, 0, CmpFPredicate::UNE)
               : withConstant<CmpIOp>(b, value, 0, CmpIPredicate::ne);
  if (from.isInteger(1))
    return b.select(value, b.constant(to, 1), b.constant(to, 0));
  if (holdsFloat(value) && isa<FloatType>(to))
    return to.isF64() ? convert<ExtFOp>(b, value, to)
                      : convert<TruncFOp>(b, value, to);
  if (holdsFloat(value))
    return saturateToInteger(b, value, element);
  if (isa<FloatType>(to))
    return convert<SIToFPOp>(b, value, to);
  return from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth()
             ? convert<ExtSIOp>(b, value, to)
             : convert<TruncIOp>(b, value, to);
}

/// Rounds down. The two divisors that can trap, 0 and -1, multiply instead.
static Value emitFloorDivision(KernelBuilder &b, Value x, Value y) {
  Value traps = withConstant<CmpIOp>(b, withConstant<AddIOp>(b, y, 1), 1,
                                     CmpIPredicate::ule);
  Value divisor = b.select(traps, b.constant(y.getType(), 1), y);
  Value quotient = b.binary<DivSIOp>(x, divisor);
  Value remainder = b.binary<RemSIOp>(x, divisor);
  Value roundedUp = b.binary<AndIOp>(
      withConstant<CmpIOp>(b, remainder, 0, CmpIPredicate::ne),
      withConstant<CmpIOp>(b, b.binary<XOrIOp>(remainder, divisor), 0,
                           CmpIPredicate::slt));
  quotient =
      b.select(roundedUp, withConstant<SubIOp>(b, quotient, 1), quotient);
  return b.select(traps, b.binary<MulIOp>(x, y), quotient);
}

static Value emitFloatOp(KernelBuilder &b, AluKind kind, Value x, Value y) {
  switch (kind) {
  case AluKind::Neg:
    return NegFOp::create(b, x);
  case AluKind::Exp:
    return math::ExpOp::create(b, x);
  case AluKind::Log:
    return math::LogOp::create(b, x);
  case AluKind::Sqrt:
    return math::SqrtOp::create(b, x);
  case AluKind::Erf:
    return math::ErfOp::create(b, x);
  case AluKind::Tanh:
    return math::TanhOp::create(b, x);
  case AluKind::Sin:
    return math::SinOp::create(b, x);
  case AluKind::Cos:
    return math::CosOp::create(b, x);
  case AluKind::Floor:
    return math::FloorOp::create(b, x);
  case AluKind::Tf32: {
    Value bits = withConstant<AddIOp>(
        b, convert<BitcastOp>(b, x, b.getI32Type()), 0x1000);
    Value rounded = convert<BitcastOp>(
        b, withConstant<AndIOp>(b, bits, ~0x1FFF), b.getF32Type());
    return b.select(b.binary<CmpFOp>(x, x, CmpFPredicate::UNO),
                    b.constant(b.getF32Type(), b.getF32FloatAttr(NAN)),
                    rounded);
  }
  case AluKind::Rem:
    return b.binary<RemFOp>(x, y);
  case AluKind::Pow:
    return b.binary<math::PowFOp>(x, y);
  case AluKind::Add:
    return b.binary<AddFOp>(x, y);
  case AluKind::Sub:
    return b.binary<SubFOp>(x, y);
  case AluKind::Mul:
    return b.binary<MulFOp>(x, y);
  case AluKind::Div:
    return b.binary<DivFOp>(x, y);
  case AluKind::Max:
    return b.binary<MaximumFOp>(x, y);
  case AluKind::Min:
    return b.binary<MinimumFOp>(x, y);
  case AluKind::Lt:
    return b.binary<CmpFOp>(x, y, CmpFPredicate::OLT);
  case AluKind::Le:
    return b.binary<CmpFOp>(x, y, CmpFPredicate::OLE);
  case AluKind::Eq:
    return b.binary<CmpFOp>(x, y, CmpFPredicate::OEQ);
  case AluKind::Ne:
    return b.binary<CmpFOp>(x, y, CmpFPredicate::UNE);
  default:
    llvm_unreachable("not an op on floats");
  }
}

static Value emitIntegerOp(KernelBuilder &b, AluKind kind, Value x, Value y) {
  switch (kind) {
  case AluKind::Neg:
    return withConstant<MulIOp>(b, x, -1);
  case AluKind::Add:
    return b.binary<AddIOp>(x, y);
  case AluKind::Sub:
    return b.binary<SubIOp>(x, y);
  case AluKind::Mul:
    return b.binary<MulIOp>(x, y);
  case AluKind::Div:
    return emitFloorDivision(b, x, y);
  case AluKind::Mod:
    return b.binary<SubIOp>(x, b.binary<MulIOp>(emitFloorDivision(b, x, y), y));
  case AluKind::Max:
    return b.binary<MaxSIOp>(x, y);
  case AluKind::Min:
    return b.binary<MinSIOp>(x, y);
  case AluKind::And:
    return b.binary<AndIOp>(x, y);
  case AluKind::Or:
    return b.binary<OrIOp>(x, y);
  case AluKind::Xor:
    return b.binary<XOrIOp>(x, y);
  case AluKind::Lt:
    return b.binary<CmpIOp>(x, y, CmpIPredicate::slt);
  case AluKind::Le:
    return b.binary<CmpIOp>(x, y, CmpIPredicate::sle);
  case AluKind::Eq:
    return b.binary<CmpIOp>(x, y, CmpIPredicate::eq);
  case AluKind::Ne:
    return b.binary<CmpIOp>(x, y, CmpIPredicate::ne);
  default:
    llvm_unreachable("not an op on integers");
  }
}

static Value emitOp(KernelBuilder &b, AluKind kind, Value x, Value y) {
  return holdsFloat(x) ? emitFloatOp(b, kind, x, y)
                       : emitIntegerOp(b, kind, x, y);
}

Value bench::emitAlu(KernelBuilder &b, uop::AluOp op, ValueRange operands,
                     bool isUnsigned) {
  AluKind kind = op.getAluKind();
  Type type = op->getResult(0).getType();
  Value x = operands.front(), y = operands.back();
  if (kind == AluKind::Where)
    return b.select(x, operands[1], y);
  if (kind == AluKind::Cast)
    return roundTo(b, emitCast(b, x, type), type);
  if (isUnsigned && kind == AluKind::Div)
    return b.binary<DivUIOp>(x, y);
  if (isUnsigned && kind == AluKind::Mod)
    return b.binary<RemUIOp>(x, y);
  return roundTo(b, emitOp(b, kind, x, y), type);
}

Value bench::emitCombine(KernelBuilder &b, uop::ReduceKind kind,
                         Value accumulator, Value term) {
  constexpr std::array steps{AluKind::Add, AluKind::Mul, AluKind::Max,
                             AluKind::Min};
  return emitOp(b, steps[size_t(kind)], accumulator, term);
}
