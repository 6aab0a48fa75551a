//===- ConvolutionOps.cpp -------------------------------------------------===//
//
// Convolutions and their transposes, over any number of spatial axes.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"
#include "Slides.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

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

void bench::addConvolutionOps(OpTable &ops) {
  ops.beginFamily("window");
  ops.add("Conv", 2, importConv);
  ops.add("ConvTranspose", 2, importConvTranspose);
  ops.add("CausalConvWithState", 2, importCausalConv);
  ops.add("Col2Im", 3, importCol2Im);
}
