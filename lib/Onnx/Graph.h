//===- Graph.h --------------------------------------------------*- C++ -*-===//
//
// An ONNX file as one flat list of nodes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_GRAPH_H
#define REWRITEBENCH_LIB_ONNX_GRAPH_H

#include "Packing.h"
#include "Protos.h"
#include "llvm/ADT/StringMap.h"

#include <deque>

namespace mlir::bench {

struct GraphNode {
  /// Its name, or else that of its first output.
  StringRef name() const;
  /// The op's type, after its domain unless that is ONNX's own.
  std::string op() const;
  const onnx::AttributeProto *attribute(StringRef name) const;

  const onnx::NodeProto *proto;
  /// The version of ONNX's own domain that applies to it.
  int64_t opset;
};

class OnnxGraph {
public:
  static Expected<std::unique_ptr<OnnxGraph>> open(StringRef path);

  const onnx::GraphProto &proto() const { return model.graph(); }

  /// The nodes that the outputs need, each after those that it reads. Local
  /// functions are inlined.
  std::vector<GraphNode> nodes;
  /// The initializers, and the tensors of `Constant` nodes.
  llvm::StringMap<const onnx::TensorProto *> tensors;
  /// Those of them that are bytes in place of narrower integers.
  llvm::StringMap<Packing> packings;

private:
  onnx::ModelProto model;
  std::deque<onnx::NodeProto> inlined;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_GRAPH_H
