//===- Sweep.cpp ----------------------------------------------------------===//
//
// A rule builds its new ops just before its root, so after a rewrite the sweep
// simply resumes after the last op that it had finished. When operands are
// visited first, one sweep is enough, unless a rule changes a finished op. When
// users are visited first, every replacement changes one, so a last sweep
// confirms the fixed point.
//
//===----------------------------------------------------------------------===//

#include "Sweep.h"

#include "Memo.h"
#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;
using namespace mlir::uop;

namespace {
class Sweep : public RewriterBase::Listener {
public:
  Sweep(Operation *top, const PatternTable &patterns, Order order,
        Listener *observer)
      : top(top), patterns(patterns), isForward(order == Order::OperandsFirst),
        hasActionHandler(top->getContext()->hasActionHandler()),
        observer(observer), rewriter(top->getContext(), isForward) {
    rewriter.setListener(this);
    if (observer)
      applicator.emplace(patterns.all()).applyDefaultCostModel();
  }

  LogicalResult run();

private:
  LogicalResult visitRegions(Operation *op);
  LogicalResult visitBlock(Block &block);
  bool cleanUp(Operation *op);
  bool rewrite(Operation *op);
  bool rewriteObserved(Operation *op);
  bool isOverBudget();
  void tidy(Block &block);
  /// The already visited op next to the insertion point `next`.
  Operation *neighbourAt(Block &block, Block::iterator next) const {
    if (isForward)
      return next == block.begin() ? nullptr : &*std::prev(next);
    return next == block.end() ? nullptr : &*next;
  }

  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint previous) override {
    needsAnotherSweep |= previous.isSet() || op->getNextNode() != root;
    if (op == finished)
      finished = neighbourAt(*previous.getBlock(), previous.getPoint());
  }
  using Listener::notifyOperationReplaced;
  void notifyOperationReplaced(Operation *op, ValueRange replacement) override {
    isReplacingRoot = op == root;
    if (observer)
      observer->notifyOperationReplaced(op, replacement);
  }
  void notifyOperationModified(Operation *op) override {
    needsAnotherSweep |= op != root && !isReplacingRoot;
    if (observer)
      observer->notifyOperationModified(op);
  }
  void notifyOperationErased(Operation *op) override {
    rewriter.forget(op);
    if (op == finished)
      finished = isForward ? op->getPrevNode() : op->getNextNode();
    if (op == root)
      root = nullptr;
  }
  void notifyMatchFailure(Location loc,
                          function_ref<void(Diagnostic &)> explain) override {
    if (observer)
      observer->notifyMatchFailure(loc, explain);
  }

  Operation *top;
  const PatternTable &patterns;
  std::optional<PatternApplicator> applicator;
  bool isForward, hasActionHandler;
  Listener *observer;
  MemoRewriter rewriter;
  /// The op being rewritten, and its already visited neighbour.
  Operation *root = nullptr, *finished = nullptr;
  bool isReplacingRoot = false, needsAnotherSweep = false;
  int64_t rewrites = 0, budget = maxRewrites;
};
} // namespace

static bool isDead(Operation *op) {
  if (op->getNumResults() != 1)
    return op->getNumResults() > 0 && isOpTriviallyDead(op);
  // Each of our ops that has a result is pure.
  return op->getResult(0).use_empty() &&
         (isa_and_present<UOpDialect>(op->getDialect()) ||
          isOpTriviallyDead(op));
}

/// Erases `op` if it is dead, or duplicates an earlier constant.
bool Sweep::cleanUp(Operation *op) {
  if (isForward && isa<ConstOp>(op) && !op->getResult(0).use_empty())
    if (Operation *first = rewriter.ops.insert(op); first != op)
      rewriter.replaceAllUsesWith(op->getResult(0), first->getResult(0));
  if (!isDead(op))
    return false;
  rewriter.eraseOp(op);
  return true;
}

/// Makes the same attempts as `rewrite`, through the class that a tracer
/// watches in MLIR's own drivers.
bool Sweep::rewriteObserved(Operation *op) {
  return succeeded(applicator->matchAndRewrite(
      op, rewriter,
      [&](const Pattern &pattern) {
        observer->notifyPatternBegin(pattern, op);
        return true;
      },
      [&](const Pattern &pattern) {
        observer->notifyPatternEnd(pattern, failure());
      },
      [&](const Pattern &pattern) {
        observer->notifyPatternEnd(pattern, success());
        return success();
      }));
}

bool Sweep::rewrite(Operation *op) {
  if (observer)
    return rewriteObserved(op);
  for (const RewritePattern *pattern : patterns.lookup(op->getName())) {
    rewriter.setInsertionPoint(op);
    bool fired = false;
    auto attempt = [&] {
      fired = succeeded(pattern->matchAndRewrite(op, rewriter));
    };
    if (hasActionHandler)
      top->getContext()->executeAction<ApplyPatternAction>(attempt, {op},
                                                           *pattern);
    else
      attempt();
    if (fired)
      return true;
  }
  return false;
}

// The ops are counted only once it matters.
bool Sweep::isOverBudget() {
  constexpr int64_t perOp = 20;
  if (++rewrites == maxRewrites)
    top->walk([&](Operation *) { budget += perOp; });
  return rewrites > budget;
}

/// Erases the ops that died after they were visited, which were kept in case a
/// rule could reuse them. Moves constants to the front, as the greedy driver
/// does.
void Sweep::tidy(Block &block) {
  SmallVector<Operation *, 32> constants;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isDead(&op))
      rewriter.eraseOp(&op);
    else if (isa<ConstOp>(op))
      constants.push_back(&op);
  }
  for (Operation *constant : llvm::reverse(constants))
    if (Operation *before = constant->getPrevNode();
        before && !isa<ConstOp>(before))
      constant->moveBefore(&block.front());
}

LogicalResult Sweep::visitBlock(Block &block) {
  auto next = [&]() -> Operation * {
    if (finished)
      return isForward ? finished->getNextNode() : finished->getPrevNode();
    if (block.empty())
      return nullptr;
    return isForward ? &block.front() : &block.back();
  };
  finished = nullptr;
  while (Operation *op = root = next()) {
    isReplacingRoot = true;
    if (cleanUp(op))
      continue;
    isReplacingRoot = false;
    if (!rewrite(op)) {
      if (op->getNumRegions() > 0 && failed(visitRegions(op)))
        return failure();
      finished = op;
      continue;
    }
    if (root)
      rewriter.forget(root);
    needsAnotherSweep |= !isForward;
    if (isOverBudget())
      return failure();
  }
  if (isForward)
    tidy(block);
  return success();
}

LogicalResult Sweep::visitRegions(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (failed(visitBlock(block)))
        return failure();
  return success();
}

LogicalResult Sweep::run() {
  do {
    needsAnotherSweep = false;
    rewriter.ops.clear();
    if (failed(visitRegions(top)))
      return failure();
  } while (needsAnotherSweep);
  return success();
}

LogicalResult uop::applyInSweeps(Operation *root, const PatternTable &patterns,
                                 Order order,
                                 RewriterBase::Listener *listener) {
  return Sweep(root, patterns, order, listener).run();
}
