//===- Recompute.cpp ------------------------------------------------------===//
//
// Gradients give a second user to values that a model only passes to a
// reduction, such as the padded windows of a pool. Storing those would take
// many times the memory of what they are computed from.
//
//===----------------------------------------------------------------------===//

#include "Gradients.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

namespace {
/// What computing a value again takes.
struct Recomputation {
  /// The stored elements that it reads.
  int64_t reads = 0;
  /// The ops that are copied. Zero if it is stored, or is a view of that.
  int64_t ops = 0;
};
} // namespace

/// Math functions are excluded: they are costly, and two kernels may round them
/// differently.
static bool isCheapAndExact(Operation *op) {
  return isa<AluOp>(op) &&
         !isa<ExpOp, LogOp, ErfOp, TanhOp, SinOp, CosOp, PowOp, RemOp>(op);
}

void bench::recomputeBroadcasts(Block &body) {
  constexpr int64_t mostOps = 16;
  DenseMap<Value, Recomputation> costs;
  auto stored = [](Value value) {
    return Recomputation{llvm::product_of(shapeOf(value))};
  };
  auto costOf = [&](Value value) {
    return costs.lookup_or(value, stored(value));
  };
  for (Operation &op : body.without_terminator()) {
    Value result = op.getResult(0);
    int64_t elements = stored(result).reads;
    Recomputation cost;
    for (Value operand : op.getOperands()) {
      cost.reads += costOf(operand).reads;
      cost.ops += costOf(operand).ops;
    }
    if (isa<IotaOp>(op) || getUniformConstant(result))
      costs[result] = {};
    else if (isa<MovementOp>(op) && cost.ops == 0)
      costs[result] = {std::min(cost.reads, elements)};
    else if (isa<ExpandOp>(op))
      costs[result] = stored(op.getOperand(0));
    else if ((isa<MovementOp>(op) || isCheapAndExact(&op)) &&
             cost.ops < mostOps && 2 * cost.reads <= elements)
      costs[result] = {cost.reads, cost.ops + 1};
  }

  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(body.without_terminator()))) {
    Value result = op.getResult(0);
    if (costOf(result).ops == 0)
      continue;
    OpBuilder builder(&op);
    builder.setInsertionPointAfter(&op);
    llvm::SetVector<Operation *> users(op.user_begin(), op.user_end());
    for (Operation *user : llvm::drop_begin(users))
      user->replaceUsesOfWith(result, builder.clone(op)->getResult(0));
  }
}
