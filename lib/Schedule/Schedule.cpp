#include "RewriteBench/Schedule/Schedule.h"

#include "Fusion.h"
#include "Outline.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/Files.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

Group Group::ofText(std::string ir) {
  std::string key = hashContents(ir);
  return {.key = std::move(key), .ir = std::move(ir)};
}

int64_t Schedule::count(Node::Kind kind) const {
  if (kind == Node::Kind::Kernel)
    return llvm::sum_of(llvm::map_range(
        groups, [](const Group &group) { return group.count(); }));
  return llvm::count_if(nodes,
                        [&](const Node &node) { return node.kind == kind; });
}

const Node &Schedule::firstUse(size_t group) const {
  return *llvm::find_if(nodes, [&](const Node &node) {
    return node.kind == Node::Kind::Kernel && node.group == group;
  });
}

static bool isModelTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && hasSupportedShape(tensor) &&
         isSupportedElement(tensor.getElementType());
}

static std::string inputName(func::FuncOp model, unsigned index) {
  auto name = model.getArgAttrOfType<StringAttr>(index, inputNameAttr);
  return name ? name.str() : formatStr("input_{0}", index);
}

static LogicalResult verifyGraph(ModuleOp module) {
  Block &top = *module.getBody();
  auto model = llvm::hasSingleElement(top) ? dyn_cast<func::FuncOp>(top.front())
                                           : nullptr;
  if (!model || !model.getBody().hasOneBlock())
    return module.emitError(
        top.empty() ? "there is no function in the file"
                    : "a uop model is one func.func with one block");
  if (model.getNumResults() == 0)
    return model.emitError("a model returns at least one tensor");

  llvm::StringSet<> names;
  for (BlockArgument input : model.getArguments()) {
    if (!isModelTensor(input.getType()))
      return emitError(input.getLoc(), "a model's inputs are static tensors of "
                                       "uop's element types, not ")
             << input.getType();
    if (std::string name = inputName(model, input.getArgNumber());
        !names.insert(name).second)
      return emitError(input.getLoc(), "two inputs are named '") << name << "'";
  }
  for (Operation &op : model.front()) {
    bool isGraphOp =
        isa<ConstOp, ParamOp, IotaOp, AluOp, MovementOp, ReduceOp, GatherOp>(
            op) &&
        !op.getInherentAttr("views").value_or(nullptr) &&
        isModelTensor(op.getResult(0).getType());
    if (!isGraphOp && !isa<func::ReturnOp>(op))
      return op.emitOpError("is not a tensor op of uop's graph form");
  }
  return success();
}

namespace {
class Scheduler {
public:
  Scheduler(func::FuncOp model, Precision precision)
      : model(model), roots(findGroupRoots(model.front())),
        storage(model.front(), roots, precision),
        schedule{.precision = precision,
                 .roundedOperands = storage.roundedOperands()} {}

  Schedule run();

private:
  size_t addBuffer(Value value, Buffer::Kind kind);
  void addNode(Node::Kind kind, size_t buffer, Location loc) {
    schedule.nodes.push_back({kind, {buffer}, 0, layerOf(loc)});
  }
  void addLeaf(Operation *op);
  void addKernel(Operation *root);
  size_t addUse(Group use);

  func::FuncOp model;
  DenseSet<Operation *> roots;
  StoragePlan storage;
  DenseMap<Value, size_t> bufferOf;
  llvm::StringMap<size_t> groupOfKey;
  llvm::StringMap<int> usesOfName;
  Schedule schedule;
};
} // namespace

size_t Scheduler::addBuffer(Value value, Buffer::Kind kind) {
  TensorSpec spec = storage.specOf(value);
  schedule.buffers.push_back({kind, spec, "", defaultDistribution(spec.dtype),
                              value, llvm::to_vector<4>(storage.orderOf(value)),
                              storage.holdsTf32(value)});
  return bufferOf[value] = schedule.buffers.size() - 1;
}

void Scheduler::addLeaf(Operation *op) {
  auto param = dyn_cast<ParamOp>(op);
  size_t index = addBuffer(op->getResult(0), param ? Buffer::Kind::Parameter
                                                   : Buffer::Kind::Constant);
  Buffer &buffer = schedule.buffers[index];
  if (param) {
    buffer.name = param.getName();
    buffer.range = {param.getLow().convertToDouble(),
                    param.getHigh().convertToDouble()};
  }
  addNode(Node::Kind::Parameter, index, op->getLoc());
}

size_t Scheduler::addUse(Group use) {
  std::vector<std::string> fused = std::exchange(use.fusedLayers, {});
  std::string layer = use.layers.front();
  auto [entry, isNew] = groupOfKey.try_emplace(use.key, schedule.groups.size());
  if (isNew) {
    if (int ordinal = ++usesOfName[use.name]; ordinal > 1)
      use.name += formatStr("_v{0}", ordinal);
    schedule.groups.push_back(std::move(use));
  } else {
    schedule.groups[entry->second].layers.push_back(layer);
  }
  llvm::sort(fused);
  fused.erase(llvm::unique(fused), fused.end());
  llvm::erase(fused, layer);
  llvm::append_range(schedule.groups[entry->second].fusedLayers, fused);
  return entry->second;
}

void Scheduler::addKernel(Operation *root) {
  size_t output = addBuffer(root->getResult(0), Buffer::Kind::Computed);
  if (schedule.buffers[output].spec.elements() == 0)
    return addNode(Node::Kind::Empty, output, root->getLoc());

  auto [use, inputs] = outlineGroup(
      root, [&](Value value) { return bufferOf.contains(value); }, storage);
  Node node{Node::Kind::Kernel, {output}, 0, use.layers.front()};
  for (Value input : inputs)
    node.buffers.push_back(bufferOf.at(input));
  node.group = addUse(std::move(use));
  schedule.nodes.push_back(std::move(node));
}

Schedule Scheduler::run() {
  for (BlockArgument input : model.getArguments()) {
    Buffer &buffer = schedule.buffers[addBuffer(input, Buffer::Kind::Input)];
    buffer.name = inputName(model, input.getArgNumber());
    if (auto range = model.getArgAttrOfType<DenseF64ArrayAttr>(
            input.getArgNumber(), inputRangeAttr))
      buffer.range = {range[0], range[1]};
  }

  for (Operation &op : model.front().without_terminator()) {
    if (roots.contains(&op))
      addKernel(&op);
    else if (isa<ParamOp, ConstOp>(op) && !getUniformConstant(op.getResult(0)))
      addLeaf(&op);
  }

  DenseSet<size_t> returned;
  for (Value output : model.front().getTerminator()->getOperands()) {
    size_t buffer = bufferOf.at(skipReshapes(output));
    schedule.outputs.push_back({buffer, specOf(output.getType())});
    if (!returned.insert(buffer).second ||
        schedule.buffers[buffer].kind != Buffer::Kind::Computed)
      addNode(Node::Kind::Copy, buffer, output.getLoc());
  }
  return std::move(schedule);
}

Error bench::validateGraph(ModuleOp model) {
  DiagnosticCollector diagnostics(model.getContext());
  return failed(verifyGraph(model)) ? diagnostics.takeError()
                                    : Error::success();
}

Expected<Schedule> bench::scheduleModel(ModuleOp model, Precision precision) {
  RB_TRY(validateGraph(model));
  auto graph = cast<func::FuncOp>(model.getBody()->front());
  return Scheduler(graph, precision).run();
}

static Expected<Node> addSavedGroup(MLIRContext &context, const Group &group,
                                    std::vector<Buffer> &buffers) {
  if (hashContents(group.ir) != group.key)
    return makeError("its IR does not match its key");
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> module,
                parseModule(context, group.ir, "<group>"));
  auto function = module->lookupSymbol<func::FuncOp>("kernel");
  if (!function || function.isExternal() || function.getNumArguments() == 0 ||
      !llvm::all_of(function.getArgumentTypes(), hasSupportedShape))
    return makeError("its IR is not a kernel group");
  Node node{Node::Kind::Kernel};
  for (BlockArgument buffer : function.getArguments()) {
    node.buffers.push_back(buffers.size());
    buffers.push_back({.kind = Buffer::Kind::Computed,
                       .spec = specOf(buffer.getType()),
                       .holdsTf32 = holdsTf32(buffer)});
  }
  return node;
}

Expected<Schedule> bench::scheduleSavedGroups(MLIRContext &context,
                                              std::vector<Group> groups) {
  Schedule schedule{std::move(groups)};
  for (auto [index, group] : llvm::enumerate(schedule.groups)) {
    RB_TRY(
        withContext(group.name, addSavedGroup(context, group, schedule.buffers)
                                    .moveInto(schedule.nodes.emplace_back())));
    schedule.nodes.back().group = index;
  }
  return schedule;
}
