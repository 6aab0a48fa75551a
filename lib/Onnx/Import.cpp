#include "RewriteBench/Onnx/Import.h"

#include "Inputs.h"
#include "OpTable.h"
#include "RewriteBench/Frontend/OutputNames.h"
#include "Widening.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::bench;

static Error checkSupported(ArrayRef<GraphNode> nodes, const OpTable &table) {
  std::map<std::string, std::vector<std::string>> unsupported;
  for (const GraphNode &node : nodes)
    if (!table.ops.contains(node.op()))
      unsupported[node.op()].push_back(formatStr("'{0}'", node.name()));
  constexpr size_t shown = 10;
  std::string text;
  for (const auto &[op, names] : unsupported) {
    text += formatStr("\n  {0}, in {1}", op,
                      llvm::join(ArrayRef(names).take_front(shown), ", "));
    if (names.size() > shown)
      text += formatStr(" and {0} more nodes", names.size() - shown);
  }
  return require(text.empty(), "these ops are not supported:{0}", text);
}

namespace {
class Importer {
public:
  Importer(MLIRContext &context, const OnnxGraph &graph, StringRef path,
           const OnnxOptions &options)
      : graph(graph), options(options), net(context),
        values(net, graph, path, options) {}

  Expected<ImportedModel> run();

private:
  Expected<bool> isTaken(const IfBranch *branch);
  Error importNode(const GraphNode &node,
                   SmallVector<std::optional<Tensor>> &inputs);
  Error defineOutputs(const GraphNode &node, ArrayRef<Tensor> outputs,
                      bool isConstant);

  const OnnxGraph &graph;
  const OnnxOptions &options;
  OpTable table;
  Network net;
  Values values;
  /// The names that some node or output reads.
  llvm::StringSet<> used;
  /// The names that are defined in branches that are not taken.
  llvm::StringSet<> skipped;
  DenseMap<const IfBranch *, bool> taken{{nullptr, true}};
};
} // namespace

/// Verifies the ops of `body` that follow `last`, which may be null.
static Error verifyAfter(Block &body, Operation *last) {
  DiagnosticCollector diagnostics(body.getParentOp()->getContext());
  for (Operation &op : llvm::make_range(
           last ? std::next(last->getIterator()) : body.begin(), body.end()))
    if (failed(verify(&op, /*verifyRecursively=*/false)))
      return withContext("its inputs do not suit it", diagnostics.takeError());
  return Error::success();
}

Expected<bool> Importer::isTaken(const IfBranch *branch) {
  if (auto known = taken.find(branch); known != taken.end())
    return known->second;
  RB_TRY_ASSIGN(bool isReached, isTaken(branch->outer));
  if (!isReached)
    return taken[branch] = false;
  StringRef name = branch->owner->name();
  RB_TRY_ASSIGN(Tensor condition,
                values.lookUp(branch->condition(), (net / name).loc()));
  OnnxNode view({branch->owner}, values, condition, {condition},
                /*widens=*/false);
  double value = 0;
  RB_TRY(
      withContext("node '" + name + "' (If)", view.scalar(0).moveInto(value)));
  return taken[branch] = (value != 0) == branch->when;
}

Error Importer::defineOutputs(const GraphNode &node, ArrayRef<Tensor> outputs,
                              bool isConstant) {
  for (auto [index, name] : llvm::enumerate(node.proto->output())) {
    if (name.empty() || !used.contains(name))
      continue;
    RB_TRY(require(index < outputs.size(), "its output {0} is not supported",
                   index));
    RB_TRY(checkShape(outputs[index].shape()));
    values.define(name,
                  isConstant ? values.fold(outputs[index]) : outputs[index]);
  }
  return Error::success();
}

Error Importer::importNode(const GraphNode &node,
                           SmallVector<std::optional<Tensor>> &inputs) {
  Location loc = (net / node.name()).loc();
  bool isConstant = true;
  for (const std::string &name : node.proto->input()) {
    inputs.emplace_back();
    if (name.empty() || skipped.contains(name))
      continue;
    RB_TRY_ASSIGN(inputs.back(), values.lookUp(name, loc));
    isConstant &= Values::isSmallConstant(*inputs.back());
  }
  const OnnxOp &op = table.ops.at(node.op());
  OnnxNode view(node, values, {net.getBuilder(), nullptr, loc}, inputs,
                op.widens);
  for (size_t index = 0; index < op.inputs; ++index)
    RB_TRY(require(view.has(index), "its input {0} is missing", index));

  Block &body = *net.getBuilder().getBlock();
  Operation *last = body.empty() ? nullptr : &body.back();
  RB_TRY_ASSIGN(Tensor first, op.import(view));
  RB_TRY(view.finish());
  view.moreOutputs.insert(view.moreOutputs.begin(), first);
  for (auto [index, output] : llvm::enumerate(view.moreOutputs))
    output = view.narrowOutput(index, output);
  RB_TRY(verifyAfter(body, last));
  return defineOutputs(node, view.moreOutputs, isConstant);
}

static std::string describe(const GraphNode &node,
                            ArrayRef<std::optional<Tensor>> inputs) {
  std::vector<std::string> types;
  for (const std::optional<Tensor> &input : inputs)
    if (input)
      types.push_back(specOf(input->getValue().getType()).str());
  return formatStr("node '{0}' ({1}{2}{3})", node.name(), node.op(),
                   types.empty() ? "" : " of ", llvm::join(types, ", "));
}

Expected<ImportedModel> Importer::run() {
  // A branch that is not taken may hold any op.
  RB_TRY(checkSupported(
      llvm::filter_to_vector(
          graph.nodes, [](const GraphNode &node) { return !node.branch; }),
      table));
  RB_TRY(require(graph.proto().output_size() > 0, "it has no output"));
  RB_TRY_ASSIGN(BoundInputs bound, bindInputs(graph, options));
  for (const auto &[name, spec] : bound.specs)
    values.addInput(name, spec);
  if (bound.replacedBatch && options.batch)
    values.batchChange = {*bound.replacedBatch, *options.batch};

  for (const GraphNode &node : graph.nodes)
    used.insert_range(node.proto->input());
  for (const onnx::ValueInfoProto &output : graph.proto().output())
    used.insert(output.name());
  for (const GraphNode &node : graph.nodes) {
    RB_TRY_ASSIGN(bool runs, isTaken(node.branch));
    if (!runs) {
      skipped.insert_range(node.proto->output());
      continue;
    }
    RB_TRY(checkSupported(node, table));
    SmallVector<std::optional<Tensor>> inputs;
    if (Error error = importNode(node, inputs))
      return withContext(describe(node, inputs), std::move(error));
  }
  SmallVector<Tensor> outputs;
  std::vector<std::string> names;
  for (const onnx::ValueInfoProto &output : graph.proto().output()) {
    RB_TRY_ASSIGN(Tensor tensor,
                  values.lookUp(output.name(), (net / output.name()).loc()));
    outputs.push_back(tensor);
    names.push_back(output.name());
  }

  Block &body = *net.getBuilder().getBlock();
  OwningOpRef<ModuleOp> module = withOutputNames(net.finish(outputs), names);
  sinkWideningCasts(body);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (isOpTriviallyDead(&op))
      op.erase();
  chooseWeightRanges(body);
  return ImportedModel{std::move(module), std::move(bound.dimensions)};
}

Expected<ImportedModel> bench::importOnnx(MLIRContext &context, StringRef path,
                                          const OnnxOptions &options) {
  RB_TRY_ASSIGN(std::unique_ptr<OnnxGraph> graph, OnnxGraph::open(path));
  ImportedModel model;
  RB_TRY(withContext(
      path, Importer(context, *graph, path, options).run().moveInto(model)));
  return model;
}
