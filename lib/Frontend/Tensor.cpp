#include "RewriteBench/Frontend/Tensor.h"
#include "RewriteBench/Dialect/Text.h"

using namespace mlir;
using namespace mlir::bench;

Tensor Tensor::full(double number) const {
  Type element = elementType();
  if (!isa<FloatType>(element))
    return wrap(uop::createUniform(*builder, loc, value.getType(),
                                   saturateTo(DType::I64, number)));
  return wrap(uop::createUniform(*builder, loc, value.getType(),
                                 FloatAttr::get(element, number)));
}

Tensor Tensor::allTrue() const {
  return wrap(
      uop::createUniform(*builder, loc, uop::getBoolLike(value.getType()), 1));
}

Tensor Tensor::constant(const TensorRef &contents) const {
  DenseElementsAttr values = toElementsAttr(loc.getContext(), contents);
  return wrap(uop::ConstOp::create(*builder, loc, values.getType(), values));
}

Tensor Tensor::iota(ArrayRef<int64_t> newShape) const {
  return wrap(uop::IotaOp::create(
      *builder, loc, RankedTensorType::get(newShape, builder->getI64Type()),
      ArrayAttr()));
}

Tensor Tensor::reshape(ArrayRef<int64_t> newShape) const {
  if (newShape == uop::shapeOf(value))
    return *this;
  return wrap(uop::ReshapeOp::create(*builder, loc, typeWith(newShape), value));
}

Tensor Tensor::permute(ArrayRef<int64_t> order) const {
  Shape newShape(
      llvm::map_range(order, [&](int64_t axis) { return dim(axis); }));
  return wrap(
      uop::PermuteOp::create(*builder, loc, typeWith(newShape), value, order));
}

Tensor Tensor::expand(ArrayRef<int64_t> newShape) const {
  Shape aligned = shape();
  if (aligned.size() < newShape.size())
    aligned.insert(aligned.begin(), newShape.size() - aligned.size(), 1);
  Tensor input = reshape(aligned);
  if (newShape == ArrayRef(aligned))
    return input;
  return wrap(
      uop::ExpandOp::create(*builder, loc, typeWith(newShape), input.value));
}

Tensor Tensor::pad(ArrayRef<int64_t> before, ArrayRef<int64_t> after) const {
  Shape newShape = shape();
  for (auto [extent, low, high] : llvm::zip_equal(newShape, before, after))
    extent += low + high;
  if (newShape == shape())
    return *this;
  return wrap(
      uop::PadOp::create(*builder, loc, typeWith(newShape), value, before));
}

Tensor Tensor::shrink(ArrayRef<int64_t> offsets,
                      ArrayRef<int64_t> newShape) const {
  if (newShape == uop::shapeOf(value))
    return *this;
  return wrap(
      uop::ShrinkOp::create(*builder, loc, typeWith(newShape), value, offsets));
}

Tensor Tensor::flip(ArrayRef<int64_t> axes) const {
  return wrap(uop::FlipOp::create(*builder, loc, value.getType(), value, axes));
}

Tensor Tensor::reduce(uop::ReduceKind kind, ArrayRef<int64_t> axes) const {
  return wrap(uop::ReduceOp::create(*builder, loc, kind, value, axes));
}

Tensor Tensor::cast(Type element) const {
  return wrap(uop::CastOp::create(
      *builder, loc, RankedTensorType::get(shape(), element), value));
}

Tensor Tensor::cast(DType dtype) const {
  Type element = typeOf(loc.getContext(), dtype);
  return element == elementType() ? *this : cast(element);
}

Tensor Tensor::gather(const Tensor &positions) const {
  return wrap(uop::GatherOp::create(*builder, loc, typeWith(positions.shape()),
                                    value, positions.value));
}

Shape Tensor::broadcastShape(ArrayRef<Tensor> tensors) {
  Shape common;
  for (const Tensor &tensor : tensors) {
    Shape own = tensor.shape();
    if (own.size() > common.size())
      std::swap(own, common);
    for (auto [result, extent] :
         llvm::zip(llvm::reverse(common), llvm::reverse(own)))
      if (result == 1)
        result = extent;
  }
  return common;
}
