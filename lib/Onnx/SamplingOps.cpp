//===- SamplingOps.cpp ----------------------------------------------------===//
//
// Reading an image at places that are computed at run time. Each result is a
// weighted sum of the pixels around its place, which lie along further axes.
//
//===----------------------------------------------------------------------===//

#include "Elementary.h"
#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

namespace {
/// The pixels that are read on one axis of an image, and their weights. A
/// pixel outside the image reads as 0.
struct Taps {
  Tensor pixels, weights;
};
} // namespace

/// The numbers from 0 up to `count`, along `axis`, in the type of `like`.
static Tensor countAlong(const Tensor &like, int64_t axis, int64_t count) {
  return alongAxis(like.iota(count), axis, like.rank()).cast(dtypeOf(like));
}

/// The 1, 2 or 4 pixels nearest to `place`, along its unit axis `axis`.
static Taps tapsAround(const Tensor &place, int64_t axis, int64_t count) {
  Tensor at = place.expand(replaceAxis(place.shape(), axis, count));
  Tensor base = count == 1 ? elementary::rint(at) : at.apply<FloorOp>();
  Tensor step = countAlong(at, axis, count) - (count == 4 ? 1 : 0);
  Tensor pixels =
      clamp(base, -0x1p40, 0x1p40).cast(DType::I64) + step.cast(DType::I64);
  Tensor d = absolute(at - base - step);
  if (count < 4)
    return {pixels, count == 1 ? at.full(1) : at.full(1) - d};
  // Keys' cubic.
  constexpr double a = -0.75;
  return {pixels, (d < 1).select((d * (a + 2) - (a + 3)) * d * d + 1,
                                 (((d - 5) * d + 8) * d - 4) * a)};
}

/// The weighted pixels of `x`, from the images `images`. All of the tensors
/// have one rank, and a unit axis 1, where the result has the channels.
static Tensor readTaps(const Tensor &x, const Tensor &images,
                       ArrayRef<Taps> taps) {
  SmallVector<Tensor> parts{images, countAlong(images, 1, x.dim(1))};
  for (const Taps &axis : taps)
    parts.push_back(axis.pixels);
  // Expanding before any arithmetic keeps all of it in one kernel.
  Shape shape = Tensor::broadcastShape(parts);
  Tensor position = images.expand(shape).full(0), isInside = position.allTrue();
  for (auto [part, extent] : llvm::zip_equal(parts, x.shape())) {
    Tensor index = part.expand(shape);
    position = position * double(extent) + index;
    isInside = isInside & (index > -1) & (index < double(extent));
  }
  Tensor values = x.gather(isInside.select(position, position.full(-1)));
  for (const Taps &axis : taps)
    values = values * axis.weights;
  return values;
}

static Tensor reflectPixels(const Tensor &pixels, int64_t extent,
                            bool alignsCorners) {
  // The mirror is at the middle of the last pixel, or else at its edge.
  auto period =
      double(std::max<int64_t>(2 * (alignsCorners ? extent - 1 : extent), 1));
  Tensor phase = pixels.apply<ModOp>(pixels.full(period));
  return (phase < double(extent))
      .select(phase, phase.full(alignsCorners ? period : period - 1) - phase);
}

static Expected<Tensor> importGridSample(OnnxNode &node) {
  Tensor x = node[0], grid = node[1];
  int64_t axes = x.rank() - 2;
  RB_TRY(require(axes >= 1 && axes <= 3 && x.holdsFloats() &&
                     grid.holdsFloats() && grid.rank() == x.rank() &&
                     grid.dim(0) == x.dim(0) && grid.shape().back() == axes,
                 "it needs floats with 1 to 3 spatial axes, and a grid with a "
                 "coordinate for each"));
  RB_TRY_ASSIGN(StringRef mode,
                node.opset < 20
                    ? node.choice("mode", {"bilinear", "nearest", "bicubic"})
                    : node.choice("mode", {"linear", "nearest", "cubic"}));
  RB_TRY_ASSIGN(StringRef padding,
                node.choice("padding_mode", {"zeros", "border", "reflection"}));
  bool alignsCorners = node.flag("align_corners");
  int64_t count = mode.ends_with("cubic") ? 4 : 2;
  Shape shape = replaceAxis(replaceAxis(grid.shape(), axes + 1, Shape(axes, 1)),
                            0, {x.dim(0), 1});
  SmallVector<Taps> taps;
  for (int64_t axis : llvm::seq(axes)) {
    auto extent = double(x.dim(2 + axis));
    // The grid has the last axis first, and spans the image from -1 to 1.
    Tensor share = slice(grid, axes + 1, axes - 1 - axis, 1)
                       .reshape(shape)
                       .cast(dtypeOf(x)) +
                   1;
    Tensor place =
        alignsCorners ? share * 0.5 * (extent - 1) : (share * extent - 1) * 0.5;
    taps.push_back(
        tapsAround(place, x.rank() + axis, mode == "nearest" ? 1 : count));
    Tensor &pixels = taps.back().pixels;
    if (padding == "border")
      pixels = clamp(pixels, 0, extent - 1);
    else if (padding == "reflection")
      pixels = reflectPixels(pixels, x.dim(2 + axis), alignsCorners);
  }
  return readTaps(x, countAlong(taps.front().pixels, 0, x.dim(0)), taps)
      .sum(axisRange(x.rank(), x.rank() + axes));
}

static Expected<Tensor> importAffineGrid(OnnxNode &node) {
  Tensor theta = node[0];
  RB_TRY_ASSIGN(Shape size, node.integers(1));
  RB_TRY(checkShape(size));
  auto axes = int64_t(size.size()) - 2;
  RB_TRY(require(axes > 0 && theta.holdsFloats() &&
                     theta.shape() == Shape{size.front(), axes, axes + 1},
                 "its matrices do not suit its size"));
  bool alignsCorners = node.flag("align_corners");
  Shape shape = replaceAxis(size, 1, {}), spread(axes + 2, 1);
  shape.push_back(axes);
  spread.front() = size.front();
  spread.back() = axes;
  auto column = [&](int64_t index) {
    return slice(theta, 2, index, 1).reshape(spread).expand(shape);
  };
  Tensor grid = column(axes);
  for (int64_t axis = 1; axis <= axes; ++axis) {
    auto extent = double(shape[axis]);
    Tensor twice = coordinates(grid, axis).cast(dtypeOf(grid)) * 2;
    Tensor place =
        alignsCorners && extent == 1
            ? grid.full(-1)
            : (twice - (extent - 1)) / (alignsCorners ? extent - 1 : extent);
    grid = grid + place * column(axes - axis);
  }
  return grid;
}

static Expected<Tensor> importRoiAlign(OnnxNode &node) {
  Tensor x = node[0], boxes = node[1];
  RB_TRY(
      require(x.rank() == 4 && x.holdsFloats() && !node[2].holdsFloats() &&
                  boxes.shape() == Shape{node[2].elements(), 4},
              "it needs images, and four corners and an index for each box"));
  RB_TRY_ASSIGN(StringRef mode, node.choice("mode", {"avg", "max"}));
  RB_TRY_ASSIGN(StringRef transform,
                node.opset < 16
                    ? StringRef("output_half_pixel")
                    : node.choice("coordinate_transformation_mode",
                                  {"half_pixel", "output_half_pixel"}));
  int64_t samples = node.integer("sampling_ratio", 0);
  RB_TRY(require(samples > 0 && samples <= 64,
                 "its sampling_ratio must be from 1 to 64; at 0, the number of "
                 "samples depends on the data"));
  Shape bins{node.integer("output_height", 1), node.integer("output_width", 1)};
  RB_TRY(checkShape(bins));
  node.values.limit(node[2], {0, double(x.dim(0))});

  // The axes are the box, the channel, and two each of bins, samples and taps.
  Shape shape = replaceAxis(Shape(8, 1), 0, boxes.dim(0));
  auto corner = [&](int64_t index) {
    return slice(boxes, 1, index, 1).reshape(shape) *
               node.real("spatial_scale", 1) -
           (transform == "half_pixel" ? 0.5 : 0);
  };
  SmallVector<Taps> taps;
  for (int64_t axis : {0, 1}) {
    Tensor start = corner(1 - axis), length = corner(3 - axis) - start;
    if (transform != "half_pixel")
      length = length.apply<MaxOp>(length.full(1));
    Tensor bin = length / double(bins[axis]);
    Tensor place = start + countAlong(bin, 2 + axis, bins[axis]) * bin;
    place = place +
            (countAlong(bin, 4 + axis, samples) + 0.5) * bin / double(samples);
    // A sample within a pixel of the image moves onto it, and others are 0.
    auto extent = double(x.dim(2 + axis));
    taps.push_back(tapsAround(clamp(place, 0, extent - 1), 6 + axis, 2));
    Tensor &weights = taps.back().weights;
    weights =
        ((place < -1) | (place > extent)).select(weights.full(0), weights);
  }
  Tensor values = readTaps(x, node[2].cast(DType::I64).reshape(shape), taps);
  return mode == "max"
             ? values.reduce(ReduceKind::Max, axisRange(4, 8))
             : values.sum(axisRange(4, 8)) / double(samples * samples);
}

void bench::addSamplingOps(OpTable &ops) {
  ops.beginFamily("sampling");
  ops.add("GridSample", 2, importGridSample,
          "floats with up to three spatial axes");
  ops.add("AffineGrid", 2, importAffineGrid);
  ops.add("RoiAlign", 3, importRoiAlign, "needs a `sampling_ratio`");
}
