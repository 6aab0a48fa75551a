#include "Reductions.h"

#include "RewriteBench/Dialect/ModuleFile.h"
#include "RewriteBench/Schedule/Functions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

static void forEachValue(Operation *root, function_ref<void(Value)> visit) {
  root->walk([&](Block *block) {
    llvm::for_each(block->getArguments(), visit);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), visit);
  });
}

static ArrayRef<int64_t> extentsOfValue(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && type.hasRank() ? type.getShape() : ArrayRef<int64_t>();
}

GroupSize bench::sizeOfGroup(ModuleOp group) {
  int64_t ops = 0, computed = 0, edges = 0, extents = 0;
  group.walk([&](Operation *op) {
    ++ops;
    computed += !op->hasTrait<OpTrait::ConstantLike>();
    edges += op->getNumOperands() + op->getNumSuccessors();
  });
  forEachValue(group, [&](Value value) {
    ++edges;
    for (int64_t extent : extentsOfValue(value))
      extents += std::clamp<int64_t>(extent, 0, 1 << 30);
  });
  return {ops, computed, edges, extents};
}

//===----------------------------------------------------------------------===//
// Values that stand in for others
//===----------------------------------------------------------------------===//

/// Makes a value of this type that is available at this op, or else null.
using StandIn = std::function<Value(Operation *, Type)>;

static Value constantBefore(Operation *op, Type type, int64_t number) {
  if (!op->getContext()->getOrLoadDialect("arith"))
    return {};
  OpBuilder builder(op);
  auto shaped = dyn_cast<ShapedType>(type);
  Type element = shaped ? shaped.getElementType() : type;
  if (!element.isSignlessIntOrIndexOrFloat() ||
      (shaped && (isa<BaseMemRefType>(type) || !shaped.hasStaticShape())))
    return {};
  TypedAttr value = builder.getZeroAttr(element);
  if (number != 0)
    value = builder.getOneAttr(element);
  if (shaped)
    value = DenseElementsAttr::get(shaped, Attribute(value));
  return arith::ConstantOp::create(builder, op->getLoc(), value);
}

static Value findOfType(ValueRange values, Type type) {
  for (Value value : values)
    if (value.getType() == type)
      return value;
  return {};
}

static Value argumentAround(Operation *op, Type type) {
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    if (Value found = findOfType(op->getBlock()->getArguments(), type))
      return found;
  return {};
}

static Value newArgumentFor(Operation *op, Type type) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  unsigned place = function.getNumArguments();
  if (failed(function.insertArgument(place, type, {}, op->getLoc())))
    return {};
  return function.getArgument(place);
}

//===----------------------------------------------------------------------===//
// Edits
//===----------------------------------------------------------------------===//

/// An unknown op without uses counts as dead. If it matters to the fault after
/// all, the edit that erases it is rejected.
static bool looksDead(Operation *op) {
  return op->isRegistered() ? isOpTriviallyDead(op) : op->use_empty();
}

static DenseSet<Operation *> findDeadOps(Operation *root) {
  DenseSet<Operation *> dead;
  root->walk([&](Operation *op) {
    if (looksDead(op))
      dead.insert(op);
  });
  return dead;
}

/// Applies `edit`, and erases the ops that it leaves dead. Ops that were dead
/// before are kept, since they may be what triggers the fault.
static LogicalResult editAndSweep(ModuleOp group, const Reduction &edit) {
  DenseSet<Operation *> spared = findDeadOps(group);
  if (failed(edit()))
    return failure();
  group.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op->getNumResults() > 0 && looksDead(op) && !spared.contains(op))
      op->erase();
  });
  return success();
}

/// `ops` are neighbours in a block.
static LogicalResult eraseOps(ArrayRef<Operation *> ops,
                              const StandIn &standIn) {
  for (Operation *op : llvm::reverse(ops)) {
    for (Value result : op->getResults()) {
      if (result.use_empty())
        continue;
      Value other = standIn(op, result.getType());
      if (!other)
        return failure();
      result.replaceAllUsesWith(other);
    }
    op->erase();
  }
  return success();
}

/// Has `function`, of one block, return these.
static LogicalResult returnOnly(FunctionOpInterface function,
                                ValueRange values) {
  Type type =
      function.cloneTypeWith(function.getArgumentTypes(), TypeRange(values));
  if (!type)
    return failure();
  function.removeResAttrsAttr();
  function.setFunctionTypeAttr(TypeAttr::get(type));
  function.front().back().setOperands(llvm::to_vector(values));
  return success();
}

/// Puts one run of `body` in the place of the op that holds it.
static LogicalResult hoistBody(Block &body) {
  Operation *op = body.getParentOp();
  SmallVector<Value> arguments;
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  for (BlockArgument argument : body.getArguments()) {
    OpOperand *init = loop ? loop.getTiedLoopInit(argument) : nullptr;
    Value value =
        init ? init->get() : findOfType(op->getOperands(), argument.getType());
    arguments.push_back(value ? value
                              : constantBefore(op, argument.getType(), 0));
  }
  Operation *end = body.getTerminator();
  if (llvm::is_contained(arguments, Value()) ||
      end->getNumOperands() < op->getNumResults())
    return failure();
  IRRewriter rewriter(op->getContext());
  rewriter.inlineBlockBefore(&body, op, arguments);
  op->replaceAllUsesWith(end->getOperands().take_back(op->getNumResults()));
  end->erase();
  op->erase();
  return success();
}

/// Drops an unused result of an op with regions, with what they yield for it.
/// Of a loop, the value that is carried keeps its first value.
static LogicalResult dropYieldedResult(OpResult result) {
  Operation *op = result.getOwner();
  unsigned place = result.getResultNumber();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    BlockArgument carried = loop.getTiedLoopRegionIterArg(result);
    OpOperand *init = loop.getTiedLoopInit(result);
    if (!carried || !init)
      return failure();
    carried.replaceAllUsesWith(init->get());
    carried.getOwner()->eraseArgument(carried.getArgNumber());
    op->eraseOperand(init->getOperandNumber());
  }
  for (Region &region : op->getRegions()) {
    if (!region.hasOneBlock() || !region.front().mightHaveTerminator() ||
        region.front().back().getNumOperands() != op->getNumResults())
      return failure();
    region.front().back().eraseOperand(place);
  }
  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(),
                       op->getAttrDictionary().getValue());
  state.types.erase(state.types.begin() + place);
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *smaller = OpBuilder(op).create(state);
  for (OpResult kept : smaller->getResults()) {
    unsigned number = kept.getResultNumber();
    op->getResult(number + (number >= place)).replaceAllUsesWith(kept);
  }
  op->erase();
  return success();
}

static LogicalResult takeBranch(cf::CondBranchOp branch, unsigned side) {
  IRRewriter rewriter(branch);
  Region &region = *branch->getParentRegion();
  rewriter.replaceOpWithNewOp<cf::BranchOp>(
      branch, branch->getSuccessor(side),
      branch.getSuccessorOperands(side).getForwardedOperands());
  std::ignore = eraseUnreachableBlocks(rewriter, region);
  return success();
}

/// Changes each extent `from` to `to`, and each index and bound of that value.
static LogicalResult changeExtent(ModuleOp group, int64_t from, int64_t to) {
  auto resized = [=](ShapedType type) {
    SmallVector<int64_t> shape(type.getShape());
    llvm::replace(shape, from, to);
    return type.clone(shape);
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](ShapedType type) -> Type {
    return type.hasRank() ? resized(type) : type;
  });
  replacer.addReplacement([&](DenseIntOrFPElementsAttr values) -> Attribute {
    ShapedType type = resized(values.getType());
    if (values.isSplat())
      return values.resizeSplat(type);
    return DenseElementsAttr::get(
        type, SmallVector<Attribute>(values.value_begin<Attribute>(),
                                     values.value_begin<Attribute>() +
                                         type.getNumElements()));
  });
  // A reshape has its extents in an attribute. Leave small numbers alone, since
  // they may be axes.
  replacer.addReplacement([&](DenseI64ArrayAttr numbers) {
    SmallVector<int64_t> changed(numbers.asArrayRef());
    if (from > 8)
      llvm::replace(changed, from, to);
    return DenseI64ArrayAttr::get(numbers.getContext(), changed);
  });
  replacer.addReplacement([&](IntegerAttr number) -> Attribute {
    return number.getType().isIndex() && number.getInt() == from
               ? IntegerAttr::get(number.getType(), to)
               : number;
  });
  replacer.addReplacement([&](AffineMapAttr bound) -> Attribute {
    MLIRContext *context = bound.getContext();
    return bound.getValue() == AffineMap::getConstantMap(from, context)
               ? AffineMapAttr::get(AffineMap::getConstantMap(to, context))
               : bound;
  });
  replacer.recursivelyReplaceElementsIn(group, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  return success();
}

//===----------------------------------------------------------------------===//
// Listing them
//===----------------------------------------------------------------------===//

namespace {
struct ReductionLister {
  void add(Reduction edit) {
    edits.emplace_back([group = group, edit = std::move(edit)] {
      return editAndSweep(group, edit);
    });
  }
  void addForSymbols();
  void addForResults();
  void addForExtents();
  void addForRuns(Block &block);
  void addForOp(Operation *op);
  void addForArguments();

  ModuleOp group;
  FunctionOpInterface kernel;
  std::vector<StandIn> standIns;
  std::vector<Reduction> edits;
};
} // namespace

/// A transform script is part of the pipeline, though it lies in the module.
static bool holdsTransformScript(Operation *op) {
  return op
      ->walk([](Operation *inner) {
        return isTransformScript(inner) ? WalkResult::interrupt()
                                        : WalkResult::advance();
      })
      .wasInterrupted();
}

void ReductionLister::addForSymbols() {
  group.walk([&](SymbolOpInterface symbol) {
    if (!symbol->isAncestor(kernel) && !holdsTransformScript(symbol))
      add([symbol, group = group] {
        if (!symbol->use_empty() ||
            !SymbolTable::symbolKnownUseEmpty(symbol, group))
          return failure();
        symbol->erase();
        return success();
      });
  });
}

void ReductionLister::addForResults() {
  if (!kernel.getFunctionBody().hasOneBlock())
    return;
  SmallVector<Value> results = kernel.front().back().getOperands();
  auto addReturn = [&](ValueRange values) {
    add([kernel = kernel, values = llvm::to_vector(values)] {
      return returnOnly(kernel, values);
    });
  };
  addReturn({});
  if (results.size() > 1)
    llvm::for_each(results, [&](Value result) { addReturn(result); });
  for (auto [place, result] : llvm::enumerate(results)) {
    SmallVector<Value> others = results;
    others.erase(others.begin() + place);
    if (others.size() > 1)
      addReturn(others);
    // Return what it is computed from.
    if (Operation *last = result.getDefiningOp()) {
      for (Value operand : last->getOperands()) {
        others = results;
        others[place] = operand;
        addReturn(others);
      }
    }
  }
}

void ReductionLister::addForExtents() {
  std::set<int64_t, std::greater<>> extents;
  forEachValue(kernel, [&](Value value) {
    extents.insert(extentsOfValue(value).begin(), extentsOfValue(value).end());
  });
  for (int64_t from : extents)
    for (int64_t to : std::set<int64_t>{1, 2, 4, from / 2})
      if (to > 0 && to < from)
        add([=, group = group] { return changeExtent(group, from, to); });
}

/// Halves of the block, then quarters, and so on.
void ReductionLister::addForRuns(Block &block) {
  auto ops =
      llvm::to_vector(llvm::make_pointer_range(block.without_terminator()));
  for (size_t length = ops.size() / 2; length >= 4; length /= 2) {
    for (size_t first = 0; first < ops.size(); first += length) {
      SmallVector<Operation *> run(
          ArrayRef<Operation *>(ops).drop_front(first).take_front(length));
      add([run, standIns = standIns] {
        return eraseOps(run, [&](Operation *op, Type type) {
          Value found;
          for (const StandIn &standIn : standIns)
            found = found ? found : standIn(op, type);
          return found;
        });
      });
    }
  }
}

void ReductionLister::addForOp(Operation *op) {
  if (auto branch = dyn_cast<cf::CondBranchOp>(op))
    for (unsigned side : {0, 1})
      add([=] { return takeBranch(branch, side); });
  if (op->mightHaveTrait<OpTrait::IsTerminator>() &&
      op == &op->getBlock()->back())
    return;
  if (op->use_empty())
    return add([=] { return eraseOps(op, nullptr); });
  for (Value operand : op->getOperands())
    if (llvm::is_contained(op->getResultTypes(), operand.getType()))
      add([=] {
        return eraseOps(op, [&](Operation *, Type type) {
          return findOfType(operand, type);
        });
      });
  for (const StandIn &standIn : standIns)
    add([=] { return eraseOps(op, standIn); });
  if (op->getNumRegions() > 0)
    for (OpResult result : op->getResults())
      if (result.use_empty())
        add([=] { return dropYieldedResult(result); });
}

void ReductionLister::addForArguments() {
  for (BlockArgument argument : kernel.getArguments())
    if (argument.use_empty())
      add([kernel = kernel, argument]() mutable {
        return kernel.eraseArgument(argument.getArgNumber());
      });
}

std::vector<Reduction> bench::listReductions(ModuleOp group,
                                             bool keepsArguments) {
  ReductionLister lister{group, kernelOf(group), {argumentAround}};
  if (!lister.kernel)
    return {};
  if (!keepsArguments)
    lister.standIns.emplace_back(newArgumentFor);
  for (int64_t number : {0, 1})
    lister.standIns.emplace_back([=](Operation *op, Type type) {
      return constantBefore(op, type, number);
    });

  SmallVector<Block *> blocks;
  group.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (!holdsTransformScript(function))
      function->walk<WalkOrder::PreOrder>(
          [&](Block *block) { blocks.push_back(block); });
    return WalkResult::skip();
  });
  // Checking an edit of a large kernel takes seconds, so its extents are shrunk
  // first.
  bool isLarge = false;
  forEachValue(lister.kernel, [&](Value value) {
    ArrayRef<int64_t> extents = extentsOfValue(value);
    isLarge |= ShapedType::isStaticShape(extents) &&
               ShapedType::getNumElements(extents) > 10'000;
  });
  if (!keepsArguments && isLarge)
    lister.addForExtents();
  lister.addForResults();
  if (!keepsArguments && !isLarge)
    lister.addForExtents();
  for (Block *block : blocks)
    lister.addForRuns(*block);
  for (Block *block : blocks) {
    if (!isa<FunctionOpInterface>(block->getParentOp()) &&
        block->getParent()->hasOneBlock() && block->mightHaveTerminator())
      lister.add([=] { return hoistBody(*block); });
    for (Operation &op : llvm::reverse(*block))
      lister.addForOp(&op);
  }
  lister.addForSymbols();
  if (!keepsArguments)
    lister.addForArguments();
  return std::move(lister.edits);
}
