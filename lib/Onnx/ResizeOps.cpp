//===- ResizeOps.cpp ------------------------------------------------------===//
//
// Resizing, an axis at a time. Each output is a weighted sum of a few inputs,
// whose indices and weights are worked out here.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// How one axis changes. Its scale is `scaled / input`, which keeps a ratio of
/// two sizes exact.
struct AxisChange {
  int64_t axis, input, output;
  double scaled;
  /// The region of interest, as shares of the input.
  double start = 0, end = 1;
};

struct Resampler {
  /// Where output `index` lies on the input's axis.
  double locate(const AxisChange &change, int64_t index) const;
  int64_t nearest(double at) const;
  double filter(double distance) const;
  Expected<Tensor> interpolate(const Tensor &x, const AxisChange &change) const;
  Expected<Tensor> resize(const Tensor &x, const AxisChange &change) const;

  StringRef mode, transform = "asymmetric", rounding = "floor";
  double cubicA = -0.75, outside = 0;
  bool antialias = false, excludesOutside = false;
};
} // namespace

static constexpr StringLiteral crop = "tf_crop_and_resize";
static constexpr int64_t maxTable = 1 << 24;

double Resampler::locate(const AxisChange &change, int64_t index) const {
  auto x = double(index), input = double(change.input);
  double centred = (x + 0.5) * input / change.scaled;
  if (transform == "asymmetric")
    return x * input / change.scaled;
  if (transform == "tf_half_pixel_for_nn")
    return centred;
  if (transform == "half_pixel_symmetric")
    return input / 2 * (1 - double(change.output) / change.scaled) + centred -
           0.5;
  if (transform == "half_pixel" ||
      (transform == "pytorch_half_pixel" && change.output > 1))
    return centred - 0.5;
  if (change.output == 1)
    return transform == crop ? (change.start + change.end) / 2 * (input - 1)
                             : 0;
  return change.start * (input - 1) + x * (change.end - change.start) *
                                          (input - 1) /
                                          double(change.output - 1);
}

int64_t Resampler::nearest(double at) const {
  if (rounding == "floor" || rounding == "round_prefer_ceil")
    return int64_t(std::floor(rounding == "floor" ? at : at + 0.5));
  return int64_t(std::ceil(rounding == "ceil" ? at : at - 0.5));
}

/// A tent, or Keys' cubic.
double Resampler::filter(double distance) const {
  double d = std::abs(distance);
  if (mode == "linear")
    return std::max(1 - d, 0.0);
  if (d <= 1)
    return ((cubicA + 2) * d - (cubicA + 3)) * d * d + 1;
  return d < 2 ? (((d - 5) * d + 8) * d - 4) * cubicA : 0;
}

Expected<Tensor> Resampler::interpolate(const Tensor &x,
                                        const AxisChange &change) const {
  double stretch =
      antialias ? std::max(double(change.input) / change.scaled, 1.0) : 1;
  double reach = (mode == "linear" ? 1 : 2) * stretch;
  RB_TRY(require(x.holdsFloats(), "mode '{0}' needs floats", mode));
  RB_TRY(require(2 * reach * double(change.output) <= maxTable,
                 "it needs more than 2^24 weights on one axis"));
  auto taps = int64_t(std::ceil(2 * reach));
  SmallVector<int64_t> indices;
  SmallVector<double> weights;
  for (int64_t index = 0; index < change.output; ++index) {
    double at = locate(change, index), total = 0;
    for (int64_t tap = 1; tap <= taps; ++tap) {
      int64_t source = int64_t(std::floor(at - reach)) + tap;
      indices.push_back(std::clamp<int64_t>(source, 0, change.input - 1));
      weights.push_back(excludesOutside && source != indices.back()
                            ? 0
                            : filter((double(source) - at) / stretch));
      total += weights.back();
    }
    for (double &weight : MutableArrayRef(weights).take_back(taps))
      weight = total == 0 ? 0 : weight / total;
  }
  Shape table{change.output, taps};
  Tensor factors = constantLike(
      x, weights, replaceAxis(Shape(x.rank(), 1), change.axis, table));
  return (take(x, change.axis, indices, table) * factors).sum(change.axis + 1);
}

Expected<Tensor> Resampler::resize(const Tensor &x,
                                   const AxisChange &change) const {
  SmallVector<int64_t> indices;
  HostTensor inside(TensorSpec{DType::I1, {change.output}});
  bool keepsAxis = change.output == change.input;
  for (int64_t index = 0; index < change.output; ++index) {
    double at = locate(change, index);
    RB_TRY(
        require(std::abs(at) < 0x1p50, "its region of interest is not finite"));
    keepsAxis &= at == double(index);
    indices.push_back(std::clamp<int64_t>(nearest(at), 0, change.input - 1));
    inside.setInteger(index, at >= 0 && at <= double(change.input - 1) ? 1 : 0);
  }
  if (keepsAxis)
    return x;
  RB_TRY_ASSIGN(Tensor result,
                mode == "nearest" ? take(x, change.axis, indices, change.output)
                                  : interpolate(x, change));
  if (transform != crop)
    return result;
  return alongAxis(x.constant(inside.ref()), change.axis, x.rank())
      .select(result, result.full(outside));
}

static Expected<Tensor> resizeAll(Tensor x, const Resampler &resampler,
                                  MutableArrayRef<AxisChange> changes) {
  for (AxisChange &change : changes) {
    RB_TRY(require(
        change.input > 0 && change.scaled > 0 && change.scaled <= maxTable,
        "axis {0} must have from 1 to 2^24 elements, before and after",
        change.axis));
    RB_TRY_ASSIGN(x, resampler.resize(x, change));
    RB_TRY(checkShape(x.shape()));
  }
  return x;
}

static AxisChange scaleAxis(const Tensor &x, int64_t axis, double scale) {
  // ONNX multiplies in f32, where 10 * 0.7 is 7.
  double scaled = float(x.dim(axis)) * float(scale);
  return {axis, x.dim(axis),
          scaled > 0 && scaled <= maxTable ? int64_t(scaled) : 0, scaled};
}

static Expected<SmallVector<AxisChange>>
changesToSizes(OnnxNode &node, ArrayRef<int64_t> axes, StringRef policy) {
  RB_TRY_ASSIGN(Shape sizes, node.integers(3));
  RB_TRY(require(sizes.size() == axes.size() && !axes.empty(),
                 "it needs one size for each axis"));
  SmallVector<AxisChange> changes;
  SmallVector<double> scales;
  for (auto [axis, size] : llvm::zip_equal(axes, sizes)) {
    changes.push_back({axis, node[0].dim(axis), size, double(size)});
    scales.push_back(double(size) /
                     double(std::max<int64_t>(node[0].dim(axis), 1)));
  }
  if (policy == "stretch")
    return changes;
  double scale = policy == "not_larger" ? *llvm::min_element(scales)
                                        : *llvm::max_element(scales);
  for (AxisChange &change : changes) {
    change.scaled = scale * double(change.input);
    change.output = std::llround(change.scaled);
  }
  return changes;
}

static Expected<SmallVector<AxisChange>>
changesByScales(const Tensor &x, ArrayRef<int64_t> axes,
                ArrayRef<double> scales) {
  RB_TRY(require(scales.size() == axes.size(),
                 "it needs one scale or size for each axis"));
  SmallVector<AxisChange> changes;
  for (auto [axis, scale] : llvm::zip_equal(axes, scales))
    changes.push_back(scaleAxis(x, axis, scale));
  return changes;
}

/// Resize was this op too, at opset 10.
static Expected<Tensor> importUpsample(OnnxNode &node) {
  Resampler resampler;
  RB_TRY_ASSIGN(resampler.mode, node.choice("mode", {"nearest", "linear"}));
  RB_TRY_ASSIGN(SmallVector<double> scales,
                node.opset < 9
                    ? node.reals("scales").value_or(SmallVector<double>())
                    : node.reals(1));
  RB_TRY(
      require(resampler.mode == "linear" ||
                  llvm::all_of(scales, [](double scale) { return scale >= 1; }),
              "before opset 11, which neighbour is nearest is not defined for "
              "a scale below 1"));
  RB_TRY_ASSIGN(auto changes,
                changesByScales(node[0], axisRange(0, node[0].rank()), scales));
  return resizeAll(node[0], resampler, changes);
}

static Expected<Tensor> importResize(OnnxNode &node) {
  if (node.opset < 11)
    return importUpsample(node);
  Resampler resampler{.cubicA = node.real("cubic_coeff_a", -0.75),
                      .outside = node.real("extrapolation_value", 0),
                      .antialias = node.flag("antialias"),
                      .excludesOutside = node.flag("exclude_outside")};
  RB_TRY_ASSIGN(resampler.mode,
                node.choice("mode", {"nearest", "linear", "cubic"}));
  RB_TRY_ASSIGN(resampler.transform,
                node.choice("coordinate_transformation_mode",
                            {"half_pixel", "half_pixel_symmetric",
                             "pytorch_half_pixel", "align_corners",
                             "asymmetric", "tf_half_pixel_for_nn", crop}));
  RB_TRY_ASSIGN(
      resampler.rounding,
      node.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil",
                                   "floor", "ceil"}));
  RB_TRY_ASSIGN(StringRef policy,
                node.choice("keep_aspect_ratio_policy",
                            {"stretch", "not_larger", "not_smaller"}));
  Tensor x = node.allInputs().front();
  RB_TRY_ASSIGN(Shape axes, normalizeAxes(node.integers("axes").value_or(
                                              axisRange(0, x.rank())),
                                          x.rank()));

  SmallVector<AxisChange> changes;
  bool hasSizes = node.has(3) && node[3].elements() > 0;
  if (hasSizes) {
    RB_TRY_ASSIGN(changes, changesToSizes(node, axes, policy));
  } else {
    RB_TRY_ASSIGN(SmallVector<double> scales, node.reals(2));
    RB_TRY_ASSIGN(changes, changesByScales(x, axes, scales));
  }
  if (resampler.transform == crop) {
    RB_TRY_ASSIGN(SmallVector<double> region, node.reals(1));
    RB_TRY(require(hasSizes && region.size() == 2 * axes.size(),
                   "{0} needs sizes, and a start and an end for each axis",
                   crop));
    for (auto [index, change] : llvm::enumerate(changes))
      std::tie(change.start, change.end) =
          std::pair(region[index], region[index + axes.size()]);
  }
  return resizeAll(x, resampler, changes);
}

void bench::addResizeOps(OpTable &ops) {
  ops.beginFamily("indexing");
  ops.add("Resize", 1, importResize,
          "`linear` and `cubic` need floats, and `tf_crop_and_resize` needs "
          "`sizes`");
  ops.add("Upsample", 1, importUpsample);
}
