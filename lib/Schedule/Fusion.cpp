//===- Fusion.cpp ---------------------------------------------------------===//
//
// Walks from the outputs to the inputs. Movement and uniform constants are
// free, and go into every group that uses them. An op that computes joins the
// group of its users if there is just one and nothing on the way repeats its
// elements. A reduction also needs to be the group's only one, and to reach
// the root element for element. FusionLimits.h bounds the size of a group.
//
//===----------------------------------------------------------------------===//

#include "Fusion.h"

#include "FusionLimits.h"
#include "RewriteBench/Dialect/ViewBuilders.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

bool bench::readsNothing(Operation *op) {
  return isa<MovementOp, ReduceOp, GatherOp>(op) &&
         llvm::is_contained(shapeOf(op->getOperand(0)), 0);
}

OperandRange bench::fusableOperands(Operation *op) {
  return op->getOperands().drop_front(isa<GatherOp>(op) ? 1 : 0);
}

Value bench::skipReshapes(Value value) {
  while (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getInput();
  return value;
}

namespace {
/// How the groups use a value.
struct Usage {
  /// The root of a group that uses it.
  Operation *root = nullptr;
  /// Fusing would compute some element more than once.
  bool repeated = false;
  /// Only reshapes and elementwise ops lie between it and the root.
  bool aligned = true;

  void merge(const Usage &other) {
    repeated |= other.repeated || (root && root != other.root);
    aligned &= other.aligned;
    root = other.root;
  }
};
} // namespace

static bool isStoredAlready(Operation *op) {
  return !op || isa<ParamOp>(op) || (isa<ConstOp>(op) && !isViewable(op));
}

/// The ops that could be the epilogue of a reduction: one reaches them through
/// elementwise ops and reshapes whose results nothing else uses.
static DenseSet<Operation *> findEpilogues(Block &body) {
  DenseSet<Operation *> epilogues;
  auto leadsFromReduction = [&](Value operand) {
    Operation *producer = operand.getDefiningOp();
    return operand.hasOneUse() && (isa_and_present<ReduceOp>(producer) ||
                                   epilogues.contains(producer));
  };
  for (Operation &op : body)
    if (isa<AluOp, ReshapeOp>(op) &&
        llvm::any_of(op.getOperands(), leadsFromReduction))
      epilogues.insert(&op);
  return epilogues;
}

DenseSet<Operation *> bench::findGroupRoots(Block &body) {
  DenseSet<Operation *> epilogues = findEpilogues(body);
  DenseSet<Operation *> roots, rootsWithReduction;
  auto store = [&](Value value) {
    if (Operation *op = skipReshapes(value).getDefiningOp();
        !isStoredAlready(op))
      roots.insert(op);
  };
  llvm::for_each(body.getTerminator()->getOperands(), store);

  DenseMap<Operation *, Usage> usages;
  FusionLimits limits(body);
  for (Operation &op : llvm::reverse(body.without_terminator())) {
    Usage usage = usages.lookup(&op);
    if (!usage.root && !roots.contains(&op))
      continue;
    if (readsNothing(&op) || llvm::is_contained(shapeOf(op.getResult(0)), 0))
      continue;

    bool reduces = isa<ReduceOp>(op);
    if (isa<AluOp, GatherOp, ReduceOp>(op) && usage.repeated)
      roots.insert(&op);
    if (reduces && (!usage.aligned || rootsWithReduction.contains(usage.root)))
      roots.insert(&op);
    // A buffer is needed between two reductions anyway. Put it after the
    // epilogue.
    if (isa<AluOp>(op) && !usage.aligned && epilogues.contains(&op))
      roots.insert(&op);
    if (!roots.contains(&op) && limits.mustStore(&op, usage.root))
      roots.insert(&op);
    if (roots.contains(&op))
      usage = {&op};
    limits.fuse(&op, usage.root);
    if (reduces)
      rootsWithReduction.insert(usage.root);

    usage.repeated |= isa<ExpandOp>(op);
    usage.aligned &= isa<AluOp, ReshapeOp>(op);
    if (auto gather = dyn_cast<GatherOp>(op))
      store(gather.getSource());
    for (Value operand : fusableOperands(&op))
      if (Operation *producer = operand.getDefiningOp())
        usages[producer].merge(usage);
  }
  return roots;
}
