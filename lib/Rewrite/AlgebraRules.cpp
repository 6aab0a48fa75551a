//===- AlgebraRules.cpp ---------------------------------------------------===//
//
// The algebra family. Each rule removes an op, except the one that moves a
// constant to the right, where the others look for it. All of them keep NaN,
// infinities and the sign of zero, so x + 0.0 and x * 0.0 stay.
//
//===----------------------------------------------------------------------===//

#include "ConstantFolding.h"
#include "Memo.h"
#include "RewriteBench/Rewrite/Rules.h"

using namespace mlir;
using namespace mlir::uop;

/// Whether `op(x, constant)` is x for every x.
static bool isRightIdentity(Operation *op, TypedAttr constant) {
  if (auto attr = dyn_cast<FloatAttr>(constant)) {
    APFloat c = attr.getValue();
    return (isa<AddOp>(op) && c.isNegZero()) ||
           (isa<SubOp>(op) && c.isPosZero()) ||
           (isa<MulOp, DivOp>(op) && c.isExactlyValue(1)) ||
           (isa<MaxOp>(op) && c.isNegInfinity()) ||
           (isa<MinOp>(op) && c.isPosInfinity());
  }
  APInt c = cast<IntegerAttr>(constant).getValue();
  if (isa<AndOp>(op))
    return c.isAllOnes();
  if (isa<MulOp, DivOp>(op))
    return c.isOne();
  return c.isZero() && isa<AddOp, SubOp, OrOp, XorOp>(op);
}

/// Whether the integer `op(x, constant)` is that constant for every x.
static bool isAbsorbing(Operation *op, int64_t constant) {
  if (isa<OrOp>(op))
    return constant == -1;
  return constant == 0 && isa<MulOp, AndOp>(op);
}

/// Whether every value of `narrow` comes back unchanged from `wide`.
static bool widens(Type narrow, Type wide) {
  narrow = getElementTypeOrSelf(narrow);
  wide = getElementTypeOrSelf(wide);
  if (narrow.isInteger(1))
    return true;
  if (isa<FloatType>(narrow))
    return wide.isF64() || (wide.isF32() && !narrow.isF64());
  return wide.isInteger(64) || wide.isIndex();
}

/// Replaces `op` with an equal one in its block, or that one with `op`.
static LogicalResult shareEqual(Operation *op, PatternRewriter &rewriter) {
  if (MemoRewriter *memo = MemoRewriter::of(rewriter)) {
    Operation *first = memo->ops.insert(op);
    if (first == op)
      return rewriter.notifyMatchFailure(op, "no other op is equal");
    rewriter.replaceOp(op, first);
    return success();
  }
  // Constants have many users, so look among those of the first variable.
  Value anchor = op->getOperand(0);
  if (anchor.getDefiningOp<ConstOp>())
    anchor = op->getOperands().back();
  for (Operation *other : anchor.getUsers()) {
    if (other == op || other->getName() != op->getName() ||
        other->getBlock() != op->getBlock() ||
        !llvm::equal(other->getOperands(), op->getOperands()) ||
        other->getResultTypes() != op->getResultTypes())
      continue;
    if (other->isBeforeInBlock(op))
      rewriter.replaceOp(op, other);
    else
      rewriter.replaceOp(other, op);
    return success();
  }
  return rewriter.notifyMatchFailure(op, "no other op is equal");
}

namespace {
/// Most attempts fail before they need the interface, which is slow to look up.
struct AnyAluPattern : RewritePattern {
  AnyAluPattern(MLIRContext *context, RuleSet::Body<Operation *> body)
      : RewritePattern(MatchInterfaceOpTypeTag(), AluOp::getInterfaceID(),
                       /*benefit=*/1, context),
        body(body) {}
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return body(op, rewriter);
  }
  RuleSet::Body<Operation *> body;
};
} // namespace

static void addAluRule(RuleSet &rules, StringRef name, StringRef equation,
                       RuleSet::Body<Operation *> body) {
  rules.add(name, equation, [body](MLIRContext *context) {
    return std::make_unique<AnyAluPattern>(context, body);
  });
}

static void addConstantRules(RuleSet &rules) {
  addAluRule(rules, "fold-constants",
             "f(c, d) -> its value  unless f is a math library call",
             [](Operation *op, PatternRewriter &rewriter) {
               SmallVector<TypedAttr, 3> operands;
               for (OpOperand &operand : op->getOpOperands())
                 if (!operands.emplace_back(getUniformConstant(operand.get())))
                   return rewriter.notifyMatchFailure(op, "an operand varies");
               Type type = op->getResult(0).getType();
               TypedAttr value = foldAlu(cast<AluOp>(op).getAluKind(), operands,
                                         getElementTypeOrSelf(type));
               if (!value)
                 return rewriter.notifyMatchFailure(
                     op, "devices round this op differently");
               rewriter.replaceOp(
                   op, createUniform(rewriter, op->getLoc(), type, value));
               return success();
             });

  rules.add<Operation *, AddOp, MulOp, MaxOp, MinOp, AndOp, OrOp, XorOp, EqOp,
            NeOp>("constant-to-right", "f(c, x) -> f(x, c)  if f commutes",
                  [](Operation *op, PatternRewriter &rewriter) {
                    if (!op->getOperand(0).getDefiningOp<ConstOp>() ||
                        op->getOperand(1).getDefiningOp<ConstOp>())
                      return rewriter.notifyMatchFailure(
                          op, "the operands are in order");
                    rewriter.modifyOpInPlace(op, [&] {
                      op->setOperands({op->getOperand(1), op->getOperand(0)});
                    });
                    return success();
                  });

  rules.add<Operation *, AddOp, SubOp, MulOp, DivOp, MaxOp, MinOp, AndOp, OrOp,
            XorOp>("drop-identity",
                   "x + 0, x * 1, x & true, max(x, -inf), ... -> x",
                   [](Operation *op, PatternRewriter &rewriter) {
                     TypedAttr rhs = getUniformConstant(op->getOperand(1));
                     if (!rhs || !isRightIdentity(op, rhs))
                       return rewriter.notifyMatchFailure(
                           op, "the right operand is no identity");
                     rewriter.replaceOp(op, op->getOperand(0));
                     return success();
                   });

  rules.add<Operation *, MulOp, AndOp, OrOp>(
      "absorb",
      "x * 0 -> 0;  x & false -> false;  x | true -> true  for integers",
      [](Operation *op, PatternRewriter &rewriter) {
        std::optional<int64_t> rhs = getIntegerConstant(op->getOperand(1));
        if (!rhs || !isAbsorbing(op, *rhs))
          return rewriter.notifyMatchFailure(
              op, "the right operand does not absorb");
        rewriter.replaceOp(op, op->getOperand(1));
        return success();
      });
}

static void addIdentityRules(RuleSet &rules) {
  rules.add<Operation *, MaxOp, MinOp, AndOp, OrOp>(
      "idempotent", "max(x, x), min(x, x), x & x, x | x -> x",
      [](Operation *op, PatternRewriter &rewriter) {
        if (op->getOperand(0) != op->getOperand(1))
          return rewriter.notifyMatchFailure(op, "the operands differ");
        rewriter.replaceOp(op, op->getOperand(0));
        return success();
      });

  rules.add<NegOp>(
      "neg-neg", "-(-x) -> x", [](NegOp op, PatternRewriter &rewriter) {
        auto inner = op.getInput().getDefiningOp<NegOp>();
        if (!inner)
          return rewriter.notifyMatchFailure(op, "the input is not a negation");
        rewriter.replaceOp(op, inner.getInput());
        return success();
      });

  rules.add<CastOp>("cast-to-same", "cast(x) -> x  if the type stays",
                    [](CastOp op, PatternRewriter &rewriter) {
                      if (op.getInput().getType() != op.getType())
                        return rewriter.notifyMatchFailure(op,
                                                           "the type changes");
                      rewriter.replaceOp(op, op.getInput());
                      return success();
                    });

  rules.add<CastOp>(
      "cast-round-trip", "narrow(widen(x)) -> x",
      [](CastOp op, PatternRewriter &rewriter) {
        auto inner = op.getInput().getDefiningOp<CastOp>();
        if (!inner || inner.getInput().getType() != op.getType() ||
            !widens(op.getType(), inner.getType()))
          return rewriter.notifyMatchFailure(op, "not a lossless round trip");
        rewriter.replaceOp(op, inner.getInput());
        return success();
      });
}

static void addSelectRules(RuleSet &rules) {
  rules.add<WhereOp>(
      "where-decided",
      "where(true, x, y), where(c, x, x) -> x;  where(false, x, y) -> y",
      [](WhereOp op, PatternRewriter &rewriter) {
        std::optional<int64_t> condition =
            getIntegerConstant(op.getCondition());
        if (!condition && op.getOnTrue() != op.getOnFalse())
          return rewriter.notifyMatchFailure(op, "the choice matters");
        rewriter.replaceOp(op,
                           condition == 0 ? op.getOnFalse() : op.getOnTrue());
        return success();
      });

  rules.add<WhereOp>("where-to-condition", "where(c, true, false) -> c",
                     [](WhereOp op, PatternRewriter &rewriter) {
                       if (op.getType() != op.getCondition().getType() ||
                           getIntegerConstant(op.getOnTrue()) != -1 ||
                           getIntegerConstant(op.getOnFalse()) != 0)
                         return rewriter.notifyMatchFailure(
                             op, "the arms are not true and false");
                       rewriter.replaceOp(op, op.getCondition());
                       return success();
                     });

  rules.add<WhereOp>("where-nested",
                     "where(c, where(c, x, y), z) -> where(c, x, z)",
                     [](WhereOp op, PatternRewriter &rewriter) {
                       auto inner = op.getOnTrue().getDefiningOp<WhereOp>();
                       if (!inner || inner.getCondition() != op.getCondition())
                         return rewriter.notifyMatchFailure(
                             op, "the condition is not tested again");
                       rewriter.modifyOpInPlace(op, [&] {
                         op.getOnTrueMutable().set(inner.getOnTrue());
                       });
                       return success();
                     });
}

void uop::addAlgebraRules(RuleSet &rules) {
  rules.beginFamily("algebra");
  addConstantRules(rules);
  addIdentityRules(rules);
  addSelectRules(rules);
  addAluRule(rules, "share-ops", "f(x, y), f(x, y) -> one op", shareEqual);
  rules.add<LoadAtOp>("share-loads", "load(b, i), load(b, i) -> one op",
                      [](LoadAtOp op, PatternRewriter &rewriter) {
                        return shareEqual(op, rewriter);
                      });
}
