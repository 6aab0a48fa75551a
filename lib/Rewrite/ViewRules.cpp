//===- ViewRules.cpp ------------------------------------------------------===//
//
// The views family. Each rule removes a `uop.view` or moves it nearer to the
// leaves, where it is absorbed.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/ViewBuilders.h"
#include "RewriteBench/Rewrite/Rules.h"

using namespace mlir;
using namespace mlir::uop;

/// Replaces `view` with a copy of its input's op that reads viewed operands.
static Value pushThrough(ViewOp view, PatternRewriter &rewriter) {
  Operation *op = view.getInput().getDefiningOp();
  ViewStack views = view.asViews();
  SmallVector<Value, 3> operands;
  if (isa<AluOp, GatherOp, ReduceOp>(op)) {
    ViewStack inner = getOperandViews(op, views);
    ArrayAttr attr =
        isa<ReduceOp>(op) ? toAttr(op->getContext(), inner) : view.getViews();
    for (Value operand :
         op->getOperands().drop_front(isa<GatherOp>(op) ? 1 : 0)) {
      auto type = RankedTensorType::get(inner.front().shape(),
                                        getElementTypeOrSelf(operand));
      operands.push_back(
          ViewOp::create(rewriter, op->getLoc(), type, operand, attr));
    }
  }
  return buildViewed(rewriter, op, views, operands);
}

template <typename Leaf>
static LogicalResult absorb(ViewOp view, PatternRewriter &rewriter) {
  auto leaf = view.getInput().getDefiningOp<Leaf>();
  if (!leaf || !isViewable(leaf))
    return rewriter.notifyMatchFailure(view, "the input is another kind of op");
  rewriter.replaceOp(view, pushThrough(view, rewriter));
  return success();
}

/// Waits until every user of the op is a view, then passes them all at once.
/// Passing them one by one would copy a shared subexpression once per path.
template <typename Op>
static LogicalResult passThrough(ViewOp view, PatternRewriter &rewriter) {
  Operation *op = view.getInput().getDefiningOp<Op>();
  if (!op || !isViewable(op))
    return rewriter.notifyMatchFailure(view, "the input is another kind of op");
  if (!llvm::all_of(op->getUsers(), llvm::IsaPred<ViewOp>))
    return rewriter.notifyMatchFailure(view, "a user has no view yet");

  rewriter.setInsertionPoint(op);
  llvm::SmallDenseMap<Attribute, Value> copies;
  for (Operation *user : llvm::to_vector<4>(op->getUsers())) {
    auto sibling = cast<ViewOp>(user);
    if (sibling.use_empty()) {
      rewriter.eraseOp(sibling);
      continue;
    }
    Value &copy = copies[sibling.getViews()];
    if (!copy)
      copy = pushThrough(sibling, rewriter);
    rewriter.replaceOp(sibling, copy);
  }
  rewriter.eraseOp(op);
  return success();
}

void uop::addViewRules(RuleSet &rules) {
  rules.beginFamily("views");
  rules.add<ViewOp>(
      "view-of-view", "view(view(x, a), b) -> view(x, b merged with a)",
      [](ViewOp view, PatternRewriter &rewriter) {
        auto inner = view.getInput().getDefiningOp<ViewOp>();
        if (!inner)
          return rewriter.notifyMatchFailure(view, "the input is not a view");
        ViewStack views = composeViews(view.asViews(), inner.asViews());
        rewriter.replaceOpWithNewOp<ViewOp>(view, view.getType(),
                                            inner.getInput(),
                                            toAttr(view.getContext(), views));
        return success();
      });
  rules.add<ViewOp>(
      "view-through-alu",
      "view(f(x, y)) -> f(view(x), view(y))  zeroed outside the mask",
      passThrough<AluOp>);
  rules.add<ViewOp>("view-through-reduce",
                    "view(reduce(x)) -> reduce(view(x)), reduced axes last",
                    passThrough<ReduceOp>);
  rules.add<ViewOp>(
      "view-through-gather",
      "view(gather(b, i)) -> gather(b, view(i))  zeroed outside the mask",
      passThrough<GatherOp>);
  rules.add<ViewOp>("view-into-load",
                    "view(load(a), b) -> load(b merged with a)",
                    absorb<LoadOp>);
  rules.add<ViewOp>("view-into-const", "view(c) -> c  zeroed outside the mask",
                    absorb<ConstOp>);
  rules.add<ViewOp>("view-into-valid",
                    "view(valid(a), b) -> valid(b merged with a)",
                    absorb<ValidOp>);
  rules.add<ViewOp>("view-into-iota",
                    "view(iota(a), b) -> iota(b merged with a)",
                    absorb<IotaOp>);
  rules.add<StoreOp>(
      "merge-store-views", "store(x, [b, a]) -> store(x, [b merged with a])",
      [](StoreOp store, PatternRewriter &rewriter) {
        if (store.getViews().size() == 1)
          return rewriter.notifyMatchFailure(store, "there is one view");
        ViewStack views = composeViews({}, toViews(store.getViews()));
        if (views.size() == store.getViews().size())
          return rewriter.notifyMatchFailure(store, "no two views merge");
        rewriter.modifyOpInPlace(store, [&] {
          store.setViewsAttr(toAttr(store.getContext(), views));
        });
        return success();
      });
}
