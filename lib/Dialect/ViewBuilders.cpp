#include "RewriteBench/Dialect/ViewBuilders.h"

#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace mlir::uop;

bool uop::isViewable(Operation *op) {
  if (isa<LoadOp, ValidOp, IotaOp>(op))
    return true;
  if (auto constant = dyn_cast<ConstOp>(op))
    return getUniformConstant(constant) != nullptr;
  // A view cannot describe a tensor without elements.
  if (isa<ReduceOp, MovementOp>(op))
    return !llvm::is_contained(shapeOf(op->getOperand(0)), 0);
  if (auto gather = dyn_cast<GatherOp>(op))
    return isa<MemRefType>(gather.getSource().getType());
  return isa<AluOp>(op);
}

ViewStack uop::getOperandViews(Operation *op, ArrayRef<View> views) {
  if (auto movement = dyn_cast<MovementOp>(op))
    return composeViews(views, movement.asViews());
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return viewsBeforeReduce(views, shapeOf(reduce.getInput()),
                             reduce.getAxes());
  return ViewStack(views);
}

Operation *uop::descendMovement(MovementOp op, ViewStack &views) {
  while (true) {
    if (!isa<ReshapeOp>(op))
      appendViews(views, op.asViews());
    auto next = op->getOperand(0).getDefiningOp<MovementOp>();
    if (!next || !next->hasOneUse() || next->getBlock() != op->getBlock() ||
        llvm::is_contained(shapeOf(next->getOperand(0)), 0))
      return op;
    op = next;
  }
}

static bool isUnchanged(Operation *op, ArrayRef<View> views,
                        ValueRange operands) {
  if (auto load = dyn_cast<LoadOp>(op);
      isa<ReduceOp>(op) || (load && load.getViews().size() > 1))
    return false;
  return llvm::equal(op->getOperands().take_back(operands.size()), operands) &&
         isIdentity(views, shapeOf(op->getResult(0)));
}

/// Whether the op yields +0 when all its operands are +0.
static bool keepsZero(AluKind kind) {
  return !llvm::is_contained({AluKind::Neg, AluKind::Exp, AluKind::Log,
                              AluKind::Cos, AluKind::Div, AluKind::Rem,
                              AluKind::Pow, AluKind::Le, AluKind::Eq},
                             kind);
}

static Value zeroOutsideMask(OpBuilder &builder, Value value,
                             ArrayRef<View> views) {
  if (!isMasked(views))
    return value;
  Location loc = value.getLoc();
  Value valid = ValidOp::create(builder, loc, getBoolLike(value.getType()),
                                toAttr(builder.getContext(), views));
  Value zero = createUniform(builder, loc, value.getType(), 0);
  return WhereOp::create(builder, loc, valid, value, zero);
}

Value uop::buildViewed(OpBuilder &builder, Operation *op, ArrayRef<View> views,
                       ValueRange operands) {
  assert(isViewable(op) && "no view passes through this op");
  if (isa<MovementOp>(op))
    return operands.front();
  if (isUnchanged(op, views, operands))
    return op->getResult(0);
  Location loc = op->getLoc();
  auto type = RankedTensorType::get(views.front().shape(),
                                    getElementTypeOrSelf(op->getResult(0)));
  auto stackedOn = [&](ArrayAttr inner) {
    return toAttr(builder.getContext(), composeViews(views, toViews(inner)));
  };
  if (auto load = dyn_cast<LoadOp>(op))
    return LoadOp::create(builder, loc, type, load.getBuffer(),
                          stackedOn(load.getViews()));
  if (auto valid = dyn_cast<ValidOp>(op))
    return ValidOp::create(builder, loc, type, stackedOn(valid.getViews()));
  if (auto iota = dyn_cast<IotaOp>(op))
    return IotaOp::create(
        builder, loc, type,
        toAttr(builder.getContext(), composeViews(views, iota.asViews())));
  if (auto gather = dyn_cast<GatherOp>(op))
    return zeroOutsideMask(builder,
                           GatherOp::create(builder, loc, type,
                                            gather.getSource(),
                                            operands.front()),
                           views);
  if (auto constant = dyn_cast<ConstOp>(op))
    return zeroOutsideMask(
        builder,
        createUniform(builder, loc, type, getUniformConstant(constant)), views);
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    // Every kind of reduction takes zeros to zero, so a mask needs no `where`.
    int64_t end = type.getRank() + int64_t(reduce.getAxes().size());
    return ReduceOp::create(builder, loc, type, reduce.getKind(),
                            operands.front(),
                            llvm::to_vector(llvm::seq(type.getRank(), end)));
  }
  OperationState state(loc, op->getName(), operands, type);
  Value result = builder.create(state)->getResult(0);
  return keepsZero(cast<AluOp>(op).getAluKind())
             ? result
             : zeroOutsideMask(builder, result, views);
}
