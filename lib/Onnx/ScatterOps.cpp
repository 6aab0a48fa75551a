//===- ScatterOps.cpp -----------------------------------------------------===//
//
// Ops that write into a tensor. The dialect has no indexed store, so each
// element of the result finds the updates that land on it. Indices that are
// known at import are inverted then, and others are searched at run time.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "RewriteBench/Frontend/Functions.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

/// `data`, combined with those `terms` that are hits. They have one more axis
/// than `data`, at `axis`. Each sum finds the hits anew, so that they are never
/// stored.
static Tensor reduceInto(const Tensor &data, const Tensor &terms,
                         function_ref<Tensor()> findHits, int64_t axis,
                         StringRef reduction) {
  auto hitsOr = [&](const Tensor &neutral) {
    return findHits().select(terms, neutral);
  };
  if (reduction == "max")
    return data.apply<MaxOp>(
        hitsOr(lowestLike(terms)).reduce(ReduceKind::Max, axis));
  if (reduction == "min")
    return data.apply<MinOp>(
        hitsOr(highestLike(terms)).reduce(ReduceKind::Min, axis));
  if (reduction == "mul")
    return data * hitsOr(terms.full(1)).reduce(ReduceKind::Prod, axis);
  if (reduction == "add")
    return data + hitsOr(terms.full(0)).sum(axis);
  DType wide = data.holdsFloats() ? dtypeOf(data) : DType::I64;
  Tensor count = findHits().cast(wide).sum(axis) + 1;
  Tensor sum = hitsOr(terms.full(0)).cast(wide).sum(axis);
  return ((data.cast(wide) + sum) / count).cast(dtypeOf(data));
}

//===----------------------------------------------------------------------===//
// Indices that are computed at run time
//===----------------------------------------------------------------------===//

/// `updates` differs from `data` only on `axis`, and `indices` broadcasts
/// against it. An index outside the axis writes nothing.
static Expected<Tensor> searchUpdates(const Tensor &data, int64_t axis,
                                      Tensor indices, const Tensor &updates,
                                      StringRef reduction) {
  if (reduction != "none")
    indices = indices.expand(updates.shape());
  int64_t places = data.dim(axis), count = updates.dim(axis);
  RB_TRY(require(double(indices.elements()) * double(places) <= maxComparisons,
                 "its indices are not known at import, and matching {0} of "
                 "them with {1} places is past the limit of 2^36 comparisons",
                 indices.elements(), places));
  auto forEachPlace = [&](const Tensor &x) {
    return x.reshape(replaceAxis(x.shape(), axis, {1, count}))
        .expand(replaceAxis(x.shape(), axis, {places, count}));
  };
  Tensor targets = forEachPlace(indices);
  auto findHits = [&] { return targets.equals(coordinates(targets, axis)); };
  if (reduction != "none") {
    Tensor terms = forEachPlace(updates);
    return reduceInto(data, terms, findHits, axis + 1, reduction);
  }
  Tensor order = coordinates(targets, axis + 1);
  Tensor last = findHits()
                    .select(order, order.full(-1))
                    .reduce(ReduceKind::Max, axis + 1)
                    .expand(data.shape());
  return (last > -1).select(takeAlongAxis(updates, axis, last), data);
}

//===----------------------------------------------------------------------===//
// Indices that are known at import
//===----------------------------------------------------------------------===//

namespace {
/// Evenly spaced places on one axis.
struct Progression {
  int64_t first, count, step;
};
} // namespace

/// The slice of a tensor of `shape` whose row-major `positions` those are.
static std::optional<SmallVector<Progression>>
findWrittenSlice(ArrayRef<int64_t> positions, ArrayRef<int64_t> shape) {
  SmallVector<Progression> axes(shape.size());
  int64_t stride = 1, repeats = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    auto place = [&](int64_t index) {
      return positions[index] / stride % shape[axis];
    };
    auto total = int64_t(positions.size());
    int64_t first = place(0), span = place(total - 1) - first;
    int64_t step = span > 0 && repeats < total ? place(repeats) - first : 1;
    if (span < 0 || step <= 0)
      return std::nullopt;
    axes[axis] = {first, span / step + 1, step};
    for (int64_t index = 0; index < total; ++index)
      if (place(index) != first + index / repeats % axes[axis].count * step)
        return std::nullopt;
    repeats *= axes[axis].count;
  }
  return repeats == int64_t(positions.size()) ? std::optional(axes)
                                              : std::nullopt;
}

/// `x`, moved to that slice of the leading axes of `shape`, among zeros.
static Tensor placeInSlice(Tensor x, ArrayRef<Progression> axes,
                           ArrayRef<int64_t> shape) {
  Shape counts(shape), before(shape.size(), 0), after = before;
  for (auto [count, places] : llvm::zip(counts, axes))
    count = places.count;
  x = x.reshape(counts);
  for (auto [index, places] : llvm::enumerate(axes)) {
    auto axis = int64_t(index);
    int64_t spanned = places.count * places.step;
    Shape none(x.rank() + 1, 0);
    if (places.step > 1)
      x = x.reshape(replaceAxis(x.shape(), axis, {places.count, 1}))
              .pad(none, replaceAxis(none, axis + 1, places.step - 1))
              .reshape(replaceAxis(x.shape(), axis, spanned));
    before[axis] = places.first;
    after[axis] = shape[axis] - places.first - spanned;
  }
  return padOrCrop(x, before, after);
}

/// Writes each row of `updates` at its row-major position in the first `depth`
/// axes of `data`. Returns nothing if that would need too large a table.
static std::optional<Tensor> writeAtKnown(const Tensor &data, int64_t depth,
                                          ArrayRef<int64_t> positions,
                                          const Tensor &updates,
                                          StringRef reduction) {
  Shape shape = data.shape();
  ArrayRef<int64_t> indexed = ArrayRef(shape).take_front(depth);
  int64_t places = llvm::product_of(indexed), inner = data.elements() / places;
  if (auto axes = findWrittenSlice(positions, indexed)) {
    Tensor hits = placeInSlice(updates.allTrue(), *axes, shape);
    Tensor terms = placeInSlice(updates, *axes, shape);
    if (reduction == "none")
      return hits.select(terms, data);
    shape.push_back(1);
    return reduceInto(
        data, terms.reshape(shape), [&] { return hits.reshape(shape); },
        data.rank(), reduction);
  }

  // A row of the table lists the updates of one place. With no reduction, only
  // the last one counts.
  constexpr int64_t maxTable = 1 << 26;
  if (places > maxTable)
    return std::nullopt;
  std::vector<int32_t> counts(places), slots;
  for (int64_t position : positions)
    slots.push_back(reduction == "none" ? 0 : counts[position]++);
  int64_t width = *llvm::max_element(slots) + 1;
  if (places * width > maxTable)
    return std::nullopt;
  std::vector<int32_t> table(places * width, -1);
  for (auto [index, position, slot] : llvm::enumerate(positions, slots))
    table[position * width + slot] = int32_t(index);

  Tensor sources = data.constant({{DType::I32, {places, 1, width}},
                                  reinterpret_cast<const char *>(table.data())})
                       .expand({places, inner, width});
  Tensor terms = updates.gather(sources.cast(DType::I64) * double(inner) +
                                coordinates(sources, 1));
  if (reduction == "none")
    return (sources > -1).reshape(shape).select(terms.reshape(shape), data);
  return reduceInto(
             data.reshape({places, inner}), terms, [&] { return sources > -1; },
             2, reduction)
      .reshape(shape);
}

/// The values of `indices`, if the file alone decides them.
static std::optional<HostTensor> findKnownIndices(OnnxNode &node,
                                                  const Tensor &indices) {
  if (indices.elements() == 0)
    return HostTensor(specOf(indices.getValue().getType()));
  if (Values::dependsOnInputs(indices))
    return std::nullopt;
  return expectedToOptional(node.values.evaluate(indices, /*maxWork=*/1 << 28));
}

static Expected<int64_t> checkIndex(int64_t index, int64_t extent) {
  RB_TRY(require(index >= -extent && index < extent,
                 "the index {0} is outside an axis of {1}", index, extent));
  return index < 0 ? index + extent : index;
}

//===----------------------------------------------------------------------===//
// The ops
//===----------------------------------------------------------------------===//

static Expected<Tensor> scatterElements(OnnxNode &node, const Tensor &data,
                                        const Tensor &updates,
                                        StringRef reduction) {
  Tensor indices = node[1];
  RB_TRY_ASSIGN(int64_t axis, node.axis(0, data.rank()));
  RB_TRY(
      require(indices.rank() == data.rank(), "its inputs must have one rank"));
  RB_TRY(requireShape(updates, indices.shape(), "updates"));
  Shape none(data.rank(), 0), missing = none;
  for (int64_t other = 0; other < data.rank(); ++other)
    missing[other] = other == axis ? 0 : data.dim(other) - indices.dim(other);
  RB_TRY(require(*llvm::min_element(missing) >= 0,
                 "its indices are larger than its data"));
  if (updates.elements() == 0)
    return data;

  if (std::optional<HostTensor> known = findKnownIndices(node, indices)) {
    auto from = rowMajorStrides(indices.shape()),
         to = rowMajorStrides(data.shape());
    std::vector<int64_t> positions(indices.elements());
    for (auto [index, position] : llvm::enumerate(positions)) {
      auto at = int64_t(index);
      RB_TRY_ASSIGN(int64_t place,
                    checkIndex(known->ref().integer(at), data.dim(axis)));
      for (int64_t each = 0; each < data.rank(); ++each)
        position +=
            to[each] *
            (each == axis ? place : at / from[each] % indices.dim(each));
    }
    if (std::optional<Tensor> result =
            writeAtKnown(data, data.rank(), positions, updates, reduction))
      return *result;
  }
  node.values.limit(indices, {0, double(data.dim(axis))});
  // Padding becomes -1, which lands nowhere.
  indices = wrapNegative(indices, data.dim(axis));
  if (*llvm::max_element(missing) > 0)
    indices = (indices + 1).pad(none, missing) - 1;
  return searchUpdates(data, axis, indices, updates.pad(none, missing),
                       reduction);
}

static Expected<Tensor> scatterSlices(OnnxNode &node, const Tensor &data,
                                      const Tensor &updates,
                                      StringRef reduction) {
  Tensor indices = node[1];
  int64_t last = indices.rank() - 1;
  RB_TRY(require(last >= 0 && indices.dim(last) <= data.rank(),
                 "its indices do not suit its data"));
  int64_t depth = indices.dim(last);
  Shape shape = data.shape();
  ArrayRef<int64_t> indexed = ArrayRef(shape).take_front(depth),
                    rest = ArrayRef(shape).drop_front(depth);
  RB_TRY(requireShape(updates, replaceAxis(indices.shape(), last, rest),
                      "updates"));
  if (updates.elements() == 0)
    return data;
  int64_t inner = llvm::product_of(rest), count = updates.elements() / inner;

  if (std::optional<HostTensor> known = findKnownIndices(node, indices)) {
    std::vector<int64_t> positions(count);
    for (int64_t next = 0; int64_t &position : positions) {
      for (int64_t extent : indexed) {
        RB_TRY_ASSIGN(int64_t place,
                      checkIndex(known->ref().integer(next++), extent));
        position = position * extent + place;
      }
    }
    if (std::optional<Tensor> result =
            writeAtKnown(data, depth, positions, updates, reduction))
      return *result;
  }
  Tensor positions = indices.iota({count, 1}).full(0);
  for (auto [part, extent] : llvm::enumerate(indexed)) {
    node.values.limit(indices, {0, double(extent)});
    Tensor place = wrapNegative(
        slice(indices.reshape({count, depth}), 1, int64_t(part), 1), extent);
    Tensor isValid = (place > -1) & (place < double(extent)) & (positions > -1);
    positions =
        isValid.select(positions * double(extent) + place, place.full(-1));
  }
  RB_TRY_ASSIGN(Tensor result,
                searchUpdates(data.reshape({llvm::product_of(indexed), inner}),
                              0, positions, updates.reshape({count, inner}),
                              reduction));
  return result.reshape(shape);
}

static OnnxOp::Import scatterBy(decltype(scatterSlices) *scatter) {
  return [=](OnnxNode &node) -> Expected<Tensor> {
    RB_TRY_ASSIGN(
        StringRef reduction,
        node.choice("reduction", {"none", "add", "mul", "max", "min", "mean"}));
    RB_TRY(require(!node[1].holdsFloats(), "its indices must be integers"));
    Tensor data = node[0], updates = node[2];
    if (dtypeOf(data) != DType::I1 || reduction == "none")
      return scatter(node, data, updates, reduction);
    // Truth values are counted, so that a sum is their `or`.
    data = data.cast(DType::I32);
    RB_TRY_ASSIGN(Tensor counts,
                  scatter(node, data, updates.cast(DType::I32), reduction));
    return counts.cast(DType::I1);
  };
}

static Expected<Tensor> importTensorScatter(OnnxNode &node) {
  Tensor cache = node[0], update = node[1];
  RB_TRY_ASSIGN(StringRef mode, node.choice("mode", {"linear", "circular"}));
  RB_TRY_ASSIGN(int64_t axis, node.axis(-2, cache.rank()));
  RB_TRY(
      require(axis > 0 && update.rank() == cache.rank() &&
                  update.dim(axis) <= cache.dim(axis),
              "its update must fit its cache, along an axis after the batch"));
  int64_t room = cache.dim(axis), length = update.dim(axis);
  RB_TRY(
      requireShape(update, replaceAxis(cache.shape(), axis, length), "update"));
  if (update.elements() == 0)
    return cache;
  Tensor source = coordinates(cache, axis);
  if (node.has(2)) {
    RB_TRY(requireShape(node[2], cache.dim(0), "write_indices"));
    node.values.limit(node[2], {0, double(room - length + 1)});
    source = source - alongAxis(node[2], 0, cache.rank());
  }
  if (mode == "circular")
    source = source.apply<ModOp>(source.full(double(room)));
  Tensor isWritten = (source > -1) & (source < double(length));
  return isWritten.select(takeAlongAxis(update, axis, source), cache);
}

void bench::addScatterOps(OpTable &ops) {
  constexpr StringLiteral cost =
      "costs a copy if the file decides the indices; otherwise each is "
      "compared with each place that it could name, up to 2^36 comparisons, "
      "and one out of range writes nothing";
  ops.beginFamily("indexing");
  ops.add("Scatter", 3, scatterBy(scatterElements), "as ScatterElements");
  ops.add("ScatterElements", 3, scatterBy(scatterElements), cost);
  ops.add("ScatterND", 3, scatterBy(scatterSlices), "as ScatterElements");
  ops.addExact("TensorScatter", 2, importTensorScatter,
               "what falls past the end of a linear cache is dropped");
}
