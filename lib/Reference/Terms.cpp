#include "Terms.h"

#include "RewriteBench/Support/Error.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

/// A float is its bits.
z3::sort TermBuilder::sortOf(Type type) {
  if (type.isIndex())
    return context.int_sort();
  return type.isInteger(1) ? context.bool_sort()
                           : context.bv_sort(type.getIntOrFloatBitWidth());
}

z3::expr TermBuilder::number(Type type, const APInt &bits) {
  if (type.isIndex())
    return context.int_val(bits.getSExtValue());
  return type.isInteger(1) ? context.bool_val(!bits.isZero())
                           : context.bv_val(bits.getZExtValue(),
                                            type.getIntOrFloatBitWidth());
}

z3::expr TermBuilder::variable(Value value) {
  z3::expr term = context.constant(context.int_symbol(int(unknowns.size())),
                                   sortOf(value.getType()));
  unknowns.push_back(value);
  if (auto range = value.getDefiningOp<RangeOp>())
    assumptions.push_back(0 <= term &&
                          term < context.int_val(range.getExtent()));
  else
    isExact &= isa<BlockArgument>(value);
  return term;
}

z3::expr TermBuilder::load(Value buffer, ValueRange operands) {
  Type element = getElementTypeOrSelf(buffer);
  std::string name = formatStr(
      "buffer{0}", buffers.try_emplace(buffer, buffers.size()).first->second);
  z3::expr contents = context.function(name.c_str(), context.int_sort(),
                                       sortOf(element))(termOf(operands[0]));
  return operands.size() == 1 ? contents
                              : z3::ite(termOf(operands[1]), contents,
                                        number(element, APInt(64, 0)));
}

z3::expr TermBuilder::uninterpreted(Operation *op, ValueRange operands) {
  isExact = false;
  z3::sort_vector domain(context);
  z3::expr_vector arguments(context);
  for (Value operand : operands) {
    domain.push_back(termOf(operand).get_sort());
    arguments.push_back(termOf(operand));
  }
  Type type = op->getResult(0).getType();
  std::string name = formatStr("{0} {1} {2}", op->getName().getStringRef(),
                               operands[0].getType(), type);
  return context.function(name.c_str(), domain, sortOf(type))(arguments);
}

/// A bit-vector of `type`, in more bits, where it can be read as signed.
static z3::expr widen(const z3::expr &term, Type type, unsigned by) {
  return type.isUnsignedInteger() ? z3::zext(term, by) : z3::sext(term, by);
}

z3::expr TermBuilder::convert(Value input, Type to) {
  Type from = input.getType();
  const z3::expr &x = termOf(input);
  if (from == to)
    return x;
  if (to.isInteger(1))
    return x != 0;
  if (from.isInteger(1))
    return z3::ite(x, number(to, APInt(64, 1)), number(to, APInt(64, 0)));
  if (from.isIndex())
    return z3::int2bv(to.getIntOrFloatBitWidth(), x);
  if (!to.isIndex())
    return widen(x, from, 64).extract(to.getIntOrFloatBitWidth() - 1, 0);
  // Every index fits 64 bits.
  if (from.isInteger(64) && x.is_app() && x.decl().decl_kind() == Z3_OP_INT2BV)
    return x.arg(0);
  return z3::bv2int(x, /*is_signed=*/!from.isUnsignedInteger());
}

static z3::expr floorDivide(const z3::expr &x, const z3::expr &y) {
  // Z3 leaves a remainder of integers positive, and one of bit-vectors with the
  // sign of x.
  if (x.is_int())
    return z3::ite(y == 0, y, z3::ite(y > 0, x / y, -x / -y));
  z3::expr isRoundedUp = z3::srem(x, y) != 0 && (x < 0) != (y < 0);
  return z3::ite(y == 0, y, z3::ite(isRoundedUp, x / y - 1, x / y));
}

static z3::expr applyToIntegers(AluKind kind, const z3::expr &x,
                                const z3::expr &y, Type type) {
  auto asSigned = [&](const z3::expr &term) {
    return type.isUnsignedInteger() ? widen(term, type, 1) : term;
  };
  auto quotient = [&] {
    z3::expr wide = floorDivide(asSigned(x), asSigned(y));
    return type.isUnsignedInteger()
               ? wide.extract(type.getIntOrFloatBitWidth() - 1, 0)
               : wide;
  };
  switch (kind) {
  case AluKind::Neg:
    return -x;
  case AluKind::Add:
    return x + y;
  case AluKind::Sub:
    return x - y;
  case AluKind::Mul:
    return x * y;
  case AluKind::Div:
    return quotient();
  case AluKind::Mod:
    return x - quotient() * y;
  case AluKind::Max:
    return z3::ite(asSigned(x) < asSigned(y), y, x);
  case AluKind::Min:
    return z3::ite(asSigned(x) < asSigned(y), x, y);
  case AluKind::And:
    return x.is_bool() ? x && y : x & y;
  case AluKind::Or:
    return x.is_bool() ? x || y : x | y;
  case AluKind::Xor:
    return x.is_bool() ? x != y : x ^ y;
  case AluKind::Lt:
    return asSigned(x) < asSigned(y);
  case AluKind::Le:
    return asSigned(x) <= asSigned(y);
  case AluKind::Eq:
    return x == y;
  case AluKind::Ne:
    return x != y;
  default:
    llvm_unreachable("not an op on integers");
  }
}

z3::expr TermBuilder::apply(Operation *op, ValueRange operands) {
  Type type = op->getResult(0).getType();
  if (auto constant = dyn_cast<ConstOp>(op)) {
    auto real = dyn_cast<FloatAttr>(constant.getValue());
    return number(type,
                  real ? real.getValue().bitcastToAPInt()
                       : cast<IntegerAttr>(constant.getValue()).getValue());
  }
  if (isa<LoadAtOp>(op))
    return load(operands.front(), operands.drop_front());
  if (isa<WhereOp>(op))
    return z3::ite(termOf(operands[0]), termOf(operands[1]),
                   termOf(operands[2]));
  if (isa<FloatType>(type) || isa<FloatType>(operands.front().getType()))
    return uninterpreted(op, operands);
  if (isa<CastOp>(op))
    return convert(operands.front(), type);
  return applyToIntegers(cast<AluOp>(op).getAluKind(), termOf(operands.front()),
                         termOf(operands.back()), operands.front().getType());
}

z3::expr TermBuilder::build(Value value) {
  // Further back, a value is taken to be anything.
  constexpr size_t maxValues = 2000;
  SmallVector<Value> stack{value};
  while (!stack.empty()) {
    Value top = stack.back();
    Operation *op = top.getDefiningOp();
    size_t depth = stack.size();
    if (terms.contains(top)) {
      stack.pop_back();
    } else if (!isa_and_present<ConstOp, LoadAtOp, AluOp>(op) ||
               (depth + terms.size() > maxValues && !isa<ConstOp>(op))) {
      terms.try_emplace(top, variable(top));
    } else {
      for (Value operand : llvm::reverse(op->getOperands()))
        if (!isa<MemRefType>(operand.getType()) && !terms.contains(operand))
          stack.push_back(operand);
      if (stack.size() > depth)
        continue;
      terms.try_emplace(top, apply(op, op->getOperands()));
      if (isa<LoadAtOp>(op))
        unknowns.push_back(top);
    }
  }
  return termOf(value);
}

z3::expr TermBuilder::build(Operation *op, ValueRange operands) {
  for (Value operand : operands)
    if (!isa<MemRefType>(operand.getType()))
      build(operand);
  return apply(op, operands);
}
