//===- MaskRules.cpp ------------------------------------------------------===//
//
// The mask family. Each rule removes a condition, a gate, a load, a select, or
// a div or mod from a load's index, or makes such a divisor smaller.
//
//===----------------------------------------------------------------------===//

#include "GatedIndex.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Rewrite/Rules.h"

using namespace mlir;
using namespace mlir::uop;

/// The value of `condition`, if it compares indices whose bounds decide it.
static std::optional<bool> decide(Value condition, BoundsAnalysis &analysis) {
  auto less = condition.getDefiningOp<LtOp>();
  if (!less || !less.getLhs().getType().isIndex())
    return std::nullopt;
  Bounds lhs = analysis.get(less.getLhs()), rhs = analysis.get(less.getRhs());
  if (lhs.max < rhs.min)
    return true;
  if (lhs.min >= rhs.max)
    return false;
  return std::nullopt;
}

static bool implies(Value premise, Value conclusion,
                    PatternRewriter &rewriter) {
  SmallVector<Value> conditions = consequencesOf(premise);
  if (llvm::is_contained(conditions, conclusion))
    return true;
  if (!conclusion.getDefiningOp<LtOp>())
    return false;
  BoundsAnalysis analysis = boundsUnder(conditions, rewriter);
  return decide(conclusion, analysis) == true;
}

static bool isPositiveZero(Value value) {
  if (auto real = dyn_cast_if_present<FloatAttr>(getUniformConstant(value)))
    return real.getValue().isPosZero();
  return getIntegerConstant(value) == 0;
}

void uop::addMaskRules(RuleSet &rules) {
  rules.beginFamily("mask");
  rules.add<LtOp>(
      "compare-from-ranges", "x < y -> true or false  if the ranges decide it",
      [](LtOp op, PatternRewriter &rewriter) {
        std::optional<BoundsAnalysis> own;
        std::optional<bool> result = decide(op, boundsFor(rewriter, own));
        if (!result)
          return rewriter.notifyMatchFailure(op, "the bounds overlap");
        rewriter.replaceOp(
            op, createUniform(rewriter, op.getLoc(), op.getType(), *result));
        return success();
      });

  rules.add<AndOp>("drop-implied-condition", "a & b -> a  if a implies b",
                   [](AndOp op, PatternRewriter &rewriter) {
                     Value lhs = op.getLhs(), rhs = op.getRhs();
                     if (implies(lhs, rhs, rewriter))
                       rewriter.replaceOp(op, lhs);
                     else if (implies(rhs, lhs, rewriter))
                       rewriter.replaceOp(op, rhs);
                     else
                       return rewriter.notifyMatchFailure(
                           op, "neither side implies the other");
                     return success();
                   });

  rules.add<LoadAtOp>(
      "gate-decided", "load(i) if true -> load(i);  load(i) if false -> 0",
      [](LoadAtOp op, PatternRewriter &rewriter) {
        std::optional<int64_t> gate =
            op.getGate() ? getIntegerConstant(op.getGate()) : std::nullopt;
        if (!gate)
          return rewriter.notifyMatchFailure(op, "there is no constant gate");
        if (*gate == 0)
          rewriter.replaceOp(
              op, createUniform(rewriter, op.getLoc(), op.getType(), 0));
        else
          rewriter.modifyOpInPlace(op, [&] { op.getGateMutable().clear(); });
        return success();
      });

  rules.add<LoadAtOp>(
      "index-under-gate",
      "load(x % n) if g -> load(x) if g  if g implies 0 <= x < n; likewise x / "
      "n",
      [](LoadAtOp op, PatternRewriter &rewriter) {
        if (!op.getGate())
          return rewriter.notifyMatchFailure(op, "there is no gate");
        Value position = GatedIndex(op.getGate(), rewriter)
                             .simplify(op.getIndex(), /*depth=*/1);
        if (!position)
          return rewriter.notifyMatchFailure(op,
                                             "the gate decides no div or mod");
        rewriter.modifyOpInPlace(op,
                                 [&] { op.getIndexMutable().set(position); });
        return success();
      });

  rules.add<WhereOp>("where-of-gated-load",
                     "where(g, load(i) if g, 0) -> load(i) if g",
                     [](WhereOp op, PatternRewriter &rewriter) {
                       auto load = op.getOnTrue().getDefiningOp<LoadAtOp>();
                       if (!load || load.getGate() != op.getCondition() ||
                           !isPositiveZero(op.getOnFalse()))
                         return rewriter.notifyMatchFailure(
                             op, "the select does more than the gate");
                       rewriter.replaceOp(op, load);
                       return success();
                     });
}
