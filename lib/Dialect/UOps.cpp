//===- UOps.cpp -----------------------------------------------------------===//
//
// The ops' verifiers, and the view that each movement op stands for.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/UOps.h"

#include "llvm/ADT/SmallPtrSet.h"

#include <cmath>

using namespace mlir;
using namespace mlir::uop;

#define GET_OP_CLASSES
#include "RewriteBench/Dialect/UOpOps.cpp.inc"

//===----------------------------------------------------------------------===//
// Leaves and elementwise ops
//===----------------------------------------------------------------------===//

OpFoldResult ConstOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult ConstOp::verify() {
  if (!isa<IntegerAttr, FloatAttr, DenseIntOrFPElementsAttr>(getValue()))
    return emitOpError("needs a number or a dense tensor of numbers");
  return success();
}

LogicalResult ParamOp::verify() {
  double low = getLow().convertToDouble(), high = getHigh().convertToDouble();
  if (!std::isfinite(high - low) || low > high)
    return emitOpError("needs finite bounds with low <= high");
  return success();
}

LogicalResult CastOp::verify() {
  if (getBoolLike(getInput().getType()) != getBoolLike(getType()))
    return emitOpError("cannot change the shape");
  return success();
}

//===----------------------------------------------------------------------===//
// Graph form
//===----------------------------------------------------------------------===//

static LogicalResult verifyResultShape(Operation *op,
                                       ArrayRef<int64_t> expected) {
  if (shapeOf(op->getResult(0)) == expected)
    return success();
  return op->emitOpError("must have the shape [") << expected << "]";
}

static LogicalResult verifyAxes(Operation *op, ArrayRef<int64_t> axes) {
  auto rank = int64_t(shapeOf(op->getOperand(0)).size());
  for (auto [index, axis] : llvm::enumerate(axes)) {
    if (axis < 0 || axis >= rank)
      return op->emitOpError("has no axis ") << axis << " at rank " << rank;
    if (llvm::is_contained(axes.take_front(index), axis))
      return op->emitOpError("names axis ") << axis << " twice";
  }
  return success();
}

/// Checks that `part`, placed at `offsets`, lies within `whole`.
static LogicalResult verifyFits(Operation *op, ArrayRef<int64_t> part,
                                ArrayRef<int64_t> offsets,
                                ArrayRef<int64_t> whole) {
  if (!llvm::all_equal({part.size(), offsets.size(), whole.size()}))
    return op->emitOpError("needs one rank for input, offsets and result");
  for (auto [axis, size, offset, room] : llvm::enumerate(part, offsets, whole))
    if (offset < 0 || offset > room - size)
      return op->emitOpError("cannot fit ")
             << size << " elements at offset " << offset << " into " << room
             << " on axis " << axis;
  return success();
}

LogicalResult ReshapeOp::verify() {
  if (getInput().getType().getNumElements() != getType().getNumElements())
    return emitOpError("cannot change the number of elements");
  return success();
}

ViewStack ReshapeOp::asViews() { return {View::contiguous(shapeOf(*this))}; }

LogicalResult ExpandOp::verify() {
  if (getInput().getType().getRank() != getType().getRank())
    return emitOpError("cannot change the rank");
  for (auto [axis, from, to] :
       llvm::enumerate(shapeOf(getInput()), shapeOf(*this)))
    if (from != to && from != 1)
      return emitOpError("cannot expand axis ")
             << axis << " from " << from << " to " << to;
  return success();
}

ViewStack ExpandOp::asViews() {
  View view = View::contiguous(shapeOf(getInput()));
  for (auto [axis, extent] : llvm::zip_equal(view.axes, shapeOf(*this)))
    axis.extent = axis.high = extent;
  return {view};
}

LogicalResult PermuteOp::verify() {
  ArrayRef<int64_t> input = shapeOf(getInput());
  if (getOrder().size() != input.size())
    return emitOpError("must name each of the ") << input.size() << " axes";
  if (failed(verifyAxes(*this, getOrder())))
    return failure();
  return verifyResultShape(
      *this,
      llvm::map_to_vector(getOrder(), [&](int64_t i) { return input[i]; }));
}

ViewStack PermuteOp::asViews() {
  View input = View::contiguous(shapeOf(getInput()));
  View view;
  for (int64_t axis : getOrder())
    view.axes.push_back(input.axes[axis]);
  return {view};
}

LogicalResult PadOp::verify() {
  return verifyFits(*this, shapeOf(getInput()), getOffsets(), shapeOf(*this));
}

ViewStack PadOp::asViews() {
  View view = View::contiguous(shapeOf(getInput()));
  for (auto [axis, offset, extent] :
       llvm::zip_equal(view.axes, getOffsets(), shapeOf(*this))) {
    view.offset -= offset * axis.stride;
    axis = {extent, axis.stride, offset, offset + axis.extent};
  }
  return {view};
}

LogicalResult ShrinkOp::verify() {
  return verifyFits(*this, shapeOf(*this), getOffsets(), shapeOf(getInput()));
}

ViewStack ShrinkOp::asViews() {
  View view = View::contiguous(shapeOf(getInput()));
  for (auto [axis, offset, extent] :
       llvm::zip_equal(view.axes, getOffsets(), shapeOf(*this))) {
    view.offset += offset * axis.stride;
    axis.extent = axis.high = extent;
  }
  return {view};
}

LogicalResult FlipOp::verify() {
  return success(succeeded(verifyAxes(*this, getAxes())) &&
                 succeeded(verifyResultShape(*this, shapeOf(getInput()))));
}

ViewStack FlipOp::asViews() {
  View view = View::contiguous(shapeOf(getInput()));
  for (int64_t index : getAxes()) {
    View::Axis &axis = view.axes[index];
    view.offset += (axis.extent - 1) * axis.stride;
    axis.stride = -axis.stride;
  }
  return {view};
}

static SmallVector<int64_t> dropAxes(ArrayRef<int64_t> shape,
                                     ArrayRef<int64_t> axes) {
  SmallVector<int64_t> kept;
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (!llvm::is_contained(axes, int64_t(axis)))
      kept.push_back(extent);
  return kept;
}

void ReduceOp::build(OpBuilder &builder, OperationState &state, ReduceKind kind,
                     Value input, ArrayRef<int64_t> axes) {
  auto type = cast<RankedTensorType>(input.getType());
  build(builder, state, type.clone(dropAxes(type.getShape(), axes)), kind,
        input, axes);
}

LogicalResult ReduceOp::verify() {
  if (failed(verifyAxes(*this, getAxes())))
    return failure();
  return verifyResultShape(*this, dropAxes(shapeOf(getInput()), getAxes()));
}

//===----------------------------------------------------------------------===//
// View and index forms
//===----------------------------------------------------------------------===//

/// Checks that `attr` has the shape of `tensor`, and that each view stays
/// within the next, and the last within `data` if there is any.
static LogicalResult verifyViews(Operation *op, ArrayAttr attr, Value tensor,
                                 Value data) {
  ViewStack views = toViews(attr);
  if (ArrayRef<int64_t>(views.front().shape()) != shapeOf(tensor))
    return op->emitOpError("needs a first view in the tensor's shape");
  for (auto [index, view] : llvm::enumerate(views)) {
    bool isLast = index + 1 == views.size();
    if (view.isEmpty() || (isLast && !data))
      continue;
    int64_t size =
        isLast ? llvm::product_of(shapeOf(data)) : views[index + 1].elements();
    auto range = view.positionRange();
    if (!range || range->first < 0 || range->second >= size)
      return op->emitOpError("has view ") << index << " reach outside the "
                                          << size << " elements beneath it";
  }
  return success();
}

static LogicalResult verifyNeverLoaded(Operation *store, Value buffer) {
  if (llvm::any_of(buffer.getUsers(),
                   llvm::IsaPred<LoadOp, LoadAtOp, GatherOp>))
    return store->emitOpError("writes a buffer that the kernel also reads");
  return success();
}

LogicalResult ViewOp::verify() {
  return verifyViews(*this, getViews(), *this, getInput());
}

ViewStack ViewOp::asViews() { return toViews(getViews()); }

LogicalResult ValidOp::verify() {
  return verifyViews(*this, getViews(), *this, nullptr);
}

LogicalResult IotaOp::verify() {
  return getViews() ? verifyViews(*this, getViewsAttr(), *this, nullptr)
                    : success();
}

ViewStack IotaOp::asViews() {
  return getViews() ? toViews(getViewsAttr())
                    : ViewStack{View::contiguous(shapeOf(*this))};
}

LogicalResult LoadOp::verify() {
  return verifyViews(*this, getViews(), *this, getBuffer());
}

LogicalResult StoreOp::verify() {
  if (isMasked(toViews(getViews())))
    return emitOpError("cannot have a mask");
  if (failed(verifyViews(*this, getViews(), getValue(), getBuffer())))
    return failure();
  return verifyNeverLoaded(*this, getBuffer());
}

LogicalResult StoreAtOp::verify() {
  return verifyNeverLoaded(*this, getBuffer());
}

LogicalResult ReduceOverOp::verify() {
  SmallPtrSet<Value, 4> seen;
  for (Value range : getRanges())
    if (!range.getDefiningOp<RangeOp>() || !seen.insert(range).second)
      return emitOpError("must reduce over distinct uop.range values");
  return success();
}
