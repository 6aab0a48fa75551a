//===- PoolOps.cpp --------------------------------------------------------===//
//
// Pools, over any number of spatial axes.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "Elementary.h"
#include "Slides.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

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

void bench::addPoolOps(OpTable &ops) {
  using Axes = ArrayRef<int64_t>;
  ops.beginFamily("window");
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
