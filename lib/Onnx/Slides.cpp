#include "Slides.h"

using namespace mlir;
using namespace mlir::bench;

Expected<Shape> bench::readSizes(OnnxNode &node, StringRef name, size_t count,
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

Expected<Slides> bench::readSteps(OnnxNode &node, ArrayRef<int64_t> sizes) {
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

Expected<Slides> bench::readSlides(OnnxNode &node, ArrayRef<int64_t> window) {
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

Expected<StringRef> bench::readAutoPad(OnnxNode &node) {
  return node.choice("auto_pad",
                     {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

void bench::sharePadding(Slide &slide, int64_t total, StringRef autoPad) {
  slide.before = std::max<int64_t>(
      autoPad == "SAME_UPPER" ? total / 2 : total - total / 2, 0);
  slide.after = total - slide.before;
}

Error bench::applyAutoPad(OnnxNode &node, Slides &slides) {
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

Error bench::checkWindowFits(const Tensor &x, ArrayRef<Slide> slides) {
  for (auto [axis, slide] : llvm::enumerate(slides)) {
    int64_t room = x.dim(2 + axis) + slide.before + slide.after;
    RB_TRY(require(slide.span() <= room,
                   "a window of {0} does not fit the {1} elements of axis {2}",
                   slide.span(), room, 2 + axis));
  }
  return Error::success();
}
