//===- TensorRecipes.cpp --------------------------------------------------===//
//
// Random ops of the tensor dialect. A recipe's result has a static shape, and
// dynamic ones occur within recipes.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

/// Null unless `type` is a tensor with an axis, and small enough to be made
/// from a larger one.
static RankedTensorType asSmallTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getRank() > 0 && tensor.getRank() < 5 &&
                 tensor.getNumElements() <= 100
             ? tensor
             : nullptr;
}

static MaybeTerm tensorElement(Writer &w, Type type) {
  if (isa<ShapedType>(type) || !isStorable(type))
    return {};
  Extents shape = w.someShape();
  return w.op(type, "tensor.extract $0[$1] : #0",
              {w.make(RankedTensorType::get(shape, type)), w.position(shape)});
}

static MaybeTerm tensorFromScalars(Writer &w, Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return {};
  Type element = tensor.getElementType();
  if (w.oneIn(2))
    return w.op(type, "tensor.insert $0 into $1[$2] : $T",
                {w.make(element), w.make(type), w.position(tensor.getShape())});
  if (tensor.getNumElements() <= 6 && w.oneIn(2))
    return w.op(type, "tensor.from_elements $0 : $T",
                {w.make(element, tensor.getNumElements())});
  if (tensor.getRank() == 0 || w.oneIn(2))
    return w.op(type, "tensor.splat $0 : $T", {w.make(element)});
  Terms indices =
      w.fresh(SmallVector<Type>(tensor.getRank(), w.types.getIndexType()));
  return w.op(type, "tensor.generate {\n^bb0($0):$1} : $T",
              {declare(indices), w.scalarRegion(indices, [&] {
                 w.line("tensor.yield $0 : #0",
                        {convert(w, w.pickFrom(indices), element)});
               })});
}

/// A number from 0 to `most`, which is an SSA value at times.
static std::string someOffset(Writer &w, int64_t most) {
  return w.oneIn(4) ? w.within({0, most}).name
                    : fill("$0", {w.between(0, most)});
}

/// Places a slice of `sizes` within a tensor of `whole`.
static std::string someSlice(Writer &w, ArrayRef<int64_t> whole,
                             const Extents &sizes) {
  Words offsets;
  Extents strides;
  for (auto [extent, size] : llvm::zip_equal(whole, sizes)) {
    // Upstream's lowering may crash on a stride along an axis of size 1.
    bool hasRoom = size > 1 && 2 * (size - 1) < extent;
    strides.push_back(hasRoom && w.oneIn(2) ? 2 : 1);
    offsets.push_back(someOffset(w, extent - 1 - strides.back() * (size - 1)));
  }
  return fill("[$0] [$1] [$2]", {offsets, sizes, strides});
}

static MaybeTerm tensorSlice(Writer &w, Type type) {
  RankedTensorType tensor = asSmallTensor(type);
  if (!tensor)
    return {};
  Extents sizes(tensor.getShape());
  if (w.oneIn(3))
    sizes.insert(sizes.begin() + w.between(0, tensor.getRank()), 1);
  Extents whole = sizes;
  for (int64_t &extent : whole)
    extent += w.pick({0, 0, 1, 2, 3});
  return w.op(type, "tensor.extract_slice $0$1 : #0 to $T",
              {w.make(tensor.clone(whole)), someSlice(w, whole, sizes)});
}

static Extents somePart(Writer &w, ArrayRef<int64_t> shape) {
  Extents part;
  for (int64_t extent : shape)
    part.push_back(w.oneIn(3) ? extent : w.between(1, extent));
  return part;
}

static MaybeTerm tensorWithSlice(Writer &w, Type type) {
  RankedTensorType tensor = asSmallTensor(type);
  if (!tensor)
    return {};
  Extents sizes = somePart(w, tensor.getShape()), shape = sizes;
  if (auto *unit = llvm::find(shape, 1); unit != shape.end() && w.oneIn(2))
    shape.erase(unit);
  Term part = w.make(tensor.clone(shape));
  std::string slice = someSlice(w, tensor.getShape(), sizes);
  Term result = w.op(type, "tensor.insert_slice $0 into $1$2 : #0 into $T",
                     {part, w.make(type), slice});
  if (!w.oneIn(3))
    return result;
  // Moves the same slice, or another of its size.
  auto sameOrOther = [&] {
    return w.oneIn(2) ? slice : someSlice(w, tensor.getShape(), sizes);
  };
  part = w.op(part.type, "tensor.extract_slice $0$1 : #0 to $T",
              {result, sameOrOther()});
  return w.op(type, "tensor.insert_slice $0 into $1$2 : #0 into $T",
              {part, w.oneIn(2) ? result : w.leaf(type), sameOrOther()});
}

static Term padTo(Writer &w, RankedTensorType type, const Term &source,
                  const Words &low, const Words &high) {
  Type element = type.getElementType();
  Terms indices =
      w.fresh(SmallVector<Type>(type.getRank(), w.types.getIndexType()));
  Term padding = w.oneIn(2) ? w.literal(w.constant(element)) : w.leaf(element);
  return w.op(type, "tensor.pad $0 low[$1] high[$2] {\n^bb0($3):$4} : #0 to $T",
              {source, low, high, declare(indices), w.region({}, [&] {
                 w.line("tensor.yield $0 : #0",
                        {w.oneIn(6) ? convert(w, w.pickFrom(indices), element)
                                    : padding});
               })});
}

static MaybeTerm tensorPad(Writer &w, Type type) {
  RankedTensorType tensor = asSmallTensor(type);
  if (!tensor)
    return {};
  Extents part = somePart(w, tensor.getShape());
  Words low, high;
  for (auto [extent, size] : llvm::zip_equal(tensor.getShape(), part)) {
    int64_t before = w.between(0, extent - size);
    low.push_back(fill("$0", {before}));
    high.push_back(fill("$0", {extent - size - before}));
  }
  return padTo(w, tensor, w.make(tensor.clone(part)), low, high);
}

/// Cuts an axis to a length that is known only at run time, and may be 0. Then
/// pads it, or puts it into another tensor.
static MaybeTerm dynamicSlice(Writer &w, Type type) {
  RankedTensorType tensor = asSmallTensor(type);
  if (!tensor)
    return {};
  int64_t rank = tensor.getRank(), axis = w.between(0, rank - 1);
  Extents shape(tensor.getShape());
  int64_t extent = std::exchange(shape[axis], ShapedType::kDynamic);
  Term length = w.within({0, extent});
  Words sizes, zeros(rank, "0"), high = zeros;
  for (int64_t size : shape)
    sizes.push_back(ShapedType::isDynamic(size) ? length.name
                                                : fill("$0", {size}));
  std::string slice = fill("[$0] [$1] [$2]", {zeros, sizes, Extents(rank, 1)});
  Term part = w.op(tensor.clone(shape), "tensor.extract_slice $0$1 : #0 to $T",
                   {w.make(type), slice});
  if (w.oneIn(2))
    return w.op(type, "tensor.insert_slice $0 into $1$2 : #0 into $T",
                {part, w.make(type), slice});
  Term measured = w.op(length.type, "tensor.dim $0, $1 : #0",
                       {part, w.literal(length.type, axis)});
  high[axis] = w.op(length.type, "arith.subi $0, $1 : $T",
                    {w.literal(length.type, extent), measured})
                   .name;
  return padTo(w, tensor, part, zeros, high);
}

static MaybeTerm tensorConcat(Writer &w, Type type) {
  RankedTensorType tensor = asSmallTensor(type);
  if (!tensor)
    return {};
  int64_t axis = w.between(0, tensor.getRank() - 1);
  Extents shape(tensor.getShape());
  Terms parts;
  for (int64_t left = shape[axis]; left > 0; left -= shape[axis]) {
    shape[axis] = w.between(1, left);
    parts.push_back(w.make(tensor.clone(shape)));
  }
  return w.op(type, "tensor.concat dim($0) $1 : (#1) -> $T", {axis, parts});
}

static std::string axisGroup(int64_t first, int64_t count) {
  return fill("[$0]",
              {Extents(llvm::to_vector(llvm::seq(first, first + count)))});
}

static MaybeTerm tensorCollapse(Writer &w, Type type) {
  RankedTensorType tensor = asSmallTensor(type);
  if (!tensor)
    return {};
  int64_t split = w.between(0, tensor.getRank() - 1);
  Extents shape;
  Words groups;
  for (auto [axis, extent] : llvm::enumerate(tensor.getShape())) {
    int64_t count = int64_t(axis) == split || w.oneIn(4) ? 2 : 1;
    groups.push_back(axisGroup(int64_t(shape.size()), count));
    shape.append(w.factorize(extent, count));
  }
  return w.op(type, "tensor.collapse_shape $0 [$1] : #0 into $T",
              {w.make(tensor.clone(shape)), groups});
}

static MaybeTerm tensorExpand(Writer &w, Type type) {
  RankedTensorType tensor = asSmallTensor(type);
  if (!tensor || tensor.getRank() < 2)
    return {};
  Extents shape;
  Words groups;
  for (int64_t axis = 0, count = 0; axis < tensor.getRank(); axis += count) {
    count = w.between(1, tensor.getRank() - std::max<int64_t>(axis, 1));
    count += axis == 0 && w.oneIn(2);
    groups.push_back(axisGroup(axis, count));
    shape.push_back(llvm::product_of(tensor.getShape().slice(axis, count)));
  }
  if (int64_t(shape.size()) == tensor.getRank())
    return {};
  return w.op(
      type, "tensor.expand_shape $0 [$1] output_shape [$2] : #0 into $T",
      {w.make(tensor.clone(shape)), groups, Extents(tensor.getShape())});
}

/// Computes on tensors whose type has forgotten an extent.
static MaybeTerm tensorCasts(Writer &w, Type type) {
  RankedTensorType tensor = asSmallTensor(type);
  if (!tensor)
    return {};
  Extents shape(tensor.getShape());
  shape[w.between(0, tensor.getRank() - 1)] = ShapedType::kDynamic;
  Type dynamic = tensor.clone(shape);
  auto operand = [&] {
    return w.op(dynamic, "tensor.cast $0 : #0 to $T", {w.make(type)});
  };
  return w.op(type, "tensor.cast $0 : #0 to $T",
              {w.op(dynamic, "arith.$0 $1, $2 : $T",
                    {pickCombiner(w, type), operand(), operand()})});
}

ArrayRef<Recipe> gen::tensorRecipes() {
  constexpr Theme theme = Theme::Tensor;
  static constexpr std::array<Recipe, 10> recipes{
      {{theme, 3, tensorSlice},
       {theme, 1, tensorElement},
       {theme, 2, tensorFromScalars},
       {theme, 3, tensorWithSlice},
       {theme, 2, tensorPad},
       {theme, 1, dynamicSlice},
       {theme, 1, tensorConcat},
       {theme, 2, tensorCollapse},
       {theme, 3, tensorExpand},
       {theme, 1, tensorCasts}}};
  return recipes;
}
