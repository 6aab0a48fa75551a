//===- Scatter.cpp --------------------------------------------------------===//
//
// The gradient of a gather. No op scatters, so each element of the source
// compares its own index with those that were looked up. That is affordable
// because only the gathered axis is compared: an embedding compares rows.
//
//===----------------------------------------------------------------------===//

#include "Gradients.h"
#include "RewriteBench/Frontend/Indexing.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

namespace {
/// A gather that takes `index` along one axis of its source, and yields zero
/// for an index outside that axis.
struct AxisLookup {
  Value index;
  Shape sourceShape;
  int64_t axis = 0;
  /// The axes of the result that run along the source's others, each with the
  /// source's. Both ascend.
  SmallVector<std::pair<int64_t, int64_t>> keptAxes;
};
} // namespace

/// The positions that `value` holds, if it is an iota seen through one view.
static std::optional<View> viewOfIota(Value value) {
  ViewStack views{View::contiguous(shapeOf(value))};
  while (auto movement = value.getDefiningOp<MovementOp>()) {
    if (isa<PadOp>(movement))
      return std::nullopt;
    appendViews(views, movement.asViews());
    value = movement->getOperand(0);
  }
  if (!value.getDefiningOp<IotaOp>() || views.size() > 1)
    return std::nullopt;
  return views.front();
}

/// Whether `condition` is `-1 < index & index < extent`.
static bool checksRange(Value condition, Value index, int64_t extent) {
  auto both = condition.getDefiningOp<AndOp>();
  if (!both)
    return false;
  auto above = both.getLhs().getDefiningOp<LtOp>(),
       below = both.getRhs().getDefiningOp<LtOp>();
  return above && below && above.getRhs() == index && below.getLhs() == index &&
         getIntegerConstant(above.getLhs()) == -1 &&
         getIntegerConstant(below.getRhs()) == extent;
}

/// Recognises positions of the form `index * stride + others`. Either the index
/// is checked against an axis, as `take` and `takeAlongAxis` do, or `others`
/// fill the stride, so that whole rows are read.
static std::optional<AxisLookup> matchAxisLookup(GatherOp op) {
  Value position = op.getPositions();
  auto guarded = position.getDefiningOp<WhereOp>();
  if (guarded && getIntegerConstant(guarded.getOnFalse()) == -1)
    position = guarded.getOnTrue();
  auto sum = position.getDefiningOp<AddOp>();
  auto scaled = (sum ? sum.getLhs() : position).getDefiningOp<MulOp>();
  std::optional<View> others = sum ? viewOfIota(sum.getRhs()) : View();
  int64_t stride = scaled ? getIntegerConstant(scaled.getRhs()).value_or(0) : 0;
  if (stride <= 0 || !others || others->offset != 0)
    return std::nullopt;

  AxisLookup lookup{scaled.getLhs(), Shape(shapeOf(op.getSource()))};
  if (!guarded) {
    int64_t elements = llvm::product_of(lookup.sourceShape);
    lookup.sourceShape = {elements / stride};
    for (const View::Axis &own : others->axes)
      if (own.stride != 0)
        lookup.sourceShape.push_back(own.extent);
    if (llvm::product_of(lookup.sourceShape) != elements)
      return std::nullopt;
  }
  Shape strides = rowMajorStrides(lookup.sourceShape);
  auto rank = int64_t(strides.size());
  auto isIndexed = [&](int64_t axis) {
    return strides[axis] == stride &&
           (guarded ? checksRange(guarded.getCondition(), lookup.index,
                                  lookup.sourceShape[axis])
                    : axis == 0);
  };
  while (lookup.axis < rank && !isIndexed(lookup.axis))
    ++lookup.axis;
  if (lookup.axis == rank)
    return std::nullopt;
  int64_t next = 0;
  for (auto [index, own] : llvm::enumerate(others->axes)) {
    if (own.extent == 1 || own.stride == 0)
      continue;
    while (next < rank && strides[next] != own.stride)
      ++next;
    if (next == rank || next == lookup.axis ||
        lookup.sourceShape[next] < own.extent)
      return std::nullopt;
    lookup.keptAxes.emplace_back(index, next++);
  }
  return lookup;
}

/// `x`, computed again with extent 1 on the axes along which it is seen not to
/// vary, within `depth` elementwise ops.
static Tensor withoutBroadcasts(const Tensor &x, int depth) {
  Operation *op = x.getValue().getDefiningOp();
  if (getUniformConstant(x.getValue()))
    return x.shrink(Shape(x.rank(), 0), Shape(x.rank(), 1));
  if (depth == 0 || !isa_and_present<AluOp>(op))
    return beforeExpand(x);
  SmallVector<Tensor, 3> operands;
  for (Value operand : op->getOperands())
    operands.push_back(withoutBroadcasts(x.sibling(operand), depth - 1));
  Shape shape = Tensor::broadcastShape(operands);
  if (shape == x.shape())
    return x;
  auto values = llvm::map_to_vector(operands, [&](const Tensor &operand) {
    return operand.expand(shape).getValue();
  });
  OperationState state(x.getLoc(), op->getName(), values,
                       RankedTensorType::get(shape, x.elementType()));
  return x.sibling(x.getBuilder().create(state)->getResult(0));
}

/// `x`, which broadcasts to the gather's result of `shape`, rearranged to have
/// the source's axes, and then one axis that runs over the lookups.
static Tensor alignWithSource(const AxisLookup &lookup, const Tensor &x,
                              Shape shape) {
  Shape order, aligned(lookup.sourceShape.size() + 1, 1);
  for (auto [own, source] : lookup.keptAxes) {
    order.push_back(own);
    aligned[source] = shape[own] = x.dim(own);
  }
  for (int64_t axis : llvm::seq(x.rank())) {
    if (llvm::is_contained(order, axis))
      continue;
    order.push_back(axis);
    aligned.back() *= shape[axis];
  }
  return x.expand(shape).permute(order).reshape(aligned);
}

Expected<Tensor> bench::gatherGradient(GatherOp op, const Tensor &gradient) {
  Tensor source = gradient.sibling(op.getSource());
  std::optional<AxisLookup> matched = matchAxisLookup(op);
  if (!matched &&
      double(source.elements()) * double(gradient.elements()) > 0x1p36)
    return makeError("it gathers {0} of {1} elements along no one axis, and "
                     "comparing each with each would take too long",
                     gradient.elements(), source.elements());
  AxisLookup lookup =
      matched.value_or(AxisLookup{op.getPositions(), {source.elements()}});
  int64_t axis = lookup.axis;

  // Three ops are enough to look through the wrapping of negative indices, and
  // the cast before it.
  Tensor index = alignWithSource(
      lookup, withoutBroadcasts(gradient.sibling(lookup.index), /*depth=*/3),
      gradient.shape());
  Tensor terms = alignWithSource(lookup, gradient, gradient.shape());
  int64_t last = terms.rank() - 1, count = terms.dim(last),
          extent = lookup.sourceShape[axis];
  auto sumForEach = [&](const Tensor &wanted) {
    // Expand before comparing, so that the comparisons are fused and not
    // stored.
    Tensor isWanted =
        index.expand(Tensor::broadcastShape({terms, wanted})).equals(wanted);
    Tensor chosen = isWanted.cast(terms.elementType()) * terms;
    return count == 1 ? chosen.reshape(replaceAxis(chosen.shape(), last, {}))
                      : chosen.sum(last);
  };
  Tensor everyIndex = alongAxis(index.iota(extent), axis, index.rank());

  Tensor total = [&] {
    if (count == 1 || 2 * count > extent ||
        index.elements() == terms.elements())
      return sumForEach(everyIndex);
    // Few rows of a large table were looked up. Sum for just those, and have
    // each row of the table fetch the sum of its first use.
    Shape order = axisRange(0, index.rank());
    std::swap(order[axis], order[last]);
    Tensor sums = sumForEach(index.permute(order));
    Tensor isUse = index.equals(everyIndex);
    Tensor use = coordinates(isUse, last);
    Tensor firstUse = isUse.select(use, use.full(double(count)))
                          .reduce(ReduceKind::Min, last);
    return takeAlongAxis(
        sums, axis, firstUse.expand(replaceAxis(sums.shape(), axis, extent)));
  }();
  Shape missing = lookup.sourceShape;
  for (auto [amount, covered] : llvm::zip_equal(missing, total.shape()))
    amount -= covered;
  return total.pad(Shape(total.rank(), 0), missing).reshape(source.shape());
}
