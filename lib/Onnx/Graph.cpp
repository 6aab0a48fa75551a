#include "Graph.h"

#include "Inliner.h"
#include "RewriteBench/Onnx/Import.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;
using onnx::AttributeProto;

static bool isOwnDomain(StringRef domain) {
  return domain.empty() || domain == "ai.onnx";
}

StringRef GraphNode::name() const {
  return proto->name().empty() && proto->output_size() > 0 ? proto->output(0)
                                                           : proto->name();
}

std::string GraphNode::op() const {
  return isOwnDomain(proto->domain())
             ? proto->op_type()
             : proto->domain() + "." + proto->op_type();
}

const AttributeProto *GraphNode::attribute(StringRef name) const {
  for (const AttributeProto &attribute : proto->attribute())
    if (attribute.name() == name)
      return &attribute;
  return nullptr;
}

SmallVector<StringRef> GraphNode::dependencies() const {
  SmallVector<StringRef> names(proto->input().begin(), proto->input().end());
  for (const IfBranch *around = branch; around; around = around->outer)
    names.push_back(around->condition());
  return names;
}

int64_t bench::findOpset(const OpsetImports &imports, int64_t byDefault) {
  for (const onnx::OperatorSetIdProto &import : imports)
    if (isOwnDomain(import.domain()))
      return import.version();
  return byDefault;
}

/// The nodes that `roots` need, with each after those that it reads.
static Expected<std::vector<size_t>>
orderNodes(ArrayRef<GraphNode> nodes, const llvm::StringMap<size_t> &producers,
           ArrayRef<size_t> roots) {
  enum class State { New, Open, Done };
  std::vector<State> states(nodes.size());
  std::vector<size_t> order, stack(roots.rbegin(), roots.rend());
  while (!stack.empty()) {
    size_t index = stack.back();
    if (states[index] != State::New) {
      if (std::exchange(states[index], State::Done) == State::Open)
        order.push_back(index);
      stack.pop_back();
      continue;
    }
    states[index] = State::Open;
    for (StringRef input : nodes[index].dependencies()) {
      auto producer = producers.find(input);
      if (producer == producers.end() ||
          states[producer->second] == State::Done)
        continue;
      if (states[producer->second] == State::Open)
        return makeError(
            "it has a cycle: node '{0}' needs '{1}', which depends on it",
            nodes[index].name(), input);
      stack.push_back(producer->second);
    }
  }
  return order;
}

static Expected<std::vector<GraphNode>> sortNodes(const onnx::GraphProto &graph,
                                                  ArrayRef<GraphNode> nodes) {
  llvm::StringSet<> given;
  for (const onnx::ValueInfoProto &input : graph.input())
    if (!given.insert(input.name()).second)
      return makeError("two inputs are named '{0}'", input.name());
  for (const onnx::TensorProto &tensor : graph.initializer())
    given.insert(tensor.name());
  for (const onnx::SparseTensorProto &tensor : graph.sparse_initializer())
    given.insert(tensor.values().name());
  llvm::StringMap<size_t> producers;
  for (auto [index, node] : llvm::enumerate(nodes))
    for (const std::string &output : node.proto->output())
      if (!output.empty() && (given.contains(output) ||
                              !producers.try_emplace(output, index).second))
        return makeError("node '{0}' defines '{1}' a second time", node.name(),
                         output);

  std::vector<size_t> roots;
  for (const onnx::ValueInfoProto &output : graph.output())
    if (producers.contains(output.name()))
      roots.push_back(producers.at(output.name()));
  // The first walk finds the live nodes. The second keeps them in the file's
  // order.
  RB_TRY_ASSIGN(std::vector<size_t> live, orderNodes(nodes, producers, roots));
  llvm::sort(live);
  RB_TRY_ASSIGN(live, orderNodes(nodes, producers, live));
  std::vector<GraphNode> sorted;
  llvm::transform(live, std::back_inserter(sorted),
                  [&](size_t index) { return nodes[index]; });
  return sorted;
}

/// The tensor that `node` holds, if it is a `Constant` with one.
static StoredTensor tensorOfConstant(const GraphNode &node) {
  if (node.op() != "Constant" || node.proto->output_size() != 1)
    return nullptr;
  if (const AttributeProto *value = node.attribute("value");
      value && value->has_t())
    return &value->t();
  if (const AttributeProto *value = node.attribute("sparse_value");
      value && value->has_sparse_tensor())
    return &value->sparse_tensor();
  return nullptr;
}

Expected<std::unique_ptr<OnnxGraph>> OnnxGraph::open(StringRef path) {
  auto graph = std::make_unique<OnnxGraph>();
  const onnx::ModelProto &model = graph->model;
  RB_TRY(parseModel(path, graph->model));
  if (!model.has_graph() || model.opset_import_size() == 0)
    return makeError(
        "'{0}' is truncated, or is not an ONNX model: it has no {1}", path,
        model.has_graph() ? "opset" : "graph");
  std::vector<GraphNode> nodes;
  RB_TRY(withContext(path, inlineNodes(model, graph->inlined).moveInto(nodes)));
  RB_TRY(withContext(path,
                     sortNodes(model.graph(), nodes).moveInto(graph->nodes)));

  graph->packings =
      exposePackedBytes(*graph->model.mutable_graph(), graph->nodes);
  for (const onnx::TensorProto &tensor : model.graph().initializer())
    graph->tensors[tensor.name()] = &tensor;
  for (const onnx::SparseTensorProto &tensor :
       model.graph().sparse_initializer())
    graph->tensors[tensor.values().name()] = &tensor;
  llvm::erase_if(graph->nodes, [&](const GraphNode &node) {
    StoredTensor stored = tensorOfConstant(node);
    return stored &&
           graph->tensors.try_emplace(node.proto->output(0), stored).second;
  });
  return graph;
}
