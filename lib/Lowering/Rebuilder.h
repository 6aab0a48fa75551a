//===- Rebuilder.h ----------------------------------------------*- C++ -*-===//
//
// The walk that both direct passes share.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_LOWERING_REBUILDER_H
#define REWRITEBENCH_LIB_LOWERING_REBUILDER_H

#include "RewriteBench/Dialect/ViewBuilders.h"

#include <deque>

namespace mlir::uop {

/// Rebuilds the tensor that a store writes, once per op and per distinct
/// `Context` in which that op is needed. Contexts flow from the store to the
/// loads, and new values flow back. Nothing recurses.
template <typename Context>
class Rebuilder {
public:
  /// Turns the context of an op into that of its tensor operands. It may go on
  /// through ops that have no other use, and returns the last op that it
  /// passed.
  using Descend = function_ref<Operation *(Operation *, Context &)>;
  /// Builds an op, given its context and its operands' context and values.
  using Build = function_ref<Value(Operation *, const Context &,
                                   const Context &, ValueRange)>;

  FailureOr<Value> run(StoreOp store, Context context, Descend descend,
                       Build build) {
    block = store->getBlock();
    contexts.push_back(std::move(context));
    FailureOr<Need *> result = require(store.getValue(), contexts.back());
    if (failed(result))
      return failure();
    for (Operation *op = store; !waiting.empty(); op = op->getPrevNode()) {
      auto found = waiting.find(op);
      if (found == waiting.end())
        continue;
      SmallVector<Need *, 1> own = std::move(found->second);
      waiting.erase(found);
      Operation *last = op;
      for (Need *need : own)
        if (failed(expand(op, *need, descend, last)))
          return failure();
      order.insert(order.end(), own.rbegin(), own.rend());
      for (visited.push_back(op); visited.back() != last;)
        visited.push_back(visited.back()->getOperand(0).getDefiningOp());
    }
    for (Need *need : llvm::reverse(order)) {
      SmallVector<Value, 3> operands;
      for (Need *operand : need->operands)
        if (operand)
          operands.push_back(operand->value);
      need->value = build(need->op, *need->context, *need->inner, operands);
    }
    return (*result)->value;
  }

  /// Erases those of the original ops that nothing uses any more.
  void eraseOriginals() {
    for (Operation *op : visited)
      if (op->use_empty())
        op->erase();
  }

private:
  struct Need {
    Operation *op;
    const Context *context, *inner;
    /// Null for a buffer.
    std::array<Need *, 3> operands;
    Value value;
  };

  /// `last` becomes the op whose operands are needed.
  LogicalResult expand(Operation *op, Need &need, Descend descend,
                       Operation *&last) {
    if (isa<ReduceOp, MovementOp>(op)) {
      last = descend(op, contexts.emplace_back(*need.context));
      need.inner = &contexts.back();
    }
    for (auto [operand, operandNeed] :
         llvm::zip(last->getOperands(), need.operands)) {
      if (isa<MemRefType>(operand.getType()))
        continue;
      FailureOr<Need *> found = require(operand, *need.inner);
      if (failed(found))
        return failure();
      operandNeed = *found;
    }
    return success();
  }

  FailureOr<Need *> require(Value tensor, const Context &context) {
    Operation *op = tensor.getDefiningOp();
    if (!op || op->getBlock() != block || !isViewable(op))
      return emitError(tensor.getLoc(),
                       "cannot lower this tensor: a kernel "
                       "computes from loads and uniform constants");
    SmallVector<Need *, 1> &existing = waiting[op];
    for (Need *need : existing)
      if (need->context == &context || *need->context == context)
        return need;
    needs.push_back({op, &context, &context});
    return existing.emplace_back(&needs.back());
  }

  Block *block = nullptr;
  std::deque<Context> contexts;
  std::deque<Need> needs;
  /// The needs of the ops that the walk has yet to reach.
  llvm::SmallDenseMap<Operation *, SmallVector<Need *, 1>, 16> waiting;
  /// In both, users come before the ops that they use.
  std::deque<Need *> order;
  std::deque<Operation *> visited;
};

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_LOWERING_REBUILDER_H
