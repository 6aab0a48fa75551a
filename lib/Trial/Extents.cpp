#include "Extents.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::bench::trial;

namespace {
/// An axis of a shaped value, or an `index` with the axis 0.
using Axis = std::pair<Value, int64_t>;

struct AxisSets : llvm::EquivalenceClasses<Axis> {
  void joinShapes(Value a, Value b);
  void joinSizes(Value shaped, ValueRange sizes);
  void joinLoops(linalg::LinalgOp structured);
  void joinTiles(Value plain, Value packed, ArrayRef<int64_t> innerAxes,
                 ArrayRef<int64_t> order, ArrayRef<OpFoldResult> tiles,
                 bool mayBePartial);
  void joinGroups(Value collapsed, Value expanded,
                  ArrayRef<ReassociationIndices> groups);
  void visit(Operation *op);

  struct Dependence {
    Axis target;
    AffineExpr formula;
    SmallVector<Axis> sources;
  };
  std::vector<Dependence> dependences;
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
  SmallVector<Axis> loops(structured.getNumLoops());
  SmallVector<std::pair<Axis, AffineExpr>> windows;
  for (OpOperand &operand : structured->getOpOperands()) {
    AffineMap map = structured.getMatchingIndexingMap(&operand);
    for (auto [number, result] : llvm::enumerate(map.getResults())) {
      Axis axis(operand.get(), number);
      auto loop = dyn_cast<AffineDimExpr>(result);
      if (!loop)
        windows.emplace_back(axis, result);
      else if (Axis &first = loops[loop.getPosition()]; first.first)
        unionSets(axis, first);
      else
        first = axis;
    }
  }
  if (llvm::is_contained(loops, Axis()))
    return;
  auto lasts = llvm::map_to_vector(llvm::seq(loops.size()), [&](size_t loop) {
    return getAffineDimExpr(loop, structured.getContext()) - 1;
  });
  for (auto [axis, index] : windows)
    dependences.push_back({axis, index.replaceDims(lasts) + 1, loops});
}

void AxisSets::joinTiles(Value plain, Value packed, ArrayRef<int64_t> innerAxes,
                         ArrayRef<int64_t> order, ArrayRef<OpFoldResult> tiles,
                         bool mayBePartial) {
  auto rank = int64_t(rankedShapeOf(plain).size());
  AffineExpr extent, tile;
  bindDims(plain.getContext(), extent, tile);
  for (int64_t outer = 0; outer < rank; ++outer) {
    int64_t axis = order.empty() ? outer : order[outer];
    int64_t inner = llvm::find(innerAxes, axis) - innerAxes.begin();
    if (inner == int64_t(innerAxes.size())) {
      unionSets({plain, axis}, {packed, outer});
      continue;
    }
    Axis within(packed, rank + inner);
    if (auto size = dyn_cast<Value>(tiles[inner]))
      unionSets(within, {size, 0});
    dependences.push_back(
        {{packed, outer}, extent.ceilDiv(tile), {{plain, axis}, within}});
    if (!mayBePartial)
      dependences.push_back(
          {{plain, axis}, extent * tile, {{packed, outer}, within}});
  }
}

void AxisSets::joinGroups(Value collapsed, Value expanded,
                          ArrayRef<ReassociationIndices> groups) {
  for (auto [axis, group] : llvm::enumerate(groups)) {
    if (group.size() == 1) {
      unionSets({collapsed, axis}, {expanded, group.front()});
      continue;
    }
    Dependence &rule = dependences.emplace_back(
        Axis(collapsed, axis),
        getAffineConstantExpr(1, collapsed.getContext()));
    for (int64_t part : group) {
      rule.formula = rule.formula * getAffineDimExpr(rule.sources.size(),
                                                     collapsed.getContext());
      rule.sources.emplace_back(expanded, part);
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
  TypeSwitch<Operation *>(op)
      .Case([&](linalg::PackOp pack) {
        joinTiles(pack.getSource(), pack.getDest(), pack.getInnerDimsPos(),
                  pack.getOuterDimsPerm(), pack.getMixedTiles(),
                  bool(pack.getPaddingValue()));
      })
      .Case([&](linalg::UnPackOp unpack) {
        joinTiles(unpack.getDest(), unpack.getSource(),
                  unpack.getInnerDimsPos(), unpack.getOuterDimsPerm(),
                  unpack.getMixedTiles(), true);
      })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>([&](auto expand) {
        joinSizes(expand, expand.getOutputShape());
        joinGroups(expand.getSrc(), expand, expand.getReassociationIndices());
      })
      .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>([&](auto merge) {
        joinGroups(merge, merge.getSrc(), merge.getReassociationIndices());
      })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
          [&](auto slice) { joinSizes(slice, slice.getSizes()); })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto slice) { joinSizes(slice.getSource(), slice.getSizes()); })
      .Case([&](tensor::ConcatOp concat) {
        for (Value input : concat.getInputs())
          for (int64_t axis = 0; axis < concat.getRank(); ++axis)
            if (axis != int64_t(concat.getDim()))
              unionSets({input, axis}, {concat, axis});
      });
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
  auto classOf = [&](Axis axis) {
    Axis leader = sets.getOrInsertLeaderValue(axis);
    auto [entry, isNew] = numbers.try_emplace(leader, numbers.size());
    if (!isNew)
      return entry->second;
    std::optional<int64_t> &known = extents.known.emplace_back();
    for (auto [value, number] : sets.members(leader)) {
      ArrayRef<int64_t> shape = rankedShapeOf(value);
      if (uint64_t(number) < shape.size() &&
          ShapedType::isStatic(shape[number]))
        known = shape[number];
      else if (value.getType().isIndex() && !known)
        known = getConstantIntValue(value);
    }
    return entry->second;
  };
  for (Value argument : function.getArguments()) {
    bool isExtent =
        argument.getType().isIndex() && sets.contains({argument, 0});
    auto count = int64_t(isExtent ? 1 : rankedShapeOf(argument).size());
    SmallVector<unsigned> &classes = extents.classes.emplace_back();
    for (int64_t axis = 0; axis < count; ++axis)
      classes.push_back(classOf({argument, axis}));
  }
  for (const AxisSets::Dependence &rule : sets.dependences)
    extents.rules.push_back({classOf(rule.target), rule.formula,
                             llvm::map_to_vector(rule.sources, classOf)});
  return extents;
}

void Extents::derive(MutableArrayRef<int64_t> extents) const {
  for (const Rule &rule : rules) {
    auto values = llvm::map_to_vector(rule.sources, [&](unsigned source) {
      return getAffineConstantExpr(extents[source], rule.formula.getContext());
    });
    if (auto extent =
            dyn_cast<AffineConstantExpr>(rule.formula.replaceDims(values));
        extent && !known[rule.target])
      extents[rule.target] = std::max<int64_t>(extent.getValue(), 0);
  }
}
