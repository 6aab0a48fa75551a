#include "Widening.h"

#include "RewriteBench/Dialect/UOps.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static bool isWideningCast(CastOp op) {
  return isNarrowFloat(getElementTypeOrSelf(op.getInput())) &&
         getElementTypeOrSelf(op.getType()).isF32();
}

/// Has `mover` move `narrow` instead, and returns the cast that follows it.
static CastOp widenAfter(Operation *mover, Value narrow) {
  Value moved = mover->getResult(0);
  auto wide = cast<RankedTensorType>(moved.getType());
  mover->setOperand(0, narrow);
  moved.setType(wide.clone(getElementTypeOrSelf(narrow)));
  OpBuilder builder(mover->getNextNode());
  auto widening = CastOp::create(builder, mover->getLoc(), wide, moved);
  moved.replaceAllUsesExcept(widening, widening);
  return widening;
}

void bench::sinkWideningCasts(Block &body) {
  auto pending = llvm::filter_to_vector(body.getOps<CastOp>(), isWideningCast);
  while (!pending.empty()) {
    CastOp widening = pending.pop_back_val();
    Value narrow = widening.getInput();
    for (OpOperand &use : llvm::make_early_inc_range(widening->getUses())) {
      Operation *user = use.getOwner();
      if (isa<MovementOp, GatherOp>(user))
        pending.push_back(widenAfter(user, narrow));
      else if (isa<CastOp>(user) &&
               user->getResult(0).getType() == narrow.getType())
        user->getResult(0).replaceAllUsesWith(narrow);
      else
        use.set(OpBuilder(user).clone(*widening)->getResult(0));
    }
  }
}
