#include "FusionLimits.h"

#include "Fusion.h"
#include "RewriteBench/Dialect/UOps.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

/// docs/models.md states these.
static constexpr int64_t mostInputs = 64, mostOps = 512, mostMovements = 48,
                         mostCopies = 16;
/// Storing the terms of a product takes far more memory than its operands do,
/// so such a tensor stays fused until a limit is passed this many times over.
static constexpr int64_t leewayWhenInflated = 4;

static int64_t countElements(Value tensor) {
  return llvm::product_of(shapeOf(tensor));
}

int64_t FusionLimits::Path::copies() const {
  return llvm::sum_of(llvm::make_second_range(views));
}

FusionLimits::FusionLimits(Block &body) {
  for (Value input : body.getArguments())
    largestSource[input] = countElements(input);
  for (Operation &op : body.without_terminator()) {
    Value result = op.getResult(0);
    if (getUniformConstant(result) ||
        (isa<MovementOp>(op) && masks.contains(op.getOperand(0))))
      masks.insert(result);
    int64_t largest = 0;
    if (isa<AluOp, MovementOp, ConstOp, IotaOp>(op))
      for (Value operand : op.getOperands())
        largest = std::max(largest, largestSource.at(operand));
    else
      largest = countElements(result);
    largestSource[result] = largest;
  }
}

bool FusionLimits::isInflated(Operation *op, Operation *root) const {
  Value result = op->getResult(0);
  // The factor keeps a little padding from counting.
  return countElements(result) >
         2 * std::max(largestSource.at(result),
                      countElements(root->getResult(0)));
}

bool FusionLimits::mustStore(Operation *op, Operation *root) const {
  if (op->getNumOperands() == 0)
    return false;
  int64_t leeway = isInflated(op, root) ? leewayWhenInflated : 1;
  const Path &path = paths.at(op);
  if (isa<MovementOp>(op))
    return path.movements >= leeway * mostMovements;

  const Size &size = sizes.at(root);
  int64_t added = llvm::count_if(fusableOperands(op), [&](Value operand) {
    return !masks.contains(operand) && !size.operands.contains(operand);
  });
  return path.copies() > leeway * mostCopies ||
         size.ops + path.copies() > leeway * mostOps ||
         (added > 1 &&
          size.inputs + (added - 1) * path.copies() > leeway * mostInputs);
}

void FusionLimits::fuse(Operation *op, Operation *root) {
  if (op->getNumOperands() == 0)
    return;
  Path path = op == root ? Path{0, {{nullptr, 1}}} : paths.at(op);
  paths.erase(op);
  Size &size = sizes[root];
  // A view takes the place of its input, so only other ops change the size.
  int64_t copies = isa<MovementOp>(op) ? 0 : path.copies();
  size.ops += copies;
  if (op != root)
    size.inputs -= copies;
  if (isa<MovementOp>(op))
    ++path.movements;
  // A reshape leaves the elements in their order.
  if (isa<MovementOp>(op) && !isa<ReshapeOp>(op))
    path.views = {{op, path.copies()}};

  for (Value operand : fusableOperands(op)) {
    if (!masks.contains(operand) && size.operands.insert(operand).second)
      size.inputs += copies;
    if (Operation *producer = operand.getDefiningOp()) {
      Path &below = paths[producer];
      below.movements = std::max(below.movements, path.movements);
      below.views.insert_range(path.views);
    }
  }
}
