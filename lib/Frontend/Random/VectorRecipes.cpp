//===- VectorRecipes.cpp --------------------------------------------------===//
//
// Random ops of the vector dialect.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::gen;

/// Null unless `type` is a vector that is small enough to be made from a larger
/// one.
static VectorType asSmallVector(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getRank() < 4 && vector.getNumElements() <= 24
             ? vector
             : nullptr;
}

static Type reshaped(VectorType vector, ArrayRef<int64_t> shape) {
  return vector.cloneWith(shape, vector.getElementType());
}

/// A scalar has the empty shape.
static Type vectorOrScalar(ArrayRef<int64_t> shape, Type element) {
  return shape.empty() ? element : VectorType::get(shape, element);
}

/// Nothing unless `type` is a scalar or a small vector.
static std::optional<Extents> lanesOf(Type type) {
  if (VectorType vector = asSmallVector(type))
    return Extents(vector.getShape());
  return isa<ShapedType>(type) ? std::nullopt : std::optional(Extents());
}

/// A position on the first `count` axes of `shape`. Upstream lowers a dynamic
/// one only in a vector with one axis.
static Words someLane(Writer &w, ArrayRef<int64_t> shape, size_t count) {
  Words lane;
  for (int64_t extent : shape.take_front(count))
    lane.push_back(shape.size() == 1 && w.oneIn(4)
                       ? w.within({0, extent - 1}).name
                       : fill("$0", {w.between(0, extent - 1)}));
  return lane;
}

static Term someMask(Writer &w, const Extents &shape) {
  auto type = VectorType::get(shape, w.types.getI1Type());
  if (w.oneIn(4))
    return w.leaf(type);
  Extents lengths;
  Terms bounds;
  bool isConstant = w.oneIn(3);
  for (int64_t extent : shape) {
    if (isConstant)
      lengths.push_back(w.between(1, extent));
    else
      bounds.push_back(w.within({-1, extent + 1}));
  }
  return isConstant ? w.op(type, "vector.constant_mask [$0] : $T", {lengths})
                    : w.op(type, "vector.create_mask $0 : $T", {bounds});
}

static const char *someReductionKind(Writer &w, Type type) {
  if (holdsFloats(type))
    return w.pick({"add", "mul", "maximumf", "minimumf"});
  return w.pick({"add", "add", "mul", "and", "or", "xor", "maxsi", "minsi",
                 "maxui", "minui"});
}

static MaybeTerm vectorExtract(Writer &w, Type type) {
  std::optional<Extents> inner = lanesOf(type);
  if (!inner || inner->size() > 2)
    return {};
  Extents outer{w.between(1, 4)};
  if (inner->size() < 2 && w.oneIn(3))
    outer.push_back(w.between(1, 3));
  Extents shape = outer;
  shape.append(*inner);
  return w.op(type, "vector.extract $0[$1] : $T from #0",
              {w.make(VectorType::get(shape, getElementTypeOrSelf(type))),
               someLane(w, shape, outer.size())});
}

static MaybeTerm vectorInsert(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector)
    return {};
  ArrayRef<int64_t> shape = vector.getShape();
  Term result = w.make(type);
  for (int64_t count = w.pick({1, 1, 2, 4}); count > 0; --count) {
    int64_t indexed = w.between(1, vector.getRank());
    result = w.op(type, "vector.insert $0, $1[$2] : #0 into $T",
                  {w.make(vectorOrScalar(shape.drop_front(indexed),
                                         vector.getElementType())),
                   result, someLane(w, shape, indexed)});
  }
  return result;
}

static MaybeTerm vectorBroadcast(Writer &w, Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector)
    return {};
  if (vector.getNumElements() <= 6 && w.oneIn(3))
    return w.op(type, "vector.from_elements $0 : $T",
                {w.make(vector.getElementType(), vector.getNumElements())});
  Extents shape(vector.getShape().take_back(w.between(0, vector.getRank())));
  for (int64_t &extent : shape)
    if (w.oneIn(3))
      extent = 1;
  return w.op(type, "vector.broadcast $0 : #0 to $T",
              {w.make(vectorOrScalar(shape, vector.getElementType()))});
}

static MaybeTerm vectorShuffle(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector)
    return {};
  Extents shape(vector.getShape());
  if (shape.back() % 2 == 0 && w.oneIn(5)) {
    shape.back() /= 2;
    return w.op(type, "vector.interleave $0 : $1 -> $T",
                {w.make(reshaped(vector, shape), 2), reshaped(vector, shape)});
  }
  Extents mask(shape.front());
  Terms sources;
  int64_t rows = 0;
  while (sources.size() < 2) {
    if (w.oneIn(2))
      shape.front() = w.between(1, 4);
    rows += shape.front();
    sources.push_back(w.make(reshaped(vector, shape)));
  }
  int64_t first = w.between(0, rows - 1);
  bool isRun = w.oneIn(3);
  for (int64_t &row : mask)
    row = isRun ? first++ % rows : w.between(0, rows - 1);
  return w.op(type, "vector.shuffle $0 [$1] : #0", {sources, mask});
}

static MaybeTerm vectorReshape(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector)
    return {};
  if (vector.getRank() > 1 && w.oneIn(2)) {
    Extents order = w.permutation(vector.getRank());
    return w.op(
        type, "vector.transpose $0, [$1] : #0 to $T",
        {w.make(reshaped(vector, unpermute(vector.getShape(), order))), order});
  }
  return w.op(type, "vector.shape_cast $0 : #0 to $T",
              {w.make(reshaped(vector, w.factorize(vector.getNumElements(),
                                                   w.between(1, 3))))});
}

static MaybeTerm vectorSlice(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector)
    return {};
  Extents shape(vector.getShape()), offsets;
  if (w.oneIn(2)) {
    Extents sizes(vector.getShape().take_front(w.between(1, vector.getRank())));
    for (size_t axis : llvm::seq(sizes.size())) {
      offsets.push_back(w.between(0, 2));
      shape[axis] += offsets.back() + w.between(0, 1);
    }
    return w.op(type,
                "vector.extract_strided_slice $0 {offsets = [$1], sizes = "
                "[$2], strides = [$3]} : #0 to $T",
                {w.make(reshaped(vector, shape)), offsets, sizes,
                 Extents(sizes.size(), 1)});
  }
  for (int64_t &extent : shape) {
    offsets.push_back(w.between(0, extent - 1));
    extent = w.between(1, extent - offsets.back());
  }
  if (shape.size() > 1 && w.oneIn(3))
    shape.erase(shape.begin());
  return w.op(type,
              "vector.insert_strided_slice $0, $1 {offsets = [$2], strides = "
              "[$3]} : #0 into $T",
              {w.make(reshaped(vector, shape)), w.make(type), offsets,
               Extents(shape.size(), 1)});
}

static MaybeTerm vectorBitcast(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector || holdsFloats(type) || !isStorable(type))
    return {};
  Extents shape(vector.getShape());
  int64_t bits = shape.back() * vector.getElementTypeBitWidth(),
          width = w.pick({8, 16, 32, 64});
  if (bits % width != 0 || bits / width > 16)
    return {};
  shape.back() = bits / width;
  return w.op(type, "vector.bitcast $0 : #0 to $T",
              {w.make(VectorType::get(shape, w.types.getIntegerType(width)))});
}

static MaybeTerm vectorReduction(Writer &w, Type type) {
  std::optional<Extents> shape = lanesOf(type);
  if (!shape || shape->size() > 2 || !isStorable(type))
    return {};
  int64_t axis = w.between(0, int64_t(shape->size()));
  shape->insert(shape->begin() + axis, w.between(1, 4));
  Term source = w.make(VectorType::get(*shape, getElementTypeOrSelf(type)));
  const char *kind = someReductionKind(w, type);
  std::string reduction;
  if (shape->size() > 1 || w.oneIn(3))
    reduction = fill("vector.multi_reduction <$0>, $1, $2 [$3] : #1 to #2",
                     {kind, source, w.make(type), axis});
  else
    reduction =
        fill("vector.reduction <$0>, $1 : #2 into $3",
             {kind, w.oneIn(2) ? Terms{source} : Terms{source, w.make(type)},
              source, type});
  if (!w.oneIn(4))
    return w.op(type, "$0", {reduction});
  // Where the mask is all false, the result is the accumulator.
  return w.op(type, "vector.mask $0 { $1 } : #0 -> $T",
              {someMask(w, *shape), reduction});
}

static MaybeTerm vectorProduct(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector || vector.getRank() != 2 || !isStorable(type))
    return {};
  int64_t rows = vector.getDimSize(0), columns = vector.getDimSize(1),
          terms = w.between(1, 3);
  if (w.oneIn(3))
    return w.op(type, "vector.outerproduct $0, $1, $2 : #0, #1",
                {w.make(reshaped(vector, rows)),
                 w.make(reshaped(vector, columns)), w.make(type)});
  bool isTransposed = w.oneIn(2);
  return w.op(
      type,
      "vector.contract {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, "
      "affine_map<(m, n, k) -> ($0)>, affine_map<(m, n, k) -> (m, n)>], "
      "iterator_types = [\"parallel\", \"parallel\", \"reduction\"]} "
      "$1, $2, $3 : #1, #2 into $T",
      {isTransposed ? "n, k" : "k, n", w.make(reshaped(vector, {rows, terms})),
       w.make(reshaped(vector, isTransposed ? Extents{columns, terms}
                                            : Extents{terms, columns})),
       w.make(type)});
}

static MaybeTerm vectorMask(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector)
    return {};
  Extents shape(vector.getShape());
  if (vector.getElementType().isInteger(1))
    return someMask(w, shape);
  if (vector.getRank() == 1 && w.oneIn(3))
    return convert(
        w, w.op(like(type, w.types.getIndexType()), "vector.step : $T", {}),
        type);
  return w.op(type, "arith.select $0, $1 : #0, $T",
              {someMask(w, shape), w.make(type, 2)});
}

namespace {
/// Where a vector lies in a tensor or a memref, which it may overhang.
struct Transfer {
  Transfer(Writer &w, VectorType vector, ArrayRef<int64_t> whole);

  Terms indices;
  /// Both are as they follow the op's operands.
  std::string mask, attributes;
};
} // namespace

Transfer::Transfer(Writer &w, VectorType vector, ArrayRef<int64_t> whole) {
  int64_t rank = vector.getRank();
  Extents order = w.oneIn(3) ? w.permutation(rank)
                             : Extents(llvm::to_vector(llvm::seq(rank))),
          covered = unpermute(vector.getShape(), order);
  SmallVector<bool> fits;
  for (auto [extent, size] : llvm::zip_equal(whole, covered)) {
    fits.push_back(size <= extent && !w.oneIn(3));
    indices.push_back(w.oneIn(2)
                          ? w.literal(w.types.getIndexType(), 0)
                          : w.within({0, extent - (fits.back() ? size : 1)}));
  }
  Words results, inBounds;
  for (int64_t axis : order) {
    results.push_back(fill("d$0", {axis}));
    inBounds.push_back(fits[axis] && !w.oneIn(4) ? "true" : "false");
  }
  if (w.oneIn(5))
    mask = ", " + someMask(w, covered).name;
  attributes =
      fill("{in_bounds = [$0], permutation_map = affine_map<($1) -> ($2)>}",
           {inBounds, dimensionNames(rank), results});
}

/// Reads a tensor or a memref, often just after a write to it.
static MaybeTerm vectorTransfers(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector || !isStorable(type))
    return {};
  Type element = vector.getElementType();
  Extents whole(vector.getShape());
  for (int64_t &extent : whole)
    extent = std::max<int64_t>(1, extent + w.pick({0, 0, -1, 1, 3}));
  bool isTensor = !w.oneIn(3);
  Term source = isTensor ? w.make(RankedTensorType::get(whole, element))
                         : w.argument(MemRefType::get(whole, element));
  Transfer at(w, vector, whole);
  for (int64_t writes = w.between(0, 2); writes > 0; --writes) {
    std::string write =
        fill("vector.transfer_write $0, $1[$2]$3 $4 : #0, #1",
             {w.make(type), source, at.indices, at.mask, at.attributes});
    if (isTensor)
      source = w.op(source.type, "$0", {write});
    else
      w.line("$0", {write});
    if (w.oneIn(2))
      at = Transfer(w, vector, whole);
  }
  return w.op(type, "vector.transfer_read $0[$1], $2$3 $4 : #0, $T",
              {source, at.indices, w.leaf(element), at.mask, at.attributes});
}

static MaybeTerm vectorMaskedMemory(Writer &w, Type type) {
  VectorType vector = asSmallVector(type);
  if (!vector || vector.getRank() != 1 || !isStorable(type))
    return {};
  Extents shape(vector.getShape());
  Term memref =
      w.argument(MemRefType::get(shape[0] + 2, vector.getElementType()));
  if (w.oneIn(2))
    w.line("vector.$0 $1[$2], $3, $4 : #1, #3, #4",
           {w.pick({"maskedstore", "compressstore"}), memref, w.within({0, 2}),
            someMask(w, shape), w.make(type)});
  return w.op(type, "vector.$0 $1[$2], $3, $4 : #1, #3, #4 into $T",
              {w.pick({"maskedload", "expandload"}), memref, w.within({0, 2}),
               someMask(w, shape), w.make(type)});
}

ArrayRef<Recipe> gen::vectorRecipes() {
  constexpr Theme theme = Theme::Vector;
  static constexpr std::array<Recipe, 12> recipes{
      {{theme, 3, vectorExtract},
       {theme, 2, vectorInsert},
       {theme, 3, vectorBroadcast},
       {theme, 2, vectorShuffle},
       {theme, 4, vectorReshape},
       {theme, 3, vectorSlice},
       {theme, 1, vectorBitcast},
       {theme, 2, vectorReduction},
       {theme, 2, vectorProduct},
       {theme, 2, vectorMask},
       {theme, 2, vectorTransfers},
       {theme, 1, vectorMaskedMemory}}};
  return recipes;
}
