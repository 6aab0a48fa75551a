//===- MobileNet.h ----------------------------------------------*- C++ -*-===//
//
// MobileNetV2 (Sandler et al., 2018), under torchvision's names.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MODELS_MOBILENET_H
#define REWRITEBENCH_MODELS_MOBILENET_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

OwningOpRef<ModuleOp> buildMobileNetV2(MLIRContext &context, int64_t batch);

} // namespace mlir::bench

#endif // REWRITEBENCH_MODELS_MOBILENET_H
