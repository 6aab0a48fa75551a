//===- Inliner.h ------------------------------------------------*- C++ -*-===//
//
// Flattening a model's local functions and branches.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_INLINER_H
#define REWRITEBENCH_LIB_ONNX_INLINER_H

#include "Graph.h"

namespace mlir::bench {

/// The nodes of `model`, with a function's body in place of each call. An `If`
/// follows the nodes of both its branches. It has no attributes, and its inputs
/// are the condition, the outputs of `then_branch` and those of `else_branch`.
Expected<std::vector<GraphNode>> inlineNodes(const onnx::ModelProto &model,
                                             InlinedParts &storage);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_INLINER_H
