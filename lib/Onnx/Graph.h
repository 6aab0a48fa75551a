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

/// One of the two branches of an `If` node.
struct IfBranch {
  StringRef condition() const { return owner->input(0); }

  const onnx::NodeProto *owner;
  /// The value of the condition that selects it.
  bool when;
  /// The branch that the `If` node is in, or null.
  const IfBranch *outer;
};

struct GraphNode {
  /// Its name, or else that of its first output.
  StringRef name() const;
  /// The op's type, after its domain unless that is ONNX's own.
  std::string op() const;
  const onnx::AttributeProto *attribute(StringRef name) const;
  /// Its inputs, and the conditions that decide whether it runs.
  SmallVector<StringRef> dependencies() const;

  const onnx::NodeProto *proto;
  /// The version of ONNX's own domain that applies to it.
  int64_t opset;
  /// The innermost branch that it is in, or null.
  const IfBranch *branch = nullptr;
};

/// What nodes refer to that is not in the file.
struct InlinedParts {
  std::deque<onnx::NodeProto> nodes;
  std::deque<IfBranch> branches;
};

using OpsetImports =
    google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>;

/// The version of ONNX's own domain among `imports`.
int64_t findOpset(const OpsetImports &imports, int64_t byDefault);

class OnnxGraph {
public:
  static Expected<std::unique_ptr<OnnxGraph>> open(StringRef path);

  const onnx::GraphProto &proto() const { return model.graph(); }

  /// The nodes that the outputs need, each after those that it reads. Local
  /// functions and branches are inlined.
  std::vector<GraphNode> nodes;
  /// The initializers, and the tensors of `Constant` nodes.
  llvm::StringMap<StoredTensor> tensors;
  /// Those of them that are bytes in place of narrower integers.
  llvm::StringMap<Packing> packings;

private:
  onnx::ModelProto model;
  InlinedParts inlined;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_GRAPH_H
