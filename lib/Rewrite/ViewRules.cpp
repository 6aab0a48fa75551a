//===- ViewRules.cpp ------------------------------------------------------===//
//
// The views family. Each rule removes a `uop.view` or moves it nearer to the
// leaves, where it is absorbed.
//
//===----------------------------------------------------------------------===//

#include "CreateOp.h"
#include "RewriteBench/Dialect/ViewBuilders.h"
#include "RewriteBench/Rewrite/Rules.h"

using namespace mlir;
using namespace mlir::uop;

/// Places a view right after its input, so that the backward sweep reaches it
/// only after all the input's other users.
static Block::iterator placeAfter(Value input, PatternRewriter &rewriter) {
  Block *block = rewriter.getInsertionBlock();
  if (input.getParentBlock() != block)
    return rewriter.getInsertionPoint();
  Operation *producer = input.getDefiningOp();
  return producer ? std::next(producer->getIterator()) : block->begin();
}

static Value createView(PatternRewriter &rewriter, Location loc, Type type,
                        Value input, ArrayAttr views) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(rewriter.getInsertionBlock(),
                             placeAfter(input, rewriter));
  return createOp<ViewOp>(rewriter, loc, type, input, {views});
}

/// Whether a view that changes nothing can be left off `operand`.
static bool isLeaf(Value operand) {
  return isa_and_present<ConstOp, LoadOp>(operand.getDefiningOp());
}

/// What `view` is once it has passed its input's op.
static Value pushThrough(ViewOp view, PatternRewriter &rewriter) {
  Operation *op = view.getInput().getDefiningOp();
  ViewStack views = view.asViews();
  RankedTensorType type = view.getType();
  ArrayAttr attr = view.getViews();
  if (isa<ReduceOp>(op)) {
    ViewStack inner = getOperandViews(op, views);
    type = type.clone(inner.front().shape());
    attr = toAttr(op->getContext(), inner);
  }
  SmallVector<Value, 3> operands;
  for (Value operand : op->getOperands()) {
    auto own = dyn_cast<RankedTensorType>(operand.getType());
    if (!own)
      continue;
    // No view needs to go where it would change nothing.
    if (isLeaf(operand) && attr == view.getViews() &&
        isIdentity(views, own.getShape())) {
      operands.push_back(operand);
      continue;
    }
    if (own.getElementType() != type.getElementType())
      type = type.clone(own.getElementType());
    operands.push_back(createView(rewriter, op->getLoc(), type, operand, attr));
  }
  return buildViewed(rewriter, op, views, operands);
}

static bool changesNothing(ViewOp view) {
  return view.getType() == view.getInput().getType() &&
         isIdentity(view.asViews(), view.getType().getShape());
}

/// As `pushThrough`, for an elementwise op that only `view` uses, where the
/// view changes nothing. The op is then updated in place.
static void pushInPlace(ViewOp view, Operation *op, PatternRewriter &rewriter) {
  rewriter.modifyOpInPlace(op, [&] {
    for (OpOperand &use : op->getOpOperands())
      if (Value operand = use.get(); !isLeaf(operand))
        use.set(createView(rewriter, op->getLoc(), operand.getType(), operand,
                           view.getViews()));
  });
  rewriter.replaceOp(view, op->getResult(0));
}

/// Has `view` read from beneath the movement that its input is.
static Value mergeInPlace(ViewOp view, PatternRewriter &rewriter) {
  ViewStack views = view.asViews();
  Value input =
      descendMovement(view.getInput().getDefiningOp<MovementOp>(), views)
          ->getOperand(0);
  rewriter.modifyOpInPlace(view, [&] {
    view.getInputMutable().set(input);
    view.setViewsAttr(toAttr(view.getContext(), views));
  });
  rewriter.moveOpBefore(view, rewriter.getInsertionBlock(),
                        placeAfter(input, rewriter));
  return view;
}

/// As `pushThrough`. Most loads read their buffer in order, and then the views
/// stay as they are.
static Value pushIntoLoad(ViewOp view, PatternRewriter &rewriter) {
  auto load = view.getInput().getDefiningOp<LoadOp>();
  if (load.getViews().size() > 1 ||
      !toViews(load.getViews()).front().isContiguous())
    return pushThrough(view, rewriter);
  if (changesNothing(view))
    return load;
  return createOp<LoadOp>(rewriter, load.getLoc(), view.getType(),
                          load.getBuffer(), {view.getViews()});
}

template <typename Leaf>
static LogicalResult absorb(ViewOp view, PatternRewriter &rewriter) {
  auto leaf = view.getInput().getDefiningOp<Leaf>();
  if (!leaf || !isViewable(leaf))
    return rewriter.notifyMatchFailure(view, "the input is another kind of op");
  rewriter.replaceOp(view, std::is_same_v<Leaf, LoadOp>
                               ? pushIntoLoad(view, rewriter)
                               : pushThrough(view, rewriter));
  return success();
}

/// Waits until every user of the op is a view, then passes them all at once.
/// Passing them one by one would copy a shared subexpression once per path.
template <typename Op>
static LogicalResult passThrough(ViewOp view, PatternRewriter &rewriter) {
  Operation *op = view.getInput().getDefiningOp<Op>();
  if (!op || (!std::is_same_v<Op, AluOp> && !isViewable(op)))
    return rewriter.notifyMatchFailure(view, "the input is another kind of op");
  Value result = view.getInput();
  if (!llvm::all_of(result.getUsers(), llvm::IsaPred<ViewOp>))
    return rewriter.notifyMatchFailure(view, "a user has no view yet");

  rewriter.setInsertionPoint(op);
  if (std::is_same_v<Op, AluOp> && result.hasOneUse() && changesNothing(view)) {
    pushInPlace(view, op, rewriter);
    return success();
  }
  llvm::SmallDenseMap<Attribute, Value> copies;
  for (Operation *user : llvm::to_vector<4>(result.getUsers())) {
    auto sibling = cast<ViewOp>(user);
    if (sibling.getResult().use_empty()) {
      rewriter.eraseOp(sibling);
      continue;
    }
    Value &copy = copies[sibling.getViews()];
    if (!copy)
      copy = std::is_same_v<Op, MovementOp> ? mergeInPlace(sibling, rewriter)
                                            : pushThrough(sibling, rewriter);
    if (copy != sibling)
      rewriter.replaceOp(sibling, copy);
  }
  // Any movement beneath it that the views have passed goes too.
  while (op && op->getResult(0).use_empty()) {
    Operation *input = op->getOperand(0).getDefiningOp<MovementOp>();
    rewriter.eraseOp(std::exchange(op, input));
  }
  return success();
}

void uop::addViewRules(RuleSet &rules) {
  rules.beginFamily("views");
  rules.add<ViewOp>("view-of-view",
                    "view(move(x, a), b) -> view(x, b merged with a)",
                    passThrough<MovementOp>);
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
