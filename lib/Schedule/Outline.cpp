#include "Outline.h"

#include "Fusion.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/Files.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

std::string bench::layerOf(Location loc) {
  std::string name = "unknown";
  if (auto named = loc->findInstanceOf<NameLoc>())
    name = named.getName().str();
  else if (auto at = loc->findInstanceOf<FileLineColLoc>())
    name = formatStr("{0}:{1}", llvm::sys::path::filename(at.getFilename()),
                     at.getLine());
  return llvm::json::isUTF8(name) ? name : llvm::json::fixUTF8(name);
}

namespace {
class Outliner {
public:
  Outliner(Operation *root, function_ref<bool(Value)> isStored,
           const StoragePlan &storage)
      : root(root), isStored(isStored), storage(storage),
        builder(root->getContext()), module(ModuleOp::create(root->getLoc())) {}

  OutlinedGroup run();

private:
  Value addBuffer(Value tensor);
  Value inputBuffer(Value tensor);
  ArrayAttr contiguous(Value tensor) {
    return toAttr(builder.getContext(), View::contiguous(shapeOf(tensor)));
  }
  Value copy(Value value);
  void copyCone();
  std::string shapeName(Value stored);

  Operation *root;
  function_ref<bool(Value)> isStored;
  const StoragePlan &storage;
  OpBuilder builder;
  OwningOpRef<ModuleOp> module;
  IRMapping copies;
  DenseMap<Value, Value> inputBuffers;
  ReduceOp reduction;
  OutlinedGroup result;
};
} // namespace

Value Outliner::addBuffer(Value tensor) {
  TensorSpec spec = storage.specOf(tensor);
  auto type =
      MemRefType::get(spec.shape, typeOf(builder.getContext(), spec.dtype));
  return builder.getBlock()->addArgument(type, tensor.getLoc());
}

Value Outliner::inputBuffer(Value tensor) {
  Value &buffer = inputBuffers[tensor];
  if (!buffer) {
    result.inputs.push_back(tensor);
    buffer = addBuffer(tensor);
  }
  return buffer;
}

Value Outliner::copy(Value value) {
  Operation *op = value.getDefiningOp();
  if (op != root && isStored(value)) {
    Value buffer = inputBuffer(value);
    auto type =
        RankedTensorType::get(shapeOf(buffer), getElementTypeOrSelf(buffer));
    return storage.unpack(builder, value,
                          LoadOp::create(builder, value.getLoc(), type, buffer,
                                         contiguous(buffer)));
  }
  auto reduce = dyn_cast<ReduceOp>(op);
  if (readsNothing(op)) {
    ReduceKind kind = reduce ? reduce.getKind() : ReduceKind::Sum;
    return createUniform(builder, op->getLoc(), value.getType(),
                         getReduceIdentity(kind, getElementTypeOrSelf(value)));
  }
  if (reduce)
    reduction = reduce;
  if (isa<AluOp, GatherOp, ReduceOp>(op))
    if (auto named = op->getLoc()->findInstanceOf<NameLoc>())
      result.group.fusedLayers.push_back(layerOf(named));
  Operation *clone = builder.clone(*op, copies);
  if (auto gather = dyn_cast<GatherOp>(op))
    clone->setOperand(0, inputBuffer(skipReshapes(gather.getSource())));
  storage.roundOperands(builder, op, clone);
  clone->setDiscardableAttrs(builder.getDictionaryAttr({}));
  return clone->getResult(0);
}

// Depth first and left to right, so the order in the model does not matter.
void Outliner::copyCone() {
  SmallVector<Value> stack{root->getResult(0)};
  while (!stack.empty()) {
    Value value = stack.back();
    Operation *op = value.getDefiningOp();
    size_t depth = stack.size();
    if ((op == root || !isStored(value)) && !readsNothing(op))
      for (Value operand : llvm::reverse(fusableOperands(op)))
        if (!copies.contains(operand))
          stack.push_back(operand);
    if (stack.size() > depth)
      continue;
    stack.pop_back();
    if (!copies.contains(value))
      copies.map(value, copy(value));
  }
}

std::string Outliner::shapeName(Value stored) {
  SmallVector<int64_t> extents(shapeOf(stored));
  if (reduction)
    for (int64_t axis : reduction.getAxes())
      extents.push_back(shapeOf(reduction.getInput())[axis]);
  llvm::erase(extents, 1);
  if (extents.empty())
    extents.push_back(1);
  return formatStr("{0}_{1:$[_]}", reduction ? "r" : "E",
                   llvm::make_range(extents.begin(), extents.end()));
}

OutlinedGroup Outliner::run() {
  Location loc = root->getLoc();
  builder.setInsertionPointToStart(module->getBody());
  auto function = func::FuncOp::create(builder, loc, "kernel",
                                       builder.getFunctionType({}, {}));
  builder.setInsertionPointToStart(function.addEntryBlock());
  Value output = addBuffer(root->getResult(0));
  copyCone();

  // The stored shape decides the kernel's output axes in both arms. Use the
  // reduction's shape, which keeps separate the axes that only one of its
  // operands depends on.
  Value stored = copies.lookup(root->getResult(0));
  if (reduction && shapeOf(reduction) != shapeOf(stored)) {
    auto type =
        cast<RankedTensorType>(stored.getType()).clone(shapeOf(reduction));
    stored = ReshapeOp::create(builder, loc, type, stored);
  }
  // A kernel keeps its name in any layout.
  result.group.name = shapeName(stored);
  stored = storage.pack(builder, root->getResult(0), stored);
  StoreOp::create(builder, loc, stored, output, contiguous(stored));
  func::ReturnOp::create(builder, loc);
  function.setType(
      builder.getFunctionType(function.front().getArgumentTypes(), {}));
  for (auto [index, input] : llvm::enumerate(result.inputs))
    if (storage.holdsTf32(input))
      function.setArgAttr(index + 1, tf32BufferAttr, builder.getUnitAttr());

  Group &group = result.group;
  group.ir = printIR(*module);
  group.key = hashContents(group.ir);
  group.layers.push_back(layerOf(reduction ? reduction.getLoc() : loc));
  return std::move(result);
}

OutlinedGroup bench::outlineGroup(Operation *root,
                                  function_ref<bool(Value)> isStored,
                                  const StoragePlan &storage) {
  return Outliner(root, isStored, storage).run();
}

Expected<std::string> bench::keyWithoutTf32Buffers(MLIRContext &context,
                                                   const Group &group) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> module,
                parseModule(context, group.ir, "<group>"));
  module->walk([](func::FuncOp function) { function.removeArgAttrsAttr(); });
  module->walk([](StoreOp store) {
    Value stored = store.getValue();
    if (auto channelsLast = stored.getDefiningOp<PermuteOp>())
      stored = channelsLast.getOperand();
    if (auto rounding = stored.getDefiningOp<Tf32Op>()) {
      stored.replaceAllUsesWith(rounding.getOperand());
      rounding.erase();
    }
  });
  return hashContents(printIR(*module));
}
