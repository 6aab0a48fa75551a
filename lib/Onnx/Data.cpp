#include "RewriteBench/Onnx/Data.h"

#include "Graph.h"
#include "RewriteBench/Frontend/Npy.h"

using namespace mlir;
using namespace mlir::bench;

Expected<HostTensor> bench::readTensorFile(StringRef path) {
  if (!path.ends_with_insensitive(".pb"))
    return readNpy(path);
  onnx::TensorProto proto;
  RB_TRY(parseTensor(path, proto));
  Expected<HostTensor> tensor = TensorReader(path).read(proto);
  if (!tensor)
    return withContext("cannot read '" + path + "'", tensor.takeError());
  return tensor;
}

struct OnnxWeights::Contents {
  std::string path;
  std::unique_ptr<OnnxGraph> graph;
  /// The value of each `ConstantOfShape`, or null for zero.
  llvm::StringMap<const onnx::AttributeProto *> fills;
};

Expected<OnnxWeights> OnnxWeights::open(StringRef path) {
  auto contents = std::make_shared<Contents>(Contents{path.str()});
  RB_TRY_ASSIGN(contents->graph, OnnxGraph::open(path));
  for (const GraphNode &node : contents->graph->nodes)
    if (node.op() == "ConstantOfShape")
      contents->fills[node.proto->output(0)] = node.attribute("value");
  OnnxWeights weights;
  weights.contents = std::move(contents);
  return weights;
}

bool OnnxWeights::isPlaceholder(StringRef name) const {
  return contents->fills.contains(name);
}

Expected<HostTensor> OnnxWeights::read(StringRef name,
                                       const TensorSpec &spec) const {
  TensorReader reader(contents->path);
  if (StoredTensor stored = contents->graph->tensors.lookup(name)) {
    RB_TRY_ASSIGN(HostTensor tensor, reader.read(stored));
    if (tensor.spec == spec)
      return tensor;
  } else if (isPlaceholder(name)) {
    HostTensor tensor(spec);
    const onnx::AttributeProto *fill = contents->fills.lookup(name);
    if (!fill)
      return tensor;
    RB_TRY_ASSIGN(HostTensor value, reader.read(fill->t()));
    if (value.data.size() == byteWidth(spec.dtype)) {
      for (size_t at = 0; at < tensor.data.size(); at += value.data.size())
        llvm::copy(value.data, &tensor.data[at]);
      return tensor;
    }
  }
  return makeError(
      "'{0}' has changed since it was imported: it has no '{1}' of {2}",
      contents->path, name, spec.str());
}
