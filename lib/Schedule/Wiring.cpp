#include "Wiring.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::bench;

SmallVector<Operation *> bench::findReturns(FunctionOpInterface function) {
  SmallVector<Operation *> returns, likely;
  for (Block &block : function.getFunctionBody()) {
    if (block.empty())
      continue;
    Operation &last = block.back();
    // Not every dialect gives its return the trait, and some ops are unknown.
    if (last.hasTrait<OpTrait::ReturnLike>() ||
        last.getName().stripDialect().starts_with_insensitive("return"))
      returns.push_back(&last);
    else if (!last.isRegistered() && last.getNumSuccessors() == 0 &&
             last.getNumResults() + last.getNumRegions() == 0 &&
             llvm::equal(last.getOperandTypes(), function.getResultTypes()))
      likely.push_back(&last);
  }
  return returns.empty() ? likely : returns;
}

static bool isBuffer(Value value) {
  return isa<BaseMemRefType, LLVM::LLVMPointerType>(value.getType());
}

namespace {
class WiringPlanner {
public:
  explicit WiringPlanner(FunctionOpInterface function)
      : body(function.getFunctionBody()), returns(findReturns(function)),
        none(function.getNumArguments()) {}

  Wiring run();

private:
  using Arguments = llvm::SmallBitVector;
  using Kind = Wiring::Feed::Kind;

  Arguments sourcesOf(Value value) const;
  void traceSources();
  void markBuffer(Value buffer, Arguments &set) const;
  void noteEffects(Operation *op);

  /// The first of `candidates` that has `type` and no feed yet, or -1.
  int findFree(const Arguments &candidates, Type type) const;
  void feed(unsigned argument, Kind kind, unsigned index = 0) {
    wiring.feeds[argument] = {kind, index};
    varying.set(argument);
  }
  bool chainResults();
  bool chainBuffers();
  void keepDistinct();

  Region &body;
  SmallVector<Operation *> returns;
  const Arguments none;
  /// The arguments that each op of the body's own blocks is computed from, and
  /// those that its branches test or pass on.
  DenseMap<Operation *, Arguments> sources;
  Arguments branchSources = none;
  /// The arguments that reach a result or a side effect, and the buffers that
  /// are read, written and freed.
  Arguments useful = none, read = none, written = none, freed = none;
  /// Those whose value or contents differ from one copy to the next.
  Arguments varying = none;
  Wiring wiring;
};
} // namespace

WiringPlanner::Arguments WiringPlanner::sourcesOf(Value value) const {
  if (value.getParentRegion() != &body)
    return none;
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return sources.at(value.getDefiningOp());
  if (!argument.getOwner()->isEntryBlock())
    return branchSources;
  // The entry block may have more arguments than the signature, such as a GPU
  // function's shared memory.
  Arguments own = none;
  if (argument.getArgNumber() < own.size())
    own.set(argument.getArgNumber());
  return own;
}

void WiringPlanner::traceSources() {
  for (Operation &op : body.getOps())
    sources[&op] = none;
  for (bool changed = true; std::exchange(changed, false);) {
    for (Operation &op : body.getOps()) {
      Arguments found = none;
      op.walk([&](Operation *inner) {
        for (Value operand : inner->getOperands())
          found |= sourcesOf(operand);
      });
      if (op.getNumSuccessors() > 0)
        branchSources |= found;
      changed |= std::exchange(sources[&op], found) != found;
    }
  }
  useful = branchSources;
  for (Operation &op : body.getOps())
    if (!wouldOpBeTriviallyDead(&op))
      useful |= sources[&op];
}

/// Adds the argument that `buffer` is a view of, if there is one.
void WiringPlanner::markBuffer(Value buffer, Arguments &set) const {
  // In a graph region, views may form a cycle.
  SmallPtrSet<Operation *, 4> seen;
  while (Operation *view = buffer.getDefiningOp()) {
    auto base = llvm::find_if(view->getOperands(), isBuffer);
    if (base == view->operand_end() || !seen.insert(view).second ||
        hasEffect<MemoryEffects::Allocate>(view, buffer))
      return;
    buffer = *base;
  }
  if (isBuffer(buffer) && buffer.getParentBlock() == &body.front())
    set |= sourcesOf(buffer);
}

void WiringPlanner::noteEffects(Operation *op) {
  if (auto known = dyn_cast<MemoryEffectOpInterface>(op)) {
    SmallVector<MemoryEffects::EffectInstance> effects;
    known.getEffects(effects);
    for (const MemoryEffects::EffectInstance &effect : effects)
      if (Value buffer = effect.getValue())
        markBuffer(buffer, isa<MemoryEffects::Read>(effect.getEffect()) ? read
                           : isa<MemoryEffects::Write>(effect.getEffect())
                               ? written
                               : freed);
    return;
  }
  if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return;
  // An unknown op that has results is more likely a load or a view.
  for (Value operand : llvm::make_filter_range(op->getOperands(), isBuffer)) {
    markBuffer(operand, read);
    if (op->isRegistered() || op->getNumResults() == 0)
      markBuffer(operand, written);
  }
}

int WiringPlanner::findFree(const Arguments &candidates, Type type) const {
  for (unsigned argument : candidates.set_bits())
    if (!varying[argument] && body.getArgument(argument).getType() == type)
      return int(argument);
  return -1;
}

bool WiringPlanner::chainResults() {
  for (auto [index, result] : llvm::enumerate(returns.front()->getOperands())) {
    // Do not chain an argument that is returned unchanged.
    if (returns.size() == 1 && llvm::is_contained(body.getArguments(), result))
      continue;
    Arguments own = returns.size() > 1 ? branchSources : none;
    for (Operation *exit : returns)
      own |= sourcesOf(exit->getOperand(index));
    int argument = findFree(own, result.getType());
    // Do not chain a constant result, which would make all later copies equal.
    if (argument < 0 && own.any())
      argument = findFree(useful, result.getType());
    if (argument >= 0)
      feed(argument, Kind::Result, index);
    else
      wiring.looseResults.push_back(index);
  }
  return varying.any();
}

bool WiringPlanner::chainBuffers() {
  for (unsigned buffer : freed.set_bits())
    if (!varying[buffer])
      feed(buffer, Kind::Fresh);
  bool isChained = false;
  for (unsigned output : written.set_bits()) {
    if (varying[output])
      continue;
    int input = findFree(read & ~written, body.getArgument(output).getType());
    isChained |= read[output] || input >= 0;
    if (read[output]) {
      feed(output, Kind::Argument, output);
    } else if (input >= 0) {
      feed(input, Kind::Argument, output);
      feed(output, Kind::Argument, input);
    } else {
      // Give each copy its own output. In a shared one, all stores but the last
      // copy's would be dead.
      feed(output, Kind::Fresh);
    }
  }
  return isChained;
}

/// Gives a fresh argument to each op that uses only values which all the copies
/// share, since CSE would merge its copies.
void WiringPlanner::keepDistinct() {
  for (Operation &op : body.getOps())
    if (const Arguments &own = sources[&op]; own.any() &&
                                             !own.anyCommon(varying) &&
                                             !llvm::is_contained(returns, &op))
      feed(own.find_first(), Kind::Fresh);
}

Wiring WiringPlanner::run() {
  for (unsigned argument = 0; argument < none.size(); ++argument)
    wiring.feeds.push_back({Kind::Argument, argument});
  traceSources();
  body.walk([&](Operation *op) { noteEffects(op); });
  bool hasChainedResults = chainResults(), hasChainedBuffers = chainBuffers();
  keepDistinct();
  wiring.layout = hasChainedResults   ? CopyLayout::Chained
                  : hasChainedBuffers ? CopyLayout::ThroughMemory
                  : varying.any()     ? CopyLayout::SideBySide
                                      : CopyLayout::Repeated;
  return std::move(wiring);
}

Wiring bench::planWiring(FunctionOpInterface function) {
  return WiringPlanner(function).run();
}
