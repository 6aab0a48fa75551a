//===- Packing.h ------------------------------------------------*- C++ -*-===//
//
// Initializers with several integers in a byte, which the dialect has no type
// for.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_PACKING_H
#define REWRITEBENCH_LIB_ONNX_PACKING_H

#include "Protos.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::bench {

struct GraphNode;

/// What a vector of bytes stands for.
struct Packing {
  SmallVector<int64_t> shape;
  int64_t bits;
  bool isSigned;
};

/// Turns each initializer of 2- or 4-bit integers into a vector of its bytes,
/// if only `DequantizeLinear` reads it. That op unpacks it.
llvm::StringMap<Packing> exposePackedBytes(onnx::GraphProto &graph,
                                           ArrayRef<GraphNode> nodes);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_PACKING_H
