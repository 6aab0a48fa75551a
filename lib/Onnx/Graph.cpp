#include "Graph.h"

#include "RewriteBench/Onnx/Import.h"
#include "llvm/ADT/StringSet.h"

#include <google/protobuf/unknown_field_set.h>

using namespace mlir;
using namespace mlir::bench;
using onnx::AttributeProto;
using onnx::FunctionProto;
using onnx::NodeProto;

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

/// The values of a field of strings or messages, by its number. This works
/// whether or not the ONNX library is new enough to know the field.
static std::vector<std::string>
rawField(const google::protobuf::Message &message, int number) {
  google::protobuf::UnknownFieldSet fields;
  std::vector<std::string> values;
  if (fields.ParseFromString(message.SerializeAsString()))
    for (int index = 0; index < fields.field_count(); ++index)
      if (const auto &field = fields.field(index);
          field.number() == number &&
          field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
        values.emplace_back(field.length_delimited());
  return values;
}

static std::optional<int64_t> findOpset(const auto &imports) {
  for (const onnx::OperatorSetIdProto &import : imports)
    if (isOwnDomain(import.domain()))
      return import.version();
  return std::nullopt;
}

namespace {
/// Replaces calls of a model's local functions with their bodies.
class Inliner {
public:
  Inliner(const onnx::ModelProto &model, std::deque<NodeProto> &storage)
      : storage(storage) {
    for (const FunctionProto &function : model.functions())
      functions[{function.domain(), function.name()}].emplace(
          llvm::join(rawField(function, functionOverload), ""), &function);
  }

  Error add(GraphNode node, int depth = 0);

  std::vector<GraphNode> nodes;

private:
  static constexpr int nodeOverload = 8, functionDefaults = 11,
                       functionOverload = 13;

  Error expand(GraphNode call, const FunctionProto &function, int depth);

  std::deque<NodeProto> &storage;
  std::map<std::pair<std::string, std::string>,
           std::map<std::string, const FunctionProto *>>
      functions;
  size_t calls = 0;
};
} // namespace

Error Inliner::add(GraphNode node, int depth) {
  constexpr size_t maxNodes = 200'000;
  constexpr int maxDepth = 64;
  if (nodes.size() + calls >= maxNodes)
    return makeError("it has more than {0} nodes, with its functions inlined",
                     maxNodes);
  if (node.opset > newestOnnxOpset)
    return makeError("it has opset {0}, and the newest supported is {1}",
                     node.opset, newestOnnxOpset);
  if (auto named =
          functions.find({node.proto->domain(), node.proto->op_type()});
      named != functions.end()) {
    auto function =
        named->second.find(llvm::join(rawField(*node.proto, nodeOverload), ""));
    if (depth == maxDepth)
      return makeError(
          "the function '{0}' calls itself, or is nested more than {1} deep",
          node.op(), maxDepth);
    if (function != named->second.end())
      return expand(node, *function->second, depth + 1);
  }
  nodes.push_back(node);
  return Error::success();
}

/// Gives each attribute that refers to one of the function's its value.
static void bindAttributes(NodeProto &node, GraphNode call,
                           ArrayRef<AttributeProto> defaults) {
  google::protobuf::RepeatedPtrField<AttributeProto> written;
  written.Swap(node.mutable_attribute());
  for (const AttributeProto &attribute : written) {
    const std::string &reference = attribute.ref_attr_name();
    const AttributeProto *value =
        reference.empty() ? &attribute : call.attribute(reference);
    for (const AttributeProto &byDefault : defaults)
      if (!value && byDefault.name() == reference)
        value = &byDefault;
    if (value)
      (*node.add_attribute() = *value).set_name(attribute.name());
  }
}

Error Inliner::expand(GraphNode call, const FunctionProto &function,
                      int depth) {
  if (call.proto->input_size() > function.input_size() ||
      call.proto->output_size() > function.output_size())
    return makeError(
        "node '{0}' has more inputs or outputs than the function '{1}'",
        call.name(), call.op());
  std::string scope = formatStr("{0}#{1}/", function.name(), calls++);
  llvm::StringMap<std::string> names{{"", ""}};
  for (int index = 0; index < function.input_size(); ++index)
    names[function.input(index)] =
        index < call.proto->input_size() ? call.proto->input(index) : "";
  for (auto [formal, actual] :
       llvm::zip(function.output(), call.proto->output()))
    if (!actual.empty())
      names.try_emplace(formal, actual);
  std::vector<AttributeProto> defaults;
  for (const std::string &bytes : rawField(function, functionDefaults))
    if (!defaults.emplace_back().ParseFromString(bytes))
      return makeError("the function '{0}' has a malformed attribute",
                       call.op());

  int64_t opset = findOpset(function.opset_import()).value_or(call.opset);
  for (const NodeProto &original : function.node()) {
    NodeProto &node = storage.emplace_back(original);
    node.set_name((call.name() + "/" + GraphNode{&original}.name()).str());
    for (auto *values : {node.mutable_input(), node.mutable_output()})
      for (std::string &name : *values)
        name =
            names.try_emplace(name, (Twine(scope) + name).str()).first->second;
    bindAttributes(node, call, defaults);
    RB_TRY(add({&node, opset}, depth));
  }
  return Error::success();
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
    for (const std::string &input : nodes[index].proto->input()) {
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

Expected<std::unique_ptr<OnnxGraph>> OnnxGraph::open(StringRef path) {
  auto graph = std::make_unique<OnnxGraph>();
  const onnx::ModelProto &model = graph->model;
  RB_TRY(parseModel(path, graph->model));
  if (!model.has_graph() || model.opset_import_size() == 0)
    return makeError(
        "'{0}' is truncated, or is not an ONNX model: it has no {1}", path,
        model.has_graph() ? "opset" : "graph");
  Inliner inliner(model, graph->inlined);
  int64_t opset = findOpset(model.opset_import()).value_or(newestOnnxOpset);
  for (const NodeProto &node : model.graph().node())
    RB_TRY(withContext(path, inliner.add({&node, opset})));
  RB_TRY(withContext(
      path, sortNodes(model.graph(), inliner.nodes).moveInto(graph->nodes)));

  graph->packings =
      exposePackedBytes(*graph->model.mutable_graph(), graph->nodes);
  for (const onnx::TensorProto &tensor : model.graph().initializer())
    graph->tensors[tensor.name()] = &tensor;
  llvm::erase_if(graph->nodes, [&](const GraphNode &node) {
    const AttributeProto *value = node.attribute("value");
    return node.op() == "Constant" && value && value->has_t() &&
           node.proto->output_size() == 1 &&
           graph->tensors.try_emplace(node.proto->output(0), &value->t())
               .second;
  });
  return graph;
}
