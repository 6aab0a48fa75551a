#include "Inliner.h"

#include "RewriteBench/Onnx/Import.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <google/protobuf/unknown_field_set.h>

using namespace mlir;
using namespace mlir::bench;
using onnx::AttributeProto;
using onnx::FunctionProto;
using onnx::GraphProto;
using onnx::NodeProto;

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

namespace {
class Inliner {
public:
  Inliner(const onnx::ModelProto &model, InlinedParts &storage)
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
  Error expandIf(GraphNode node, int depth);
  Error expandBranch(GraphNode original, const GraphProto &graph, bool when,
                     NodeProto &merge, int depth);

  InlinedParts &storage;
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
    if (depth >= maxDepth)
      return makeError(
          "the function '{0}' calls itself, or is nested more than {1} deep",
          node.op(), maxDepth);
    if (function != named->second.end())
      return expand(node, *function->second, depth + 1);
  }
  if (node.op() == "If")
    return expandIf(node, depth + 1);
  nodes.push_back(node);
  return Error::success();
}

/// Calls `rename` on each name of a value in `node`, and in its graphs.
static void renameValues(NodeProto &node,
                         function_ref<void(std::string &)> rename) {
  llvm::for_each(*node.mutable_input(), rename);
  llvm::for_each(*node.mutable_output(), rename);
  for (AttributeProto &attribute : *node.mutable_attribute()) {
    if (!attribute.has_g())
      continue;
    GraphProto &graph = *attribute.mutable_g();
    for (NodeProto &inner : *graph.mutable_node())
      renameValues(inner, rename);
    for (onnx::ValueInfoProto &output : *graph.mutable_output())
      rename(*output.mutable_name());
    for (onnx::TensorProto &tensor : *graph.mutable_initializer())
      rename(*tensor.mutable_name());
    for (onnx::SparseTensorProto &tensor : *graph.mutable_sparse_initializer())
      rename(*tensor.mutable_values()->mutable_name());
  }
}

/// Gives each attribute that refers to one of the function's its value.
static void bindAttributes(NodeProto &node, GraphNode call,
                           ArrayRef<AttributeProto> defaults) {
  google::protobuf::RepeatedPtrField<AttributeProto> written;
  written.Swap(node.mutable_attribute());
  for (AttributeProto &attribute : written) {
    if (attribute.has_g())
      for (NodeProto &inner : *attribute.mutable_g()->mutable_node())
        bindAttributes(inner, call, defaults);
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

  int64_t opset = findOpset(function.opset_import(), call.opset);
  for (const NodeProto &original : function.node()) {
    NodeProto &node = storage.nodes.emplace_back(original);
    node.set_name((call.name() + "/" + GraphNode{&original}.name()).str());
    renameValues(node, [&](std::string &name) {
      name = names.try_emplace(name, (Twine(scope) + name).str()).first->second;
    });
    bindAttributes(node, call, defaults);
    RB_TRY(add({&node, opset, call.branch}, depth));
  }
  return Error::success();
}

/// A graph's own tensors, as `Constant` nodes.
static std::vector<NodeProto> initializersAsNodes(const GraphProto &graph) {
  std::vector<NodeProto> constants;
  auto addConstant = [&](const std::string &name, const char *attribute) {
    NodeProto &node = constants.emplace_back();
    node.set_op_type("Constant");
    node.add_output(name);
    node.add_attribute()->set_name(attribute);
    return node.mutable_attribute(0);
  };
  for (const onnx::TensorProto &tensor : graph.initializer())
    *addConstant(tensor.name(), "value")->mutable_t() = tensor;
  for (const onnx::SparseTensorProto &tensor : graph.sparse_initializer())
    *addConstant(tensor.values().name(), "sparse_value")
         ->mutable_sparse_tensor() = tensor;
  return constants;
}

/// Adds the nodes of `graph`, and makes its outputs further inputs of `merge`.
Error Inliner::expandBranch(GraphNode original, const GraphProto &graph,
                            bool when, NodeProto &merge, int depth) {
  const IfBranch &branch =
      storage.branches.emplace_back(IfBranch{&merge, when, original.branch});
  std::vector<NodeProto> body = initializersAsNodes(graph);
  llvm::append_range(body, graph.node());
  // Two branches may use the same names for their own values.
  llvm::StringSet<> own;
  for (const NodeProto &node : body)
    own.insert_range(node.output());
  std::string scope = formatStr("If#{0}/", calls++);
  auto rename = [&](std::string &name) {
    if (!name.empty() && own.contains(name))
      name.insert(0, scope);
  };
  for (NodeProto &node : body) {
    node.set_name(GraphNode{&node}.name().str());
    renameValues(node, rename);
    RB_TRY(add(
        {&storage.nodes.emplace_back(std::move(node)), original.opset, &branch},
        depth));
  }
  for (const onnx::ValueInfoProto &output : graph.output())
    rename(*merge.add_input() = output.name());
  return Error::success();
}

Error Inliner::expandIf(GraphNode node, int depth) {
  NodeProto &merge = storage.nodes.emplace_back();
  merge.set_op_type("If");
  merge.set_name(node.name().str());
  *merge.mutable_input() = node.proto->input();
  *merge.mutable_output() = node.proto->output();
  for (bool when : {true, false}) {
    const AttributeProto *branch =
        node.attribute(when ? "then_branch" : "else_branch");
    if (node.proto->input_size() != 1 || !branch ||
        branch->g().output_size() != merge.output_size())
      return makeError("node '{0}' needs a condition, and two branches with "
                       "as many outputs as it has",
                       node.name());
    RB_TRY(expandBranch(node, branch->g(), when, merge, depth));
  }
  nodes.push_back({&merge, node.opset, node.branch});
  return Error::success();
}

Expected<std::vector<GraphNode>>
bench::inlineNodes(const onnx::ModelProto &model, InlinedParts &storage) {
  Inliner inliner(model, storage);
  int64_t opset = findOpset(model.opset_import(), newestOnnxOpset);
  for (const NodeProto &node : model.graph().node())
    RB_TRY(inliner.add({&node, opset}));
  return std::move(inliner.nodes);
}
