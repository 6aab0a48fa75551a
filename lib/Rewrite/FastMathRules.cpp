//===- FastMathRules.cpp --------------------------------------------------===//
//
// The fast-math family, which is opt-in: each rule is wrong for NaN, infinity
// or the sign of zero, or rounds differently. Each removes an op or a division.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Rewrite/Rules.h"

using namespace mlir;
using namespace mlir::uop;

static FloatAttr getFloatConstant(Value value) {
  return dyn_cast_if_present<FloatAttr>(getUniformConstant(value));
}

/// Replaces `x op 0.0` with its operand at position `Kept`.
template <unsigned Kept, typename Op>
static LogicalResult withZero(Op op, PatternRewriter &rewriter) {
  FloatAttr rhs = getFloatConstant(op.getRhs());
  if (!rhs || !rhs.getValue().isZero())
    return rewriter.notifyMatchFailure(op,
                                       "the right operand is not a float zero");
  rewriter.replaceOp(op, op->getOperand(Kept));
  return success();
}

void uop::addFastMathRules(RuleSet &rules) {
  rules.beginFamily("fast-math");
  rules.add<AddOp>("fast-add-zero", "x + 0.0 -> x", withZero<0>);
  rules.add<MulOp>("fast-mul-zero", "x * 0.0 -> 0.0", withZero<1>);
  rules.add<DivOp>(
      "fast-reciprocal", "x / c -> x * (1 / c)",
      [](DivOp op, PatternRewriter &rewriter) {
        if (!getFloatConstant(op.getRhs()) || getFloatConstant(op.getLhs()))
          return rewriter.notifyMatchFailure(
              op, "not a variable over a float constant");
        Value one = createUniform(rewriter, op.getLoc(), op.getType(), 1);
        rewriter.replaceOpWithNewOp<MulOp>(
            op, op.getLhs(),
            DivOp::create(rewriter, op.getLoc(), one, op.getRhs()));
        return success();
      });
}
