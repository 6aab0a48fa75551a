#include "Natives.h"

#include "LinearForm.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/Error.h"
#include "mlir/Dialect/PDL/IR/PDLOps.h"

using namespace mlir;
using namespace mlir::uop;

static Bounds knownBounds(Value x) {
  if (std::optional<int64_t> constant = getIntegerConstant(x))
    return Bounds::exactly(*constant);
  return x.getType().isIndex() ? boundsOf(x) : Bounds();
}

/// NaN for an attribute that is not a number.
static double numberOf(Attribute attr) {
  if (auto real = dyn_cast_if_present<FloatAttr>(attr))
    return real.getValueAsDouble();
  auto integer = dyn_cast_if_present<IntegerAttr>(attr);
  if (!integer)
    return NAN;
  return integer.getValue().roundToDouble(
      /*isSigned=*/!integer.getType().isInteger(1) &&
      !integer.getType().isUnsignedInteger());
}

static bool isFloat(Value x) { return isa<FloatType>(getElementTypeOrSelf(x)); }

namespace {
struct Constraint {
  StringLiteral name;
  /// A `v` for each value, and an `a` for each attribute.
  StringLiteral arguments;
  bool (*holds)(Value x, PDLValue other);
};
} // namespace

static constexpr std::array constraints{
    Constraint{"IsConstant", "va",
               [](Value x, PDLValue value) {
                 double actual = numberOf(getUniformConstant(x)),
                        wanted = numberOf(value.cast<Attribute>());
                 return actual == wanted &&
                        std::signbit(actual) == std::signbit(wanted);
               }},
    Constraint{
        "IsAnyConstant", "v",
        [](Value x, PDLValue) { return getUniformConstant(x) != nullptr; }},
    Constraint{"IsIndex", "v",
               [](Value x, PDLValue) { return x.getType().isIndex(); }},
    Constraint{"IsFloat", "v", [](Value x, PDLValue) { return isFloat(x); }},
    Constraint{"AtLeast", "va",
               [](Value x, PDLValue low) {
                 return double(knownBounds(x).min) >=
                        numberOf(low.cast<Attribute>());
               }},
    Constraint{"AtMost", "va",
               [](Value x, PDLValue high) {
                 return double(knownBounds(x).max) <=
                        numberOf(high.cast<Attribute>());
               }},
    Constraint{"Below", "vv",
               [](Value x, PDLValue y) {
                 return knownBounds(x).max < knownBounds(y.cast<Value>()).min;
               }},
    Constraint{"IsMultipleOf", "vv",
               [](Value x, PDLValue n) {
                 std::optional<int64_t> divisor =
                     getIntegerConstant(n.cast<Value>());
                 std::optional<LinearForm> form = LinearForm::of(x);
                 if (!form || divisor <= 0)
                   return false;
                 LinearForm remainder = form->splitMultiples(*divisor).second;
                 return remainder.terms.empty() && remainder.constant == 0;
               }},
};

static constexpr StringLiteral constantName = "Constant";

static Value createConstant(PatternRewriter &rewriter, Value like,
                            Attribute value) {
  double number = numberOf(value);
  if (isFloat(like))
    return createUniform(rewriter, like.getLoc(), like.getType(),
                         FloatAttr::get(getElementTypeOrSelf(like), number));
  return createUniform(rewriter, like.getLoc(), like.getType(),
                       std::llround(number));
}

void uop::registerNatives(PDLPatternModule &module) {
  for (const Constraint &constraint : constraints) {
    PDLConstraintFunction check = [&constraint](PatternRewriter &rewriter,
                                                PDLResultList &,
                                                ArrayRef<PDLValue> arguments) {
      auto x = arguments.front().cast<Value>();
      if (constraint.holds(x, arguments.back()))
        return success();
      return rewriter.notifyMatchFailure(x.getLoc(),
                                         constraint.name + " does not hold");
    };
    module.registerConstraintFunction(constraint.name, std::move(check));
  }
  module.registerRewriteFunction(constantName, createConstant);
}

static LogicalResult verifyCall(Operation *call, StringRef name,
                                StringRef arguments, size_t results) {
  std::string given;
  for (Type type : call->getOperandTypes()) {
    if (isa<pdl::ValueType>(type))
      given += 'v';
    else
      given += isa<pdl::AttributeType>(type) ? 'a' : '?';
  }
  if (given == arguments && call->getNumResults() == results &&
      llvm::all_of(call->getResultTypes(), llvm::IsaPred<pdl::ValueType>))
    return success();
  return call->emitError("'")
         << name << "' is not called as uop.pdll declares it";
}

static LogicalResult verifyOp(Operation *op) {
  if (auto call = dyn_cast<pdl::ApplyNativeConstraintOp>(op)) {
    std::vector<std::string> names;
    for (const Constraint &constraint : constraints) {
      if (constraint.name == call.getName())
        return verifyCall(op, constraint.name, constraint.arguments, 0);
      names.push_back(constraint.name.str());
    }
    return op->emitError("there is no native constraint '")
           << call.getName() << "'"
           << bench::suggestNearest(call.getName(), names);
  }
  auto name = op->getAttrOfType<StringAttr>("name");
  if (!name || !isa<pdl::ApplyNativeRewriteOp, pdl::RewriteOp>(op))
    return success();
  if (name != constantName)
    return op->emitError("there is no native rewrite '")
           << name.getValue() << "'";
  return verifyCall(op, constantName, "va", 1);
}

LogicalResult uop::verifyNativeCalls(ModuleOp module) {
  return failure(
      module.walk([](Operation *op) { return WalkResult(verifyOp(op)); })
          .wasInterrupted());
}
