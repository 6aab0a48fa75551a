//===- Derivatives.cpp ----------------------------------------------------===//
//
// The gradients of elementwise ops and reductions.
//
//===----------------------------------------------------------------------===//

#include "Gradients.h"
#include "RewriteBench/Frontend/Functions.h"

#include <numbers>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

static Tensor isZeroAt(const Tensor &x) { return x.equals(x.full(0)); }

static Tensor zeroWhere(const Tensor &condition, const Tensor &x) {
  return condition.select(x.full(0), x);
}

/// The float that `value` holds everywhere, or null.
static FloatAttr broadcastFloat(Value value) {
  while (isa_and_present<ExpandOp, ReshapeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return dyn_cast_if_present<FloatAttr>(getUniformConstant(value));
}

/// A constant wins a tie, as in PyTorch's `relu` and `clamp`. Two tensors share
/// it, as in `torch.maximum`.
static Tensor extremumGradient(OpOperand &operand, const Tensor &gradient) {
  Operation *op = operand.getOwner();
  Tensor own = gradient.sibling(operand.get());
  Tensor other =
      gradient.sibling(op->getOperand(1 - operand.getOperandNumber()));
  FloatAttr bound = broadcastFloat(other.getValue());
  // For a ReLU, test its result, which is stored anyway, rather than its input.
  if (bound && bound.getValue().isZero())
    own = gradient.sibling(op->getResult(0));
  auto [low, high] =
      isa<MaxOp>(op) ? std::pair(own, other) : std::pair(other, own);
  if (bound)
    return zeroWhere(low <= high, gradient);
  Tensor tied = low.equals(high);
  Tensor share = tied.select(gradient * 0.5, gradient);
  return zeroWhere(low < high, share);
}

Factors bench::elementwiseGradient(OpOperand &operand, const Tensor &gradient) {
  auto op = cast<AluOp>(operand.getOwner());
  bool isFirst = operand.getOperandNumber() == 0;
  const Tensor &g = gradient;
  Tensor x = g.sibling(op->getOperands().front()),
         y = g.sibling(op->getOperands().back()),
         result = g.sibling(op->getResult(0));
  // An infinite slope must not turn a gradient of zero into NaN: composite ops
  // overflow in branches that they do not take, as ELU does.
  auto keepZeros = [&](const Tensor &scaled) {
    return zeroWhere(isZeroAt(g), scaled);
  };
  switch (op.getAluKind()) {
  case AluKind::Add:
  case AluKind::Tf32:
    return g;
  case AluKind::Neg:
    return -g;
  case AluKind::Sub:
    return isFirst ? g : -g;
  case AluKind::Mul:
    return {g, isFirst ? y : x};
  case AluKind::Div:
    if (broadcastFloat(y.getValue()))
      return g / y;
    return keepZeros(isFirst ? g / y : -(g * result) / y);
  case AluKind::Exp:
    return keepZeros(g * result);
  case AluKind::Log:
    return keepZeros(g / x);
  case AluKind::Sqrt:
    return keepZeros(g / (result * 2));
  case AluKind::Erf:
    return g * ((-(x * x)).apply<ExpOp>() * (2 * std::numbers::inv_sqrtpi));
  case AluKind::Tanh:
    return g * (-(result * result) + 1);
  case AluKind::Sin:
    return g * x.apply<CosOp>();
  case AluKind::Cos:
    return g * -x.apply<SinOp>();
  case AluKind::Rem:
    return isFirst ? g : g * ((result - x) / y);
  case AluKind::Pow: {
    Tensor slope =
        isFirst ? y * x.apply<PowOp>(y - 1) : result * x.apply<LogOp>();
    return keepZeros(g * zeroWhere(isZeroAt(isFirst ? y : result), slope));
  }
  case AluKind::Max:
  case AluKind::Min:
    return extremumGradient(operand, g);
  case AluKind::Where:
    return operand.getOperandNumber() == 1 ? x.select(g, g.full(0))
                                           : zeroWhere(x, g);
  case AluKind::Cast:
    return g.cast(x.elementType());
  default:
    llvm_unreachable("no gradient flows through this op");
  }
}

/// The result of `op`, or a tensor of that shape, repeated for every term.
static Tensor spreadOverTerms(ReduceOp op, const Tensor &reduced) {
  Tensor x = reduced.sibling(op.getInput());
  return keepAxes(reduced, x, op.getAxes()).expand(x.shape());
}

/// True at the first term that equals the extremum, as in PyTorch's pooling.
static Tensor isFirstExtremum(ReduceOp op, const Tensor &x) {
  Shape terms(x.rank(), 1);
  for (int64_t axis : op.getAxes())
    terms[axis] = x.dim(axis);
  int64_t count = llvm::product_of(terms);
  Tensor number = x.iota(terms).expand(x.shape()).cast(
      llvm::isInt<32>(count) ? DType::I32 : DType::I64);
  // The op's own result may be stored in a lower precision than its terms.
  Tensor wins =
      x.equals(spreadOverTerms(op, x.reduce(op.getKind(), op.getAxes())));
  Tensor first = (wins | x.differsFrom(x))
                     .select(number, number.full(double(count)))
                     .reduce(ReduceKind::Min, op.getAxes());
  return number.equals(spreadOverTerms(op, first));
}

/// For each term, the product of the others. It never divides by zero.
static Tensor productOfOthers(ReduceOp op, const Tensor &x) {
  Tensor isZero = isZeroAt(x), ownZeros = isZero.cast(DType::I64);
  Tensor nonZero = isZero.select(x.full(1), x);
  Tensor others =
      spreadOverTerms(op, nonZero.reduce(ReduceKind::Prod, op.getAxes())) /
      nonZero;
  return zeroWhere(ownZeros < spreadOverTerms(op, ownZeros.sum(op.getAxes())),
                   others);
}

Tensor bench::reductionGradient(ReduceOp op, const Tensor &gradient) {
  Tensor x = gradient.sibling(op.getInput());
  Tensor spread = spreadOverTerms(op, gradient);
  if (op.getKind() == ReduceKind::Sum)
    return spread;
  if (op.getKind() == ReduceKind::Prod)
    return spread * productOfOthers(op, x);
  Tensor isChosen = isFirstExtremum(op, x);
  return isChosen.select(spread, spread.full(0));
}

template <typename Op>
static Op soleUser(Value value) {
  return value.hasOneUse() ? dyn_cast<Op>(*value.user_begin()) : nullptr;
}

/// The only user of `reduction`, if that is `input Op reduction`, with the
/// reduced axes kept.
template <typename Op>
static Op combinedWithInput(ReduceOp reduction) {
  Shape kept(shapeOf(reduction.getInput()));
  for (int64_t axis : reduction.getAxes())
    kept[axis] = 1;
  auto reshape = soleUser<ReshapeOp>(reduction);
  if (!reshape || shapeOf(reshape) != ArrayRef(kept))
    return nullptr;
  auto expand = soleUser<ExpandOp>(reshape);
  Op user = expand ? soleUser<Op>(expand) : nullptr;
  return user && user.getLhs() == reduction.getInput() ? user : nullptr;
}

bool bench::onlyStabilizesSoftmax(ReduceOp op) {
  SubOp shifted =
      op.getKind() == ReduceKind::Max ? combinedWithInput<SubOp>(op) : nullptr;
  ExpOp weights = shifted ? soleUser<ExpOp>(shifted) : nullptr;
  return weights && weights.getResult().hasNUses(2) &&
         llvm::any_of(weights->getUsers(), [&](Operation *user) {
           auto sum = dyn_cast<ReduceOp>(user);
           return sum && sum.getKind() == ReduceKind::Sum &&
                  sum.getAxes() == op.getAxes() &&
                  combinedWithInput<DivOp>(sum);
         });
}
