#include "Extents.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::bench::trial;

namespace {
/// An axis of a shaped value, or an `index` with the axis 0.
using Axis = std::pair<Value, int64_t>;

struct AxisSets : llvm::EquivalenceClasses<Axis> {
  void joinShapes(Value a, Value b);
  void joinSizes(Value shaped, ValueRange sizes);
  void joinLoops(linalg::LinalgOp structured);
  void visit(Operation *op);
};
} // namespace

static ArrayRef<int64_t> rankedShapeOf(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && type.hasRank() ? type.getShape() : ArrayRef<int64_t>();
}

void AxisSets::joinShapes(Value a, Value b) {
  auto rank = int64_t(rankedShapeOf(a).size());
  if (rank == int64_t(rankedShapeOf(b).size()))
    for (int64_t axis = 0; axis < rank; ++axis)
      unionSets({a, axis}, {b, axis});
}

void AxisSets::joinSizes(Value shaped, ValueRange sizes) {
  auto size = sizes.begin();
  for (auto [axis, extent] : llvm::enumerate(rankedShapeOf(shaped)))
    if (ShapedType::isDynamic(extent) && size != sizes.end())
      unionSets({shaped, axis}, {*size++, 0});
}

void AxisSets::joinLoops(linalg::LinalgOp structured) {
  DenseMap<unsigned, Axis> loops;
  for (OpOperand &operand : structured->getOpOperands()) {
    AffineMap map = structured.getMatchingIndexingMap(&operand);
    for (auto [number, result] : llvm::enumerate(map.getResults())) {
      Axis axis(operand.get(), number);
      if (auto loop = dyn_cast<AffineDimExpr>(result))
        unionSets(axis,
                  loops.try_emplace(loop.getPosition(), axis).first->second);
    }
  }
}

void AxisSets::visit(Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    joinLoops(structured);
  if (auto inPlace = dyn_cast<DestinationStyleOpInterface>(op))
    for (auto [init, result] :
         llvm::zip(inPlace.getDpsInits(), op->getResults()))
      joinShapes(init, result);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    for (auto [init, carried] :
         llvm::zip(loop.getInits(), loop.getRegionIterArgs()))
      joinShapes(init, carried);
  if (isa<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp>(op))
    joinSizes(op->getResult(0), op->getOperands());
  if (isa<tensor::DimOp, memref::DimOp>(op))
    if (std::optional<int64_t> axis = getConstantIntValue(op->getOperand(1)))
      unionSets({op->getOperand(0), *axis}, {op->getResult(0), 0});
  if (op->hasTrait<OpTrait::Elementwise>() ||
      isa<tensor::CastOp, memref::CastOp, memref::CopyOp, linalg::SoftmaxOp>(
          op))
    for (Value operand : op->getOperands())
      joinShapes(operand,
                 op->getNumResults() ? op->getResult(0) : op->getOperand(0));
}

Extents Extents::of(FunctionOpInterface function) {
  AxisSets sets;
  function.walk([&](Operation *op) { sets.visit(op); });
  Extents extents;
  DenseMap<Axis, unsigned> numbers;
  for (Value argument : function.getArguments()) {
    bool isExtent =
        argument.getType().isIndex() && sets.contains({argument, 0});
    auto count = int64_t(isExtent ? 1 : rankedShapeOf(argument).size());
    SmallVector<unsigned> &classes = extents.classes.emplace_back();
    for (int64_t axis = 0; axis < count; ++axis) {
      Axis leader = sets.getOrInsertLeaderValue({argument, axis});
      auto [entry, isNew] = numbers.try_emplace(leader, numbers.size());
      classes.push_back(entry->second);
      if (!isNew)
        continue;
      std::optional<int64_t> &known = extents.known.emplace_back();
      for (auto [value, number] : sets.members(leader))
        if (ArrayRef<int64_t> shape = rankedShapeOf(value);
            uint64_t(number) < shape.size() &&
            ShapedType::isStatic(shape[number]))
          known = shape[number];
    }
  }
  return extents;
}
