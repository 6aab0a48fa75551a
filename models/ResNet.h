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

OwningOpRef<ModuleOp> buildResNet18(MLIRContext &context, int64_t batch);
OwningOpRef<ModuleOp> buildResNet34(MLIRContext &context, int64_t batch);
/// Version 1.5, in which the 3x3 convolution takes the stride.
OwningOpRef<ModuleOp> buildResNet50(MLIRContext &context, int64_t batch);
OwningOpRef<ModuleOp> buildResNet101(MLIRContext &context, int64_t batch);
OwningOpRef<ModuleOp> buildResNet152(MLIRContext &context, int64_t batch);
/// Two narrow blocks on 18x18 images, with every kind of kernel in ResNet50.
OwningOpRef<ModuleOp> buildTinyResNet(MLIRContext &context, int64_t batch);

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_RESNET_H
