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
  /// Gives the context of the tensor operands of an op that is needed in one.
  using Descend = function_ref<Context(Operation *, const Context &)>;
  /// Builds an op, given its context and its operands' context and values.
  using Build = function_ref<Value(Operation *, const Context &,
                                   const Context &, ValueRange)>;

  FailureOr<Value> run(StoreOp store, Context context, Descend descend,
                       Build build) {
    block = store->getBlock();
    contexts.push_back(std::move(context));
    if (failed(require(store.getValue(), contexts.back())))
      return failure();

    for (Operation *op = store; op; op = op->getPrevNode()) {
      auto found = needsOf.find(op);
      if (found == needsOf.end())
        continue;
      visited.push_back(op);
      // A copy, since `require` adds to the map.
      for (Need *need : SmallVector<Need *, 1>(found->second))
        if (failed(expand(op, *need, descend)))
          return failure();
    }

    for (Operation *op : llvm::reverse(visited)) {
      for (Need *need : needsOf[op]) {
        auto operands = llvm::map_to_vector<3>(
            need->operands, [](Need *operand) { return operand->value; });
        need->value = build(op, *need->context, *need->inner, operands);
      }
    }
    return needs.front().value;
  }

  /// Erases those of the original ops that nothing uses any more.
  void eraseOriginals() {
    for (Operation *op : visited)
      if (op->use_empty())
        op->erase();
  }

private:
  struct Need {
    const Context *context, *inner;
    SmallVector<Need *, 3> operands;
    Value value;
  };

  LogicalResult expand(Operation *op, Need &need, Descend descend) {
    if (isa<ReduceOp, MovementOp>(op))
      need.inner = &contexts.emplace_back(descend(op, *need.context));
    for (Value operand : op->getOperands()) {
      if (isa<MemRefType>(operand.getType()))
        continue;
      FailureOr<Need *> operandNeed = require(operand, *need.inner);
      if (failed(operandNeed))
        return failure();
      need.operands.push_back(*operandNeed);
    }
    return success();
  }

  FailureOr<Need *> require(Value tensor, const Context &context) {
    Operation *op = tensor.getDefiningOp();
    if (!op || op->getBlock() != block || !isViewable(op))
      return emitError(tensor.getLoc(),
                       "cannot lower this tensor: a kernel "
                       "computes from loads and uniform constants");
    SmallVector<Need *, 1> &existing = needsOf[op];
    for (Need *need : existing)
      if (need->context == &context || *need->context == context)
        return need;
    needs.push_back({&context, &context});
    return existing.emplace_back(&needs.back());
  }

  Block *block = nullptr;
  std::deque<Context> contexts;
  std::deque<Need> needs;
  DenseMap<Operation *, SmallVector<Need *, 1>> needsOf;
  /// Users come before the ops that they use.
  SmallVector<Operation *, 32> visited;
};

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_LOWERING_REBUILDER_H
