#include "MobileNet.h"

#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/OutputNames.h"

using namespace mlir;
using namespace mlir::bench;

/// Follows the convolution `unit.0` with batch normalisation and ReLU6.
static Tensor activate(const Layer &unit, const Tensor &x) {
  return clamp(batchNorm(unit / "1", x), 0, 6);
}

static Tensor convUnit(const Layer &unit, const Tensor &x, int64_t channels,
                       Window window) {
  return activate(unit, conv2d(unit / "0", x, channels, window));
}

static Tensor invertedResidual(const Layer &block, const Tensor &x,
                               int64_t expansion, int64_t channels,
                               int64_t stride) {
  int part = 0;
  auto next = [&] { return block / "conv" / Twine(part++); };
  Tensor y =
      expansion == 1 ? x : convUnit(next(), x, expansion * x.dim(1), {1});
  Layer depthwise = next();
  y = activate(depthwise, depthwiseConv2d(depthwise / "0", y, {3, stride}));
  y = conv2d(next(), y, channels, {1});
  y = batchNorm(next(), y);
  return y.shape() == x.shape() ? y + x : y;
}

OwningOpRef<ModuleOp> bench::buildMobileNetV2(MLIRContext &context,
                                              int64_t batch) {
  struct Stage {
    int64_t expansion, channels, blocks, stride;
  };
  constexpr std::array<Stage, 7> stages{{{1, 16, 1, 1},
                                         {6, 24, 2, 2},
                                         {6, 32, 3, 2},
                                         {6, 64, 4, 2},
                                         {6, 96, 3, 1},
                                         {6, 160, 3, 2},
                                         {6, 320, 1, 1}}};

  Network net(context);
  int index = 0;
  auto next = [&] { return net / "features" / Twine(index++); };
  Tensor x =
      convUnit(next(), net.input("image", {batch, 3, 224, 224}), 32, {3, 2});
  for (auto [expansion, channels, blocks, stride] : stages)
    for (int64_t block = 0; block < blocks; ++block)
      x = invertedResidual(next(), x, expansion, channels,
                           block == 0 ? stride : 1);
  x = globalAveragePool(net / "avgpool", convUnit(next(), x, 1280, {1}));
  return withOutputNames(net.finish(linear(net / "classifier.1", x, 1000)),
                         {"logits"});
}
