//===- IndexingOps.cpp ----------------------------------------------------===//
//
// Ops that pick, join or pad parts of tensors.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;

/// As in Python, an end past the tensor stops at its edge.
static Tensor sliceAxis(const Tensor &x, int64_t axis, int64_t start,
                        int64_t end, int64_t step) {
  int64_t extent = x.dim(axis);
  if (extent == 0)
    return x;
  step = std::clamp(step, -extent, extent);
  auto fromFront = [&](int64_t index) {
    return index < 0 ? index + extent : index;
  };
  int64_t last = step > 0 ? extent : extent - 1;
  start = std::clamp<int64_t>(fromFront(start), 0, last);
  end = std::clamp<int64_t>(fromFront(end), step > 0 ? 0 : -1, last);
  return slice(x, axis, start,
               std::max<int64_t>(llvm::divideCeilSigned(end - start, step), 0),
               step);
}

static Expected<Tensor> importSlice(OnnxNode &node) {
  constexpr int64_t since = 10;
  RB_TRY_ASSIGN(std::optional<Shape> starts, node.list("starts", 1, since));
  RB_TRY_ASSIGN(std::optional<Shape> ends, node.list("ends", 2, since));
  RB_TRY_ASSIGN(std::optional<Shape> givenAxes, node.list("axes", 3, since));
  RB_TRY_ASSIGN(std::optional<Shape> givenSteps, node.list("steps", 4, since));
  RB_TRY(require(starts && ends, "it needs starts and ends"));
  Tensor x = node[0];
  RB_TRY_ASSIGN(
      Shape axes,
      normalizeAxes(givenAxes.value_or(axisRange(0, int64_t(starts->size()))),
                    x.rank()));
  Shape steps = givenSteps.value_or(Shape(axes.size(), 1));
  RB_TRY(require(llvm::all_equal(
                     {starts->size(), ends->size(), axes.size(), steps.size()}),
                 "its starts, ends, axes and steps differ in length"));
  RB_TRY(require(!llvm::is_contained(steps, 0), "a step is 0"));
  for (auto [axis, start, end, step] :
       llvm::zip_equal(axes, *starts, *ends, steps))
    x = sliceAxis(x, axis, start, end, step);
  return x;
}

static Expected<Tensor> importConcat(OnnxNode &node) {
  SmallVector<Tensor> parts = node.allInputs();
  RB_TRY_ASSIGN(int64_t axis, node.axis(1, node[0].rank()));
  for (const Tensor &part : parts)
    RB_TRY(require(part.rank() == node[0].rank() &&
                       replaceAxis(part.shape(), axis, {}) ==
                           replaceAxis(node[0].shape(), axis, {}),
                   "its inputs must differ only on axis {0}", axis));
  return concat(parts, axis);
}

static Expected<Tensor> importSplit(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(int64_t axis, node.axis(0, x.rank()));
  RB_TRY_ASSIGN(std::optional<Shape> sizes,
                node.list("split", 1, /*since=*/13));
  int64_t count = node.proto().output_size(), extent = x.dim(axis);
  if (!sizes) {
    sizes.emplace(count, llvm::divideCeilSigned(extent, count));
    sizes->back() = extent - sizes->front() * (count - 1);
  }
  auto fits = [&](int64_t size) { return size >= 0 && size <= extent; };
  RB_TRY(require(
      node.integer("num_outputs", count) == count &&
          int64_t(sizes->size()) == count && llvm::all_of(*sizes, fits) &&
          llvm::sum_of(*sizes) == extent,
      "it cannot split {0} elements into those {1} parts", extent, count));
  for (int64_t start = 0; int64_t size : *sizes)
    node.moreOutputs.push_back(
        slice(x, axis, std::exchange(start, start + size), size));
  Tensor first = node.moreOutputs.front();
  node.moreOutputs.erase(node.moreOutputs.begin());
  return first;
}

/// Where a mode other than "constant" finds the element at `index`.
static int64_t findPadSource(StringRef mode, int64_t index, int64_t extent) {
  if (mode == "edge" || extent == 1)
    return std::clamp<int64_t>(index, 0, extent - 1);
  if (mode == "wrap")
    return llvm::mod(index, extent);
  index = llvm::mod(index, 2 * (extent - 1));
  return index < extent ? index : 2 * (extent - 1) - index;
}

static Expected<Tensor> padFromItself(Tensor x, StringRef mode,
                                      ArrayRef<int64_t> before,
                                      ArrayRef<int64_t> after) {
  for (auto [axis, low, high] :
       llvm::zip_equal(llvm::seq(x.rank()), before, after)) {
    // What is cropped is no source for the padding.
    int64_t first = std::max<int64_t>(-low, 0),
            extent = x.dim(axis) - first + std::min<int64_t>(high, 0);
    int64_t size = x.dim(axis) + low + high;
    if (low == 0 && high == 0)
      continue;
    RB_TRY(require(extent > 0 && size <= 1 << 24,
                   "mode '{0}' needs axis {1} to keep an element, and to end "
                   "with at most 2^24",
                   mode, axis));
    auto sources =
        llvm::map_to_vector(llvm::seq(size), [&, low = low](int64_t at) {
          return first + findPadSource(mode, at - low - first, extent);
        });
    x = take(x, axis, sources, size);
    RB_TRY(checkShape(x.shape()));
  }
  return x;
}

static Expected<Tensor> importPad(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(StringRef mode,
                node.choice("mode", {"constant", "reflect", "edge", "wrap"}));
  RB_TRY_ASSIGN(std::optional<Shape> pads, node.list("pads", 1, /*since=*/11));
  RB_TRY_ASSIGN(Shape axes,
                node.has(3) ? node.integers(3) : axisRange(0, x.rank()));
  RB_TRY_ASSIGN(axes, normalizeAxes(axes, x.rank()));
  RB_TRY(require(pads && pads->size() == 2 * axes.size(),
                 "it needs two pads for each axis"));
  RB_TRY(require(llvm::all_of(*pads, llvm::isInt<41>),
                 "a pad is past the limit of 2^40"));
  Shape before(x.rank()), after(x.rank());
  for (auto [index, axis] : llvm::enumerate(axes)) {
    before[axis] = (*pads)[index];
    after[axis] = (*pads)[index + axes.size()];
    RB_TRY(require(x.dim(axis) + before[axis] + after[axis] >= 0,
                   "it crops more than all of axis {0}", axis));
  }
  std::optional<Tensor> fill;
  if (node.has(2) && node[2].elements() > 0)
    fill = node[2].reshape({});
  else if (double value = node.opset < 11 ? node.real("value", 0) : 0;
           value != 0)
    fill = constantLike(x, value, {});
  if (mode != "constant")
    return padFromItself(x, mode, before, after);
  Tensor padded = padOrCrop(x, before, after);
  return fill ? padOrCrop(x.allTrue(), before, after).select(padded, *fill)
              : padded;
}

static Expected<Tensor> importCenterCropPad(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(Shape sizes, node.integers(1));
  RB_TRY(checkShape(sizes));
  RB_TRY_ASSIGN(Shape axes, normalizeAxes(node.integers("axes").value_or(
                                              axisRange(0, x.rank())),
                                          x.rank()));
  RB_TRY(
      require(sizes.size() == axes.size(), "it needs one size for each axis"));
  Shape before(x.rank()), after(x.rank());
  for (auto [axis, size] : llvm::zip_equal(axes, sizes)) {
    before[axis] = (size - x.dim(axis)) / 2;
    after[axis] = size - x.dim(axis) - before[axis];
  }
  return padOrCrop(x, before, after);
}

static Expected<Tensor> importReverseSequence(OnnxNode &node) {
  Tensor x = node[0];
  int64_t batch = node.integer("batch_axis", 1),
          time = node.integer("time_axis", 0);
  RB_TRY(require(x.rank() >= 2 && (batch == 0 || batch == 1) &&
                     time == 1 - batch && !node[1].holdsFloats() &&
                     node[1].shape() == Shape{x.dim(batch)},
                 "it needs the batch and time as its first two axes, and a "
                 "length for each sequence"));
  node.values.limit(node[1], {0, double(x.dim(time) + 1)});
  Tensor length = alongAxis(node[1], batch, x.rank())
                      .expand(x.shape())
                      .cast(DType::I64),
         step = coordinates(x, time);
  return takeAlongAxis(x, time,
                       (step < length).select(length - step - 1, step));
}

/// The input `index`, which must hold indices into an axis of `extent`.
static Expected<Tensor> readIndices(OnnxNode &node, size_t index,
                                    int64_t extent) {
  Tensor indices = node[index];
  RB_TRY(require(!indices.holdsFloats(), "its indices must be integers"));
  node.values.limit(indices, {0, double(extent)});
  if (Values::isSmallConstant(indices)) {
    RB_TRY_ASSIGN(Shape known, node.integers(index));
    for (int64_t at : known)
      RB_TRY(require(at >= -extent && at < extent,
                     "the index {0} is outside an axis of {1}", at, extent));
  }
  return indices;
}

static Expected<Tensor> importGather(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(int64_t axis, node.axis(0, x.rank()));
  RB_TRY_ASSIGN(Tensor indices, readIndices(node, 1, x.dim(axis)));
  // One known index needs no indexed load.
  if (std::optional<int64_t> at = uop::getIntegerConstant(indices.getValue());
      at && indices.elements() == 1)
    return slice(x, axis, llvm::mod(*at, x.dim(axis)), 1)
        .reshape(replaceAxis(x.shape(), axis, indices.shape()));
  return take(x, axis, indices);
}

static Expected<Tensor> importGatherElements(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(int64_t axis, node.axis(0, x.rank()));
  RB_TRY_ASSIGN(Tensor indices, readIndices(node, 1, x.dim(axis)));
  RB_TRY(require(indices.rank() == x.rank(), "its inputs must have one rank"));
  return takeAlongAxis(x, axis, indices);
}

static Expected<Tensor> importGatherND(OnnxNode &node) {
  Tensor x = node[0], indices = node[1];
  int64_t batch = node.integer("batch_dims", 0), last = indices.rank() - 1;
  RB_TRY(require(!indices.holdsFloats() && batch >= 0 && batch <= last &&
                     indices.dim(last) > 0 &&
                     batch + indices.dim(last) <= x.rank(),
                 "its indices do not suit its data"));
  Shape shape = x.shape();
  int64_t depth = indices.dim(last);
  ArrayRef<int64_t> indexed = ArrayRef(shape).slice(batch, depth),
                    inner = ArrayRef(shape).drop_front(batch + depth);
  node.values.limit(indices, {0, double(*llvm::min_element(indexed))});

  Shape starts(shape.begin(), shape.begin() + batch), corner = shape;
  starts.resize(last, 1);
  llvm::append_range(starts, inner);
  std::fill_n(corner.begin() + batch, depth, 1);
  Tensor position =
      x.iota(shape).shrink(Shape(x.rank(), 0), corner).reshape(starts);
  Shape spread = replaceAxis(indices.shape(), last, Shape(inner.size(), 1));
  Shape whole = replaceAxis(indices.shape(), last, inner);
  for (auto [part, extent] : llvm::enumerate(indexed)) {
    Tensor index = wrapNegative(
        slice(indices, last, int64_t(part), 1).reshape(spread).expand(whole),
        extent);
    Tensor isValid = (index > -1) & (index < double(extent)) & (position > -1);
    position = isValid.select(
        position + index * double(uop::rowMajorStrides(shape)[batch + part]),
        index.full(-1));
  }
  return x.gather(position);
}

static Expected<Tensor> importOneHot(OnnxNode &node) {
  RB_TRY_ASSIGN(double depth, node.scalar(1));
  RB_TRY(require(depth >= 1 && depth <= double(maxOnnxElements) &&
                     node[2].shape() == Shape{2},
                 "it needs a positive depth, and two values"));
  RB_TRY_ASSIGN(int64_t axis, node.axis(-1, node[0].rank() + 1));
  node.values.limit(node[0], {0, depth});
  Shape shape = node[0].shape();
  shape.insert(shape.begin() + axis, 1);
  Tensor indices =
      node[0].reshape(shape).expand(replaceAxis(shape, axis, int64_t(depth)));
  Tensor isHot = wrapNegative(indices, node.opset < 11 ? 0 : int64_t(depth))
                     .equals(coordinates(indices, axis));
  return isHot.select(slice(node[2], 0, 1, 1), slice(node[2], 0, 0, 1));
}

static Expected<Tensor> importTrilu(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY(require(x.rank() >= 2, "its input must have two axes or more"));
  Tensor diagonal = coordinates(x, x.rank() - 1) - coordinates(x, x.rank() - 2);
  Tensor k = node.has(1) ? node[1].reshape({}) : diagonal.full(0);
  return (node.flag("upper", true) ? k <= diagonal : diagonal <= k)
      .select(x, x.full(0));
}

void bench::addIndexingOps(OpTable &ops) {
  constexpr StringLiteral outOfRange =
      "an index out of range at run time yields 0";
  ops.beginFamily("indexing");
  ops.addExact("Slice", 1, importSlice);
  ops.addExact("Concat", 1, importConcat);
  ops.addExact("Split", 1, importSplit);
  ops.addExact("Pad", 1, importPad);
  ops.addExact("CenterCropPad", 2, importCenterCropPad);
  ops.addExact("ReverseSequence", 2, importReverseSequence);
  ops.addExact("Gather", 2, importGather, outOfRange);
  ops.addExact("GatherElements", 2, importGatherElements, outOfRange);
  ops.addExact("GatherND", 2, importGatherND, outOfRange);
  ops.addExact("OneHot", 3, importOneHot);
  ops.addExact("Trilu", 1, importTrilu);
}
