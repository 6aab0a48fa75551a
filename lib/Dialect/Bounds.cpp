#include "RewriteBench/Dialect/Bounds.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"

using namespace mlir;
using namespace mlir::uop;
using llvm::divideFloorSigned;

std::optional<int64_t> Bounds::commonQuotient(int64_t divisor) const {
  int64_t quotient = divideFloorSigned(min, divisor);
  if (quotient != divideFloorSigned(max, divisor))
    return std::nullopt;
  return quotient;
}

Bounds Bounds::operator+(Bounds other) const {
  Bounds sum;
  if (llvm::AddOverflow(min, other.min, sum.min) ||
      llvm::AddOverflow(max, other.max, sum.max))
    return {};
  return sum;
}

Bounds Bounds::operator*(Bounds other) const {
  int64_t a = 0, b = 0, c = 0, d = 0;
  if (llvm::MulOverflow(min, other.min, a) ||
      llvm::MulOverflow(min, other.max, b) ||
      llvm::MulOverflow(max, other.min, c) ||
      llvm::MulOverflow(max, other.max, d))
    return {};
  return {std::min({a, b, c, d}), std::max({a, b, c, d})};
}

Bounds Bounds::intersect(Bounds other) const {
  return {std::max(min, other.min), std::min(max, other.max)};
}

static Bounds divide(Bounds x, Bounds y) {
  if (y.min <= 0)
    return {};
  return {std::min(divideFloorSigned(x.min, y.min),
                   divideFloorSigned(x.min, y.max)),
          std::max(divideFloorSigned(x.max, y.min),
                   divideFloorSigned(x.max, y.max))};
}

static Bounds modulo(Bounds x, Bounds y) {
  if (y.min <= 0)
    return {};
  if (y.isConstant() && x.commonQuotient(y.min))
    return {llvm::mod(x.min, y.min), llvm::mod(x.max, y.min)};
  return {0, y.max - 1};
}

static Bounds boundsOfCastFrom(Type type) {
  if (!type.isInteger())
    return {};
  auto [least, greatest] = bench::limitsOf(bench::dtypeOf(type));
  return {least, greatest};
}

/// A template, since the rules spend much of their time here.
template <typename Lookup>
static Bounds compute(Value value, Lookup lookup) {
  Operation *source = value.getDefiningOp();
  if (auto range = dyn_cast_if_present<RangeOp>(source))
    return {0, int64_t(range.getExtent()) - 1};
  if (isa_and_present<ConstOp>(source))
    if (std::optional<int64_t> constant = getIntegerConstant(value))
      return Bounds::exactly(*constant);
  // Most indices are these, and need no interface to be looked up.
  if (isa_and_present<AddOp, MulOp>(source)) {
    Bounds x = lookup(source->getOperand(0)), y = lookup(source->getOperand(1));
    return isa<AddOp>(source) ? x + y : x * y;
  }
  auto op = dyn_cast_if_present<AluOp>(source);
  if (!op)
    return {};

  // The last two operands: both of a binary op, and the arms of a `where`.
  OperandRange operands = op->getOperands().take_back(2);
  Bounds x = lookup(operands.front()), y = lookup(operands.back());
  switch (op.getAluKind()) {
  case AluKind::Neg:
    return x * Bounds::exactly(-1);
  case AluKind::Sub:
    return x + y * Bounds::exactly(-1);
  case AluKind::Div:
    return divide(x, y);
  case AluKind::Mod:
    return modulo(x, y);
  case AluKind::Max:
    return {std::max(x.min, y.min), std::max(x.max, y.max)};
  case AluKind::Min:
    return {std::min(x.min, y.min), std::min(x.max, y.max)};
  case AluKind::Where:
    return {std::min(x.min, y.min), std::max(x.max, y.max)};
  case AluKind::Cast:
    return boundsOfCastFrom(operands.front().getType());
  default:
    return {};
  }
}

Bounds uop::boundsFromOperands(Value value,
                               function_ref<Bounds(Value)> boundsOf) {
  return compute(value, boundsOf);
}

void BoundsAnalysis::assume(Value value, Bounds bounds) {
  assert(known.empty() && "earlier answers would ignore the assumption");
  Bounds &entry = assumed[value];
  entry = entry.intersect(bounds);
}

Bounds BoundsAnalysis::get(Value value) {
  assert(value.getType().isIndex() && "only indices have bounds");
  if (auto found = known.find(value); found != known.end())
    return found->second;
  constexpr size_t maxNear = 256;
  SmallVector<Value, 16> stack{value};
  Bounds result;
  while (!stack.empty()) {
    Value top = stack.back();
    size_t depth = stack.size();
    bool isDistant = distant && depth + known.size() > maxNear;
    // An operand that is not known yet goes on the stack, and `top` is tried
    // again after it.
    auto lookup = [&](Value operand) {
      if (auto found = known.find(operand); found != known.end())
        return found->second;
      if (isa<IndexType>(operand.getType()))
        stack.push_back(operand);
      return Bounds();
    };
    Bounds bounds = isDistant ? distant->get(top) : compute(top, lookup);
    if (stack.size() > depth)
      continue;
    stack.pop_back();
    Bounds narrowed = bounds.intersect(assumed.lookup(top));
    // Ignore an assumption that contradicts the computed bounds.
    known[top] = result = narrowed.min <= narrowed.max ? narrowed : bounds;
  }
  return result;
}
