//===- WindowOps.cpp ------------------------------------------------------===//
//
// Convolutions and pools, over any number of spatial axes.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "Elementary.h"
#include "RewriteBench/Frontend/Windows.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

using Slides = SmallVector<Slide, 3>;

/// An attribute of `count` numbers that are at least `least`, as they are by
/// default.
static Expected<Shape> readSizes(OnnxNode &node, StringRef name, size_t count,
                                 int64_t least) {
  Shape sizes = node.integers(name).value_or(Shape(count, least));
  RB_TRY(require(sizes.size() == count && llvm::all_of(sizes,
                                                       [&](int64_t size) {
                                                         return size >= least &&
                                                                size <= 1 << 20;
                                                       }),
                 "its {0} must be {1} numbers from {2} to 2^20", name, count,
                 least));
  return sizes;
}

static Expected<Slides> readSteps(OnnxNode &node, ArrayRef<int64_t> sizes) {
  size_t rank = sizes.size();
  RB_TRY_ASSIGN(Shape strides, readSizes(node, "strides", rank, 1));
  RB_TRY_ASSIGN(Shape dilations, readSizes(node, "dilations", rank, 1));
  RB_TRY_ASSIGN(Shape pads, readSizes(node, "pads", 2 * rank, 0));
  Slides slides;
  for (size_t axis = 0; axis < rank; ++axis)
    slides.push_back({sizes[axis], strides[axis], dilations[axis], pads[axis],
                      pads[rank + axis]});
  return slides;
}

/// `window` is the weight's, and empty for a pool.
static Expected<Slides> readSlides(OnnxNode &node,
                                   ArrayRef<int64_t> window = {}) {
  RB_TRY(require(node[0].rank() >= 3,
                 "its input must have a batch, channels and a spatial axis"));
  size_t rank = node[0].rank() - 2;
  bool isGiven = node.integers("kernel_shape").has_value();
  RB_TRY_ASSIGN(Shape sizes, isGiven ? readSizes(node, "kernel_shape", rank, 1)
                                     : Shape(window));
  RB_TRY(require(
      sizes.size() == rank && (window.empty() || window == ArrayRef(sizes)) &&
          llvm::all_of(
              sizes, [](int64_t size) { return size > 0 && size <= 1 << 20; }),
      "its kernel_shape is missing, or does not suit its inputs"));
  return readSteps(node, sizes);
}

static Expected<StringRef> readAutoPad(OnnxNode &node) {
  return node.choice("auto_pad",
                     {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

/// SAME_UPPER puts an odd unit last, and the others first.
static void sharePadding(Slide &slide, int64_t total, StringRef autoPad) {
  slide.before = std::max<int64_t>(
      autoPad == "SAME_UPPER" ? total / 2 : total - total / 2, 0);
  slide.after = total - slide.before;
}

static Error applyAutoPad(OnnxNode &node, Slides &slides) {
  RB_TRY_ASSIGN(StringRef autoPad, readAutoPad(node));
  for (auto [axis, slide] : llvm::enumerate(slides)) {
    int64_t extent = node[0].dim(2 + axis);
    int64_t same =
        (llvm::divideCeilSigned(extent, slide.stride) - 1) * slide.stride +
        slide.span() - extent;
    if (autoPad != "NOTSET")
      sharePadding(slide, autoPad == "VALID" ? 0 : std::max<int64_t>(same, 0),
                   autoPad);
  }
  return Error::success();
}

static Error checkWindowFits(const Tensor &x, ArrayRef<Slide> slides) {
  for (auto [axis, slide] : llvm::enumerate(slides)) {
    int64_t room = x.dim(2 + axis) + slide.before + slide.after;
    RB_TRY(require(slide.span() <= room,
                   "a window of {0} does not fit the {1} elements of axis {2}",
                   slide.span(), room, 2 + axis));
  }
  return Error::success();
}

static Expected<Slides> readConvSlides(OnnxNode &node) {
  RB_TRY(require(node[0].rank() == node[1].rank() && node[0].rank() >= 3,
                 "its input and weight must have one rank, of 3 or more"));
  return readSlides(node, shapeOf(node[1].getValue()).drop_front(2));
}

static Tensor addBias(OnnxNode &node, const Tensor &y) {
  return node.has(2) ? y + alongAxis(node[2].reshape(y.dim(1)), 1, y.rank())
                     : y;
}

static Expected<Tensor> importConv(OnnxNode &node) {
  Tensor x = node[0], weight = node[1];
  RB_TRY_ASSIGN(Slides slides, readConvSlides(node));
  RB_TRY(applyAutoPad(node, slides));
  RB_TRY(checkWindowFits(x, slides));
  int64_t groups = node.integer("group", 1);
  RB_TRY(require(
      groups > 0 && x.dim(1) % groups == 0 &&
          x.dim(1) / groups == weight.dim(1) && weight.dim(0) % groups == 0,
      "its channels do not suit its weight, with group={0}", groups));
  return addBias(node, convolve(x, weight, slides, groups));
}

static Expected<Tensor> importConvTranspose(OnnxNode &node) {
  Tensor x = node[0], weight = node[1];
  RB_TRY_ASSIGN(Slides slides, readConvSlides(node));
  RB_TRY_ASSIGN(StringRef autoPad, readAutoPad(node));
  RB_TRY_ASSIGN(Shape extra,
                readSizes(node, "output_padding", slides.size(), 0));
  RB_TRY_ASSIGN(Shape wanted,
                readSizes(node, "output_shape", slides.size(), 0));
  int64_t groups = node.integer("group", 1);
  RB_TRY(
      require(groups > 0 && x.dim(1) == weight.dim(0) && x.dim(1) % groups == 0,
              "its channels do not suit its weight, with group={0}", groups));
  for (auto [axis, slide] : llvm::enumerate(slides)) {
    int64_t extent = x.dim(2 + axis),
            full = slide.stride * (extent - 1) + extra[axis] + slide.span();
    if (wanted[axis] > 0)
      sharePadding(slide, full - wanted[axis], autoPad);
    else if (autoPad != "NOTSET")
      sharePadding(slide, autoPad == "VALID" ? 0 : full - extent * slide.stride,
                   autoPad);
    int64_t output = full - slide.before - slide.after;
    RB_TRY(require(extent > 0 && output > 0 && output <= maxOnnxElements,
                   "axis {0} would have {1} elements", 2 + axis, output));
    slide.after -= extra[axis];
  }
  return addBias(node, convolveTransposed(x, weight, slides, groups));
}

static Expected<Tensor> importCausalConv(OnnxNode &node) {
  Tensor x = node[0], weight = node[1];
  RB_TRY_ASSIGN(StringRef activation,
                node.choice("activation", {"none", "silu", "swish"}));
  int64_t dilation = node.integer("dilation", 1);
  RB_TRY(require(x.rank() == 3 && weight.rank() == 3 && x.dim(1) > 0 &&
                     weight.shape() == Shape{x.dim(1), 1, weight.dim(2)} &&
                     weight.dim(2) > 0 && dilation > 0 && dilation <= 1 << 20,
                 "its weight or dilation does not suit its input"));
  Slide slide{.size = weight.dim(2), .dilation = dilation};
  Shape stateShape{x.dim(0), x.dim(1), slide.span() - 1};
  RB_TRY(checkShape(stateShape));
  RB_TRY(require(!node.has(3) || node[3].shape() == stateShape,
                 "its state must hold {0} steps", stateShape[2]));
  Tensor whole = node.has(3) ? concat({node[3], x}, 2)
                             : x.pad({0, 0, stateShape[2]}, {0, 0, 0});
  node.moreOutputs.push_back(slice(whole, 2, x.dim(2), stateShape[2]));
  Tensor y = addBias(
      node, x.dim(2) == 0 ? x : convolve(whole, weight, slide, x.dim(1)));
  return activation == "none" ? y : y / ((-y).apply<ExpOp>() + 1);
}

/// Adds up the windows on `axis`, which has each element of each window's
/// `positions`, into `extent` elements.
static Tensor foldWindows(const Tensor &x, int64_t axis, const Slide &slide,
                          int64_t positions, int64_t extent) {
  SmallVector<int64_t> sources;
  for (int64_t at : llvm::seq(extent)) {
    for (int64_t element : llvm::seq(slide.size)) {
      int64_t start = at + slide.before - element * slide.dilation;
      bool exists = start >= 0 && start % slide.stride == 0 &&
                    start / slide.stride < positions;
      sources.push_back(exists ? element * positions + start / slide.stride
                               : x.dim(axis));
    }
  }
  return take(x, axis, sources, {extent, slide.size}).sum(axis + 1);
}

static Expected<Tensor> importCol2Im(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(Shape image, node.integers(1));
  RB_TRY_ASSIGN(Shape block, node.integers(2));
  RB_TRY(checkShape(image));
  RB_TRY(checkShape(block));
  RB_TRY(require(x.rank() == 3 && image.size() == block.size() &&
                     !llvm::is_contained(block, 0),
                 "it needs three axes, and an image and a block of one rank"));
  RB_TRY_ASSIGN(Slides slides, readSteps(node, block));
  Shape positions;
  for (auto [slide, extent] : llvm::zip_equal(slides, image)) {
    int64_t room = extent + slide.before + slide.after - slide.span();
    RB_TRY(require(room >= 0 && extent <= (1 << 24) / slide.size,
                   "its block must fit its image, and their product on an axis "
                   "be at most 2^24"));
    positions.push_back(room / slide.stride + 1);
  }
  RB_TRY(checkShape(positions));
  RB_TRY(require(x.dim(1) % llvm::product_of(block) == 0 &&
                     x.dim(2) == llvm::product_of(positions),
                 "its input does not hold one block for each position"));
  Shape split{x.dim(0), x.dim(1) / llvm::product_of(block)}, joined = split,
                                                             order{0, 1};
  llvm::append_range(split, llvm::concat<int64_t>(block, positions));
  auto rank = int64_t(block.size());
  for (int64_t axis : llvm::seq(rank)) {
    order.append({2 + axis, 2 + rank + axis});
    joined.push_back(block[axis] * positions[axis]);
  }
  x = x.reshape(split).permute(order).reshape(joined);
  for (int64_t axis : llvm::seq(rank))
    x = foldWindows(x, 2 + axis, slides[axis], positions[axis], image[axis]);
  return x;
}

namespace {
struct Pool {
  /// As the node gives them, and with the overhang that `ceil_mode` adds.
  Slides padded, overhanging;
};
} // namespace

static Expected<Pool> readPool(OnnxNode &node) {
  RB_TRY_ASSIGN(Slides slides, readSlides(node));
  RB_TRY(applyAutoPad(node, slides));
  Pool pool{slides, slides};
  if (node.flag("ceil_mode") && node.text("auto_pad", "NOTSET") == "NOTSET") {
    for (auto [axis, slide] : llvm::enumerate(pool.overhanging)) {
      int64_t end = slide.before + node[0].dim(2 + axis),
              room = end + slide.after;
      int64_t lastStart =
          llvm::divideCeilSigned(room - slide.span(), slide.stride) *
          slide.stride;
      // A window that would start in the end padding is dropped.
      if (lastStart >= end)
        lastStart -= slide.stride;
      slide.after += std::max<int64_t>(lastStart, 0) + slide.span() - room;
    }
  }
  RB_TRY(checkWindowFits(node[0], pool.overhanging));
  return pool;
}

/// Where in `x` each window first has its maximum, as a row-major position.
static Tensor locateMaxima(const Tensor &x, const Tensor &maxima,
                           ArrayRef<Slide> slides) {
  Tensor values = slidingWindows(x, slides),
         places = slidingWindows(x.iota(x.shape()), slides);
  Shape window = axisRange(x.rank(), values.rank());
  Tensor wins = values.equals(keepAxes(maxima, values, window)) |
                values.differsFrom(values);
  return (slidingWindows(x.allTrue(), slides) & wins)
      .select(places, places.full(double(x.elements())))
      .reduce(ReduceKind::Min, window);
}

static Expected<Tensor> importMaxPool(OnnxNode &node) {
  RB_TRY_ASSIGN(Pool pool, readPool(node));
  Tensor x = node[0], maxima = maxOverWindows(x, pool.overhanging);
  Tensor places = locateMaxima(x, maxima, pool.overhanging);
  if (node.flag("storage_order")) {
    Shape reversed = x.shape(), order = axisRange(0, x.rank());
    for (Shape *list : {&reversed, &order})
      std::reverse(list->begin() + 2, list->end());
    places = x.iota(reversed).permute(order).gather(places);
  }
  node.moreOutputs.push_back(places);
  return maxima;
}

static Expected<Tensor> importMaxUnpool(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(Slides slides, readSlides(node));
  RB_TRY(requireShape(node[1], x.shape(), "indices"));
  Shape shape = x.shape();
  for (auto [extent, slide] :
       llvm::zip_equal(llvm::drop_begin(shape, 2), slides))
    extent =
        (extent - 1) * slide.stride + slide.span() - slide.before - slide.after;
  if (node.has(2)) {
    RB_TRY_ASSIGN(shape, node.integers(2));
  }
  RB_TRY(checkShape(shape));
  Tensor zeros = x.iota(llvm::product_of(shape)).cast(dtypeOf(x)).full(0);
  RB_TRY_ASSIGN(Tensor flat, importAs("ScatterElements", node,
                                      {zeros, node[1].reshape(x.elements()),
                                       x.reshape(x.elements())}));
  return flat.reshape(shape);
}

/// How many elements of each of `positions` windows lie in [first, end).
static SmallVector<double> countWithin(const Slide &slide, int64_t positions,
                                       int64_t first, int64_t end) {
  return llvm::to_vector_of<double>(
      llvm::map_range(llvm::seq(positions), [&](int64_t position) {
        auto before = [&](int64_t limit) {
          return std::clamp<int64_t>(
              llvm::divideCeilSigned(limit - position * slide.stride,
                                     slide.dilation),
              0, slide.size);
        };
        return double(before(end) - before(first));
      }));
}

/// ONNX's reference takes the overhang of `ceil_mode` for padding, while ONNX
/// Runtime and PyTorch do not. We follow those two, but for the one form that
/// ONNX's node tests settle: a dilated window with no padding of its own.
static bool overhangIsPadding(ArrayRef<Slide> slides) {
  auto isPadded = [](const Slide &s) { return s.before > 0 || s.after > 0; };
  auto isDilated = [](const Slide &s) { return s.span() > s.size; };
  return llvm::any_of(slides, isDilated) && llvm::none_of(slides, isPadded);
}

static Expected<Tensor> importAveragePool(OnnxNode &node) {
  RB_TRY_ASSIGN(Pool pool, readPool(node));
  RB_TRY(require(node[0].holdsFloats(), "its input must hold floats"));
  bool countsPadding = node.flag("count_include_pad");
  Tensor y = sumOverWindows(node[0], pool.overhanging);
  if (overhangIsPadding(pool.padded))
    pool.padded = pool.overhanging;
  double divisor = 1;
  for (auto [axis, slide] :
       llvm::zip_equal(llvm::seq<int64_t>(2, y.rank()), pool.padded)) {
    RB_TRY(require(y.dim(axis) <= 1 << 24,
                   "axis {0} would have more than 2^24 elements", axis));
    int64_t end = slide.before + node[0].dim(axis);
    SmallVector<double> counts =
        countsPadding ? countWithin(slide, y.dim(axis), 0, end + slide.after)
                      : countWithin(slide, y.dim(axis), slide.before, end);
    if (llvm::all_equal(counts))
      divisor *= counts.front();
    else
      y = y / alongAxis(constantLike(y, counts, y.dim(axis)), axis, y.rank());
  }
  return divisor == 1 ? y : y / divisor;
}

/// The p-norm, where `sum` adds up the elements.
static Tensor norm(OnnxNode &node, function_ref<Tensor(const Tensor &)> sum) {
  auto p = double(node.integer("p", 2));
  return elementary::pow(sum(elementary::pow(absolute(node[0]), p)), 1 / p);
}

static Expected<Tensor> importLpPool(OnnxNode &node) {
  RB_TRY_ASSIGN(Pool pool, readPool(node));
  return norm(node, [&](const Tensor &x) {
    return sumOverWindows(x, pool.overhanging);
  });
}

static OnnxOp::Import globalPool(Tensor (*reduce)(OnnxNode &,
                                                  ArrayRef<int64_t>)) {
  return [=](OnnxNode &node) -> Expected<Tensor> {
    RB_TRY(require(node[0].rank() >= 2,
                   "its input must have a batch and channels"));
    Shape axes = axisRange(2, node[0].rank());
    return keepAxes(reduce(node, axes), node[0], axes);
  };
}

void bench::addWindowOps(OpTable &ops) {
  using Axes = ArrayRef<int64_t>;
  ops.beginFamily("window");
  ops.add("Conv", 2, importConv);
  ops.add("ConvTranspose", 2, importConvTranspose);
  ops.add("CausalConvWithState", 2, importCausalConv);
  ops.add("Col2Im", 3, importCol2Im);
  ops.addExact("MaxPool", 1, importMaxPool);
  ops.addExact("MaxUnpool", 2, importMaxUnpool,
               "costs what ScatterElements does");
  ops.add("AveragePool", 1, importAveragePool);
  ops.add("LpPool", 1, importLpPool);
  ops.add("GlobalAveragePool", 1,
          globalPool([](OnnxNode &n, Axes axes) { return mean(n[0], axes); }));
  ops.addExact("GlobalMaxPool", 1, globalPool([](OnnxNode &n, Axes axes) {
                 return n[0].reduce(ReduceKind::Max, axes);
               }));
  ops.add("GlobalLpPool", 1, globalPool([](OnnxNode &n, Axes axes) {
            return norm(n, [&](const Tensor &x) { return x.sum(axes); });
          }));
}
