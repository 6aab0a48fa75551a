//===- SignalOps.cpp ------------------------------------------------------===//
//
// Fourier transforms, as products with a matrix, and their windows. The last
// axis of a signal holds its real part, and then any imaginary one.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"
#include "RewriteBench/Frontend/Windows.h"

#include <numbers>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

/// The input `index`, which must be a length.
static Expected<int64_t> readSignalLength(OnnxNode &node, size_t index) {
  RB_TRY_ASSIGN(Shape numbers, node.integers(index));
  RB_TRY(require(numbers.size() == 1 && numbers[0] > 0 && numbers[0] <= 1 << 24,
                 "its input {0} must be one number from 1 to 2^24", index));
  return numbers.front();
}

/// The cosines of `count` steps, of which `period` make a turn, in f64.
static Tensor cosinesOfSteps(const Tensor &layer, int64_t count,
                             double period) {
  return (layer.iota(count).cast(DType::F64) * (2 * std::numbers::pi / period))
      .apply<CosOp>();
}

/// The window a - b cos(t) + c cos(2t).
static Expected<Tensor> cosineWindow(OnnxNode &node, double a, double b,
                                     double c) {
  RB_TRY_ASSIGN(int64_t size, readSignalLength(node, 0));
  RB_TRY_ASSIGN(DType dtype,
                decodeElementType(node.integer("output_datatype", 1)));
  auto period = double(node.flag("periodic", true) ? size : size - 1);
  Tensor first = cosinesOfSteps(node.layer, size, period) * -b + a;
  return (first + cosinesOfSteps(node.layer, size, period / 2) * c).cast(dtype);
}

static Expected<Tensor> importHammingWindow(OnnxNode &node) {
  if (node.opset < 29)
    return cosineWindow(node, 25.0 / 46, 21.0 / 46, 0);
  return cosineWindow(node, node.real("alpha", 0.54F), node.real("beta", 0.46F),
                      0);
}

/// The transform of `length` points along the last axis but one, where `x` may
/// have more or fewer. It is in f64, since a long sum would bury weak bins.
static Expected<Tensor> fourierTransform(const Tensor &x, int64_t length,
                                         bool isInverse, bool isOneSided) {
  int64_t axis = x.rank() - 2, half = length / 2 + 1, parts = x.shape().back();
  bool isToReal = isInverse && isOneSided;
  int64_t terms = std::min(x.dim(axis), isToReal ? half : length),
          bins = isOneSided && !isInverse ? half : length,
          results = isToReal ? 1 : 2;
  RB_TRY(require(terms * bins <= 1 << 26,
                 "its matrix would have more than 2^26 elements"));
  // A part of a term adds to a part of a bin by the cosine of an angle, which
  // is counted here in steps of which `length` make a right angle.
  Tensor grid = x.iota({bins, results, terms, parts}),
         term = coordinates(grid, 2);
  Tensor steps = coordinates(grid, 0) * term * (isInverse ? 4 : -4);
  steps =
      steps + (coordinates(grid, 3) - coordinates(grid, 1)) * double(length);
  Tensor matrix =
      cosinesOfSteps(x, 4 * length, 4 * double(length))
          .gather(steps.apply<ModOp>(steps.full(4 * double(length))));
  // Most terms of one side also stand for their mirror images.
  if (isToReal)
    matrix =
        ((term > 0) & (term * 2 < double(length))).select(matrix * 2, matrix);
  if (isInverse)
    matrix = matrix / double(length);
  Tensor signal = slice(x, axis, 0, terms).cast(DType::F64);
  Tensor products =
      signal.reshape(replaceAxis(signal.shape(), axis, {1, 1, terms})) * matrix;
  return products.sum({axis + 2, axis + 3}).cast(dtypeOf(x));
}

static Error checkSignal(const Tensor &x) {
  return require(x.holdsFloats() && x.rank() >= 2 &&
                     llvm::is_contained({1, 2}, x.shape().back()),
                 "it needs floats, with a last axis of 1 or 2 parts");
}

static Expected<Tensor> importDft(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY(checkSignal(x));
  Shape given{node.opset < 20 ? node.integer("axis", 1) : -2};
  if (node.opset >= 20 && node.has(2)) {
    RB_TRY_ASSIGN(given, node.integers(2));
  }
  RB_TRY_ASSIGN(Shape axes, normalizeAxes(given, x.rank()));
  int64_t last = x.rank() - 2;
  RB_TRY(require(axes.size() == 1 && axes.front() <= last,
                 "it needs one axis, which is not the last"));
  bool isInverse = node.flag("inverse"), isOneSided = node.flag("onesided");
  int64_t extent = x.dim(axes.front()),
          length = isInverse && isOneSided ? 2 * (extent - 1) : extent;
  if (node.has(1)) {
    RB_TRY_ASSIGN(length, readSignalLength(node, 1));
  }
  RB_TRY(require(length > 0 && length <= 1 << 24,
                 "its length must be from 1 to 2^24"));
  RB_TRY_ASSIGN(Tensor y, fourierTransform(moveAxis(x, axes.front(), last),
                                           length, isInverse, isOneSided));
  return moveAxis(y, last, axes.front());
}

static Expected<Tensor> importStft(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY(checkSignal(x));
  RB_TRY_ASSIGN(int64_t step, readSignalLength(node, 1));
  int64_t length = node.has(2) ? node[2].elements() : x.dim(1);
  if (node.has(3)) {
    RB_TRY_ASSIGN(length, readSignalLength(node, 3));
  }
  RB_TRY(require(x.rank() == 3 && length > 0 && length <= 1 << 24 &&
                     length <= x.dim(1),
                 "it needs a batch of signals that are as long as a frame"));
  Tensor frames = moveAxis(
      slidingWindows(moveAxis(x, 2, 1), Slide{.size = length, .stride = step}),
      1, 3);
  if (node.has(2))
    frames = frames * node[2].reshape({length, 1});
  return fourierTransform(frames, length, /*isInverse=*/false,
                          node.flag("onesided", true));
}

void bench::addSignalOps(OpTable &ops) {
  constexpr StringLiteral quadratic = "takes time quadratic in the length";
  ops.beginFamily("signal");
  ops.add("HannWindow", 1,
          [](OnnxNode &n) { return cosineWindow(n, 0.5, 0.5, 0); });
  ops.add("HammingWindow", 1, importHammingWindow);
  ops.add("BlackmanWindow", 1,
          [](OnnxNode &n) { return cosineWindow(n, 0.42, 0.5, 0.08); });
  ops.add("DFT", 1, importDft, quadratic);
  ops.add("STFT", 2, importStft, quadratic);
}
