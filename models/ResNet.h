//===- ResNet.h -------------------------------------------------*- C++ -*-===//
//
// Residual networks (He et al., 2015), under torchvision's names.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MODELS_RESNET_H
#define REWRITEBENCH_MODELS_RESNET_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

struct ResNet {
  /// Bottlenecks are of version 1.5, in which the 3x3 convolution takes the
  /// stride.
  enum Block { Basic, Bottleneck } block;
  std::array<int, 4> blocksPerStage;
  int64_t width = 64, imageSize = 224, classes = 1000;
};

inline constexpr ResNet resNet18{ResNet::Basic, {2, 2, 2, 2}};
inline constexpr ResNet resNet34{ResNet::Basic, {3, 4, 6, 3}};
inline constexpr ResNet resNet50{ResNet::Bottleneck, {3, 4, 6, 3}};
inline constexpr ResNet resNet101{ResNet::Bottleneck, {3, 4, 23, 3}};
inline constexpr ResNet resNet152{ResNet::Bottleneck, {3, 8, 36, 3}};
/// Two narrow blocks on 18x18 images, with every kind of kernel in ResNet50.
inline constexpr ResNet tinyResNet{.block = ResNet::Bottleneck,
                                   .blocksPerStage = {1, 1},
                                   .width = 6,
                                   .imageSize = 18,
                                   .classes = 10};

OwningOpRef<ModuleOp> buildResNet(MLIRContext &context, int64_t batch,
                                  const ResNet &arch);

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_RESNET_H
