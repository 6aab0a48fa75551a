#include "ResNet.h"

#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/OutputNames.h"

using namespace mlir;
using namespace mlir::bench;

/// Seeded residual branches stay small, so that sums of many do not blow up.
static constexpr double residualGain = 0.25;

static Tensor shortcut(const Layer &block, const Tensor &x, int64_t channels,
                       int64_t stride) {
  if (stride == 1 && x.dim(1) == channels)
    return x;
  return batchNorm(block / "downsample.1",
                   conv2d(block / "downsample.0", x, channels, {1, stride}));
}

static Tensor basicBlock(const Layer &block, Tensor x, int64_t width,
                         int64_t stride) {
  Tensor identity = shortcut(block, x, width, stride);
  x = relu(
      batchNorm(block / "bn1", conv2d(block / "conv1", x, width, {3, stride})));
  x = batchNorm(block / "bn2", conv2d(block / "conv2", x, width, {3}),
                residualGain);
  return relu(x + identity);
}

static Tensor bottleneck(const Layer &block, Tensor x, int64_t width,
                         int64_t stride) {
  Tensor identity = shortcut(block, x, 4 * width, stride);
  x = relu(batchNorm(block / "bn1", conv2d(block / "conv1", x, width, {1})));
  x = relu(
      batchNorm(block / "bn2", conv2d(block / "conv2", x, width, {3, stride})));
  x = batchNorm(block / "bn3", conv2d(block / "conv3", x, 4 * width, {1}),
                residualGain);
  return relu(x + identity);
}

OwningOpRef<ModuleOp> bench::buildResNet(MLIRContext &context, int64_t batch,
                                         const ResNet &arch) {
  auto *block = arch.block == ResNet::Basic ? basicBlock : bottleneck;
  Network net(context);
  Tensor x = net.input("image", {batch, 3, arch.imageSize, arch.imageSize});
  x = relu(
      batchNorm(net / "bn1", conv2d(net / "conv1", x, arch.width, {7, 2})));
  x = maxPool(net / "maxpool", x, {3, 2});
  for (auto [stage, blocks] : llvm::enumerate(arch.blocksPerStage)) {
    Layer layer = net / ("layer" + Twine(stage + 1));
    for (int i = 0; i < blocks; ++i)
      x = block(layer / Twine(i), x, arch.width << stage,
                stage > 0 && i == 0 ? 2 : 1);
  }
  x = globalAveragePool(net / "avgpool", x);
  return withOutputNames(net.finish(linear(net / "fc", x, arch.classes)),
                         {"logits"});
}
