#include "IntegerOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::bench;
using z3::expr;

unsigned bench::integerWidthOf(Type type) {
  if (type.isIndex())
    return IndexType::kInternalStorageBitWidth;
  return type.isSignlessInteger() ? type.getIntOrFloatBitWidth() : 0;
}

static unsigned bitCount(const expr &x) { return x.get_sort().bv_size(); }

static expr resizeBits(const expr &x, unsigned width, bool isSigned) {
  if (width <= bitCount(x))
    return x.extract(width - 1, 0);
  return isSigned ? sext(x, width - bitCount(x)) : zext(x, width - bitCount(x));
}

static expr asBit(const expr &truth) {
  return ite(truth, truth.ctx().bv_val(1, 1), truth.ctx().bv_val(0, 1));
}

/// `name` is a predicate as both dialects spell it.
static expr compareBits(StringRef name, const expr &x, const expr &y) {
  if (name == "eq" || name == "ne")
    return name == "eq" ? x == y : x != y;
  auto isLess = [&](const expr &a, const expr &b) {
    return name.front() == 's' ? slt(a, b) : ult(a, b);
  };
  if (name.ends_with("t"))
    return name[1] == 'l' ? isLess(x, y) : isLess(y, x);
  return name[1] == 'l' ? !isLess(y, x) : !isLess(x, y);
}

namespace {
/// One op on one lane. Unary ops have `x` for `y` too.
class LaneRun {
public:
  LaneRun(Operation *op, const Lane &lhs, const Lane &rhs)
      : op(op), lhs(lhs), rhs(rhs), x(lhs.bits), y(rhs.bits),
        isPoison(lhs.isPoison || rhs.isPoison),
        isUndefined(x.ctx().bool_val(false)) {}

  std::optional<LaneOutcome> run();

private:
  enum class Rounding { TowardZero, Up, Down };
  using Bits = std::vector<expr>;

  Bits compute();
  /// `losesValue` says whether the result is wrong as a signed number, or as an
  /// unsigned one.
  void keepOverflowFlags(function_ref<expr(bool isSigned)> losesValue);
  void keepExactFlag(const expr &isExact);
  void requireDivisible(bool isSigned);

  template <typename Function>
  Bits wrap(Function function);
  Bits multiplyWide(bool isSigned);
  Bits divide(bool isSigned, Rounding rounding);
  Bits takeRemainder(bool isSigned);
  Bits shiftLeft();
  Bits shiftRight(bool isSigned);
  Bits convert(bool isSigned);

  Operation *op;
  const Lane &lhs, &rhs;
  expr x, y, isPoison, isUndefined;
};
} // namespace

void LaneRun::keepOverflowFlags(function_ref<expr(bool)> losesValue) {
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (flags && flags.hasNoSignedWrap())
    isPoison = isPoison || losesValue(true);
  if (flags && flags.hasNoUnsignedWrap())
    isPoison = isPoison || losesValue(false);
}

void LaneRun::keepExactFlag(const expr &isExact) {
  if (op->getInherentAttr("isExact").value_or(Attribute()))
    isPoison = isPoison || !isExact;
}

// Poison may be any value, so also the one that traps.
void LaneRun::requireDivisible(bool isSigned) {
  isUndefined = rhs.isPoison || y == 0;
  if (!isSigned)
    return;
  expr least = shl(x.ctx().bv_val(1, bitCount(x)), int(bitCount(x) - 1));
  isUndefined = isUndefined || (~y == 0 && (lhs.isPoison || x == least));
}

template <typename Function>
LaneRun::Bits LaneRun::wrap(Function function) {
  expr result = function(x, y);
  keepOverflowFlags([&](bool isSigned) {
    auto widen = [&](const expr &value) {
      return resizeBits(value, 2 * bitCount(x), isSigned);
    };
    return function(widen(x), widen(y)) != widen(result);
  });
  return {result};
}

LaneRun::Bits LaneRun::multiplyWide(bool isSigned) {
  unsigned width = bitCount(x);
  expr product =
      resizeBits(x, 2 * width, isSigned) * resizeBits(y, 2 * width, isSigned);
  return {x * y, product.extract(2 * width - 1, width)};
}

LaneRun::Bits LaneRun::divide(bool isSigned, Rounding rounding) {
  expr quotient = isSigned ? x / y : udiv(x, y),
       isExact = takeRemainder(isSigned).front() == 0,
       isNegative = isSigned ? slt(x ^ y, 0) : x.ctx().bool_val(false);
  keepExactFlag(isExact);
  if (rounding == Rounding::Up)
    return {ite(isExact || isNegative, quotient, quotient + 1)};
  if (rounding == Rounding::Down)
    return {ite(isExact || !isNegative, quotient, quotient - 1)};
  return {quotient};
}

LaneRun::Bits LaneRun::takeRemainder(bool isSigned) {
  requireDivisible(isSigned);
  return {isSigned ? srem(x, y) : urem(x, y)};
}

LaneRun::Bits LaneRun::shiftLeft() {
  expr result = shl(x, y);
  isPoison = isPoison || uge(y, int(bitCount(x)));
  keepOverflowFlags([&](bool isSigned) {
    return (isSigned ? ashr(result, y) : lshr(result, y)) != x;
  });
  return {result};
}

LaneRun::Bits LaneRun::shiftRight(bool isSigned) {
  expr result = isSigned ? ashr(x, y) : lshr(x, y);
  isPoison = isPoison || uge(y, int(bitCount(x)));
  keepExactFlag(shl(result, y) == x);
  return {result};
}

LaneRun::Bits LaneRun::convert(bool isSigned) {
  expr result = resizeBits(
      x, integerWidthOf(getElementTypeOrSelf(op->getResult(0))), isSigned);
  keepOverflowFlags([&](bool asSigned) {
    return resizeBits(result, bitCount(x), asSigned) != x;
  });
  return {result};
}

LaneRun::Bits LaneRun::compute() {
  using namespace mlir::arith;
  namespace ix = mlir::index;
  using enum Rounding;
  auto pick = [&](const expr &first) { return Bits{ite(first, x, y)}; };
  return TypeSwitch<Operation *, Bits>(op)
      .Case<AddIOp, ix::AddOp>([&](auto) { return wrap(std::plus<>()); })
      .Case<SubIOp, ix::SubOp>([&](auto) { return wrap(std::minus<>()); })
      .Case<MulIOp, ix::MulOp>([&](auto) { return wrap(std::multiplies<>()); })
      .Case([&](AddUIExtendedOp) { return Bits{x + y, asBit(ult(x + y, x))}; })
      .Case([&](MulSIExtendedOp) { return multiplyWide(true); })
      .Case([&](MulUIExtendedOp) { return multiplyWide(false); })
      .Case<DivSIOp, ix::DivSOp>([&](auto) { return divide(true, TowardZero); })
      .Case<DivUIOp, ix::DivUOp>(
          [&](auto) { return divide(false, TowardZero); })
      .Case<CeilDivSIOp, ix::CeilDivSOp>([&](auto) { return divide(true, Up); })
      .Case<CeilDivUIOp, ix::CeilDivUOp>(
          [&](auto) { return divide(false, Up); })
      .Case<FloorDivSIOp, ix::FloorDivSOp>(
          [&](auto) { return divide(true, Down); })
      .Case<RemSIOp, ix::RemSOp>([&](auto) { return takeRemainder(true); })
      .Case<RemUIOp, ix::RemUOp>([&](auto) { return takeRemainder(false); })
      .Case<AndIOp, ix::AndOp>([&](auto) { return Bits{x & y}; })
      .Case<OrIOp, ix::OrOp>([&](auto) { return Bits{x | y}; })
      .Case<XOrIOp, ix::XOrOp>([&](auto) { return Bits{x ^ y}; })
      .Case<ShLIOp, ix::ShlOp>([&](auto) { return shiftLeft(); })
      .Case<ShRSIOp, ix::ShrSOp>([&](auto) { return shiftRight(true); })
      .Case<ShRUIOp, ix::ShrUOp>([&](auto) { return shiftRight(false); })
      .Case<MinSIOp, ix::MinSOp>([&](auto) { return pick(slt(x, y)); })
      .Case<MinUIOp, ix::MinUOp>([&](auto) { return pick(ult(x, y)); })
      .Case<MaxSIOp, ix::MaxSOp>([&](auto) { return pick(slt(y, x)); })
      .Case<MaxUIOp, ix::MaxUOp>([&](auto) { return pick(ult(y, x)); })
      .Case<ExtSIOp, IndexCastOp, ix::CastSOp>(
          [&](auto) { return convert(true); })
      .Case<ExtUIOp, TruncIOp, BitcastOp, IndexCastUIOp, ix::CastUOp>(
          [&](auto) { return convert(false); })
      .Case([&](CmpIOp compare) {
        return Bits{
            asBit(compareBits(stringifyEnum(compare.getPredicate()), x, y))};
      })
      .Case([&](ix::CmpOp compare) {
        return Bits{asBit(compareBits(stringifyEnum(compare.getPred()), x, y))};
      })
      .Default([](Operation *) { return Bits(); });
}

std::optional<LaneOutcome> LaneRun::run() {
  Bits bits = compute();
  if (bits.empty())
    return std::nullopt;
  LaneOutcome outcome{{}, isUndefined};
  for (const expr &result : bits)
    outcome.results.push_back({result, isPoison});
  return outcome;
}

std::optional<LaneOutcome> bench::applyIntegerOp(Operation *op,
                                                 ArrayRef<Lane> operands) {
  if (operands.empty())
    return std::nullopt;
  return LaneRun(op, operands.front(), operands.back()).run();
}
