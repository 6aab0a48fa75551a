//===- Memo.h ---------------------------------------------------*- C++ -*-===//
//
// The bounds and ops that the sweep driver caches for its rules. Rules also
// work without this cache, more slowly.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REWRITE_MEMO_H
#define REWRITEBENCH_LIB_REWRITE_MEMO_H

#include "CreateOp.h"
#include "RewriteBench/Dialect/Bounds.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Dialect/UniqueOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::uop {

class MemoRewriter final : public PatternRewriter {
public:
  MemoRewriter(MLIRContext *context, bool isEnabled)
      : PatternRewriter(context), isEnabled(isEnabled) {
    // Enough for most kernels.
    if (isEnabled)
      ops.reserve(90);
  }

  /// Null unless `rewriter` belongs to a sweep that visits operands before
  /// their users.
  static MemoRewriter *of(PatternRewriter &rewriter) {
    auto *memo = dynamic_cast<MemoRewriter *>(&rewriter);
    return memo && memo->isEnabled ? memo : nullptr;
  }

  /// The result of such an op, if there is one before the insertion point.
  static Value find(PatternRewriter &rewriter, const UniqueOps::Key &key) {
    MemoRewriter *memo = of(rewriter);
    Operation *op = memo ? memo->ops.find(key) : nullptr;
    return op && op->getIterator() != rewriter.getInsertionPoint()
               ? op->getResult(0)
               : Value();
  }

  void forget(Operation *op) {
    if (!isEnabled || op->getNumResults() != 1)
      return;
    bounds.forget(op->getResult(0));
    ops.erase(op);
  }
  void startOpModification(Operation *op) override { forget(op); }

  /// Saves the walk over regions that the base class sets up for every op.
  void eraseOp(Operation *op) override {
    if (op->getNumRegions() > 0 || op->getNumResults() != 1 ||
        !op->getResult(0).use_empty())
      return PatternRewriter::eraseOp(op);
    if (getInsertionPoint() == op->getIterator())
      setInsertionPointAfter(op);
    cast<RewriterBase::Listener>(getListener())->notifyOperationErased(op);
    op->erase();
  }

  BoundsAnalysis bounds;
  /// The ops visited so far. None comes after the op that is being rewritten.
  UniqueOps ops;

private:
  bool isEnabled;
};

/// The sweep's bounds, or else `own`.
inline BoundsAnalysis &boundsFor(PatternRewriter &rewriter,
                                 std::optional<BoundsAnalysis> &own) {
  MemoRewriter *memo = MemoRewriter::of(rewriter);
  return memo ? memo->bounds : own.emplace();
}

inline Bounds boundsOf(PatternRewriter &rewriter, Value index) {
  std::optional<BoundsAnalysis> own;
  return boundsFor(rewriter, own).get(index);
}

/// These two build nothing where an equal op is remembered.
inline Value createIndex(PatternRewriter &rewriter, Location loc,
                         int64_t value) {
  IntegerAttr attr = rewriter.getIndexAttr(value);
  Value known =
      MemoRewriter::find(rewriter, {rewriter.getInsertionBlock(), attr});
  return known ? known
               : createOp<ConstOp>(rewriter, loc, attr.getType(), {}, {attr});
}

template <typename Op>
Value createIndexOp(PatternRewriter &rewriter, Location loc, Value lhs,
                    Value rhs) {
  Value known = MemoRewriter::find(rewriter, {rewriter.getInsertionBlock(),
                                              TypeID::get<Op>(),
                                              lhs.getType(),
                                              {lhs, rhs}});
  return known ? known : createOp<Op>(rewriter, loc, lhs.getType(), {lhs, rhs});
}

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_REWRITE_MEMO_H
