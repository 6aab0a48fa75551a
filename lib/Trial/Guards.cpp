#include "Guards.h"

#include "Checks.h"
#include "RewriteBench/Support/Printable.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;
using Predicate = arith::CmpIPredicate;

namespace {
/// Writes the assertions of one op, before it.
class Guard {
public:
  explicit Guard(Operation *op) : op(op), builder(op->getLoc(), op) {
    if (isa<vector::MaskOp, scf::InParallelOp>(op->getParentOp()))
      builder.setInsertionPoint(op->getParentOp());
  }

  void checkSameExtents(ValueRange values,
                        std::optional<int64_t> freeAxis = {});
  void checkTiles(Value plain, Value packed, ArrayRef<int64_t> innerAxes,
                  ArrayRef<int64_t> order, ArrayRef<OpFoldResult> tiles,
                  bool mayBePartial);
  void checkLoopRanges(linalg::LinalgOp structured);
  void checkLoop(OpFoldResult low, OpFoldResult high, OpFoldResult step,
                 bool isUnsigned = false);
  void checkDigits(ValueRange digits, ArrayRef<OpFoldResult> basis);
  void checkAffineOperands();
  void checkSizes(ValueRange sizes);
  void checkPad(tensor::PadOp pad);
  void checkExpansion(Value source, ArrayRef<ReassociationIndices> groups,
                      ArrayRef<OpFoldResult> sizes);
  void checkReshape(tensor::ReshapeOp reshape);
  void checkInsertion(Value source, Value target,
                      const llvm::SmallBitVector &droppedAxes);
  void checkTransfer(VectorTransferOpInterface transfer);
  void checkUpstreams();

  void require(Predicate predicate, OpFoldResult a, OpFoldResult b,
               StringRef problem);
  OpFoldResult index(int64_t value) { return builder.getIndexAttr(value); }
  OpFoldResult product(ArrayRef<OpFoldResult> factors);

private:
  Value valueOf(OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(builder, op->getLoc(), value);
  }
  OpFoldResult extent(Value shaped, int64_t axis) {
    return linalg::createFoldedDimOp(builder, op->getLoc(), shaped, axis);
  }
  void checkIsModest(OpFoldResult value);

  Operation *op;
  ImplicitLocOpBuilder builder;
};
} // namespace

void Guard::require(Predicate predicate, OpFoldResult a, OpFoldResult b,
                    StringRef problem) {
  std::optional<int64_t> x = getConstantIntValue(a), y = getConstantIntValue(b);
  if (x && y &&
      arith::applyCmpPredicate(predicate, APInt(64, *x), APInt(64, *y)))
    return;
  cf::AssertOp::create(
      builder,
      arith::CmpIOp::create(builder, predicate, valueOf(a), valueOf(b)),
      formatStr("{0}: {1}", op->getName(), problem));
}

OpFoldResult Guard::product(ArrayRef<OpFoldResult> factors) {
  Value result = valueOf(index(1));
  for (OpFoldResult factor : factors)
    result = builder.createOrFold<arith::MulIOp>(
        result, valueOf(factor), arith::IntegerOverflowFlags::nsw);
  return result;
}

void Guard::checkSameExtents(ValueRange values,
                             std::optional<int64_t> freeAxis) {
  Value first;
  for (Value value : values) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (!type)
      continue;
    for (int64_t axis = 0; first && axis < type.getRank(); ++axis)
      if (axis != freeAxis)
        require(Predicate::eq, extent(first, axis), extent(value, axis),
                "extents differ");
    first = first ? first : value;
  }
}

void Guard::checkTiles(Value plain, Value packed, ArrayRef<int64_t> innerAxes,
                       ArrayRef<int64_t> order, ArrayRef<OpFoldResult> tiles,
                       bool mayBePartial) {
  int64_t rank = cast<ShapedType>(plain.getType()).getRank();
  for (int64_t outer = 0; outer < rank; ++outer) {
    int64_t axis = order.empty() ? outer : order[outer];
    OpFoldResult tile = index(1), wanted = extent(plain, axis);
    if (const auto *inner = llvm::find(innerAxes, axis);
        inner != innerAxes.end()) {
      tile = tiles[inner - innerAxes.begin()];
      require(Predicate::eq, tile,
              extent(packed, rank + (inner - innerAxes.begin())),
              "tiles differ");
    }
    if (mayBePartial)
      wanted = product({builder.createOrFold<arith::CeilDivUIOp>(
                            valueOf(wanted), valueOf(tile)),
                        tile});
    require(Predicate::eq, product({extent(packed, outer), tile}), wanted,
            "extents differ");
  }
}

void Guard::checkLoopRanges(linalg::LinalgOp structured) {
  if (!structured.hasDynamicShape())
    return;
  SmallVector<OpFoldResult> ranges(structured.getNumLoops());
  bool isCompound = false;
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = structured.getMatchingIndexingMap(&operand);
    for (auto [axis, result] : llvm::enumerate(map.getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(result);
      isCompound |= !loop;
      if (!loop)
        continue;
      OpFoldResult size = extent(operand.get(), int64_t(axis));
      if (OpFoldResult &range = ranges[loop.getPosition()]; range)
        require(Predicate::eq, range, size, "extents differ");
      else
        range = size;
    }
  }
  if (isCompound)
    checkUpstreams();
}

/// Upstream's affine and loop passes assume that an index does not overflow.
void Guard::checkIsModest(OpFoldResult value) {
  constexpr int64_t limit = int64_t(1) << 31;
  if (getConstantIntValue(value))
    return;
  require(Predicate::ule,
          arith::AddIOp::create(builder, valueOf(value), valueOf(index(limit)))
              .getResult(),
          index(2 * limit), "an index is beyond 2^31");
}

void Guard::checkLoop(OpFoldResult low, OpFoldResult high, OpFoldResult step,
                      bool isUnsigned) {
  auto bound = dyn_cast<Value>(high);
  if (!bound || bound.getType().isIndex()) {
    for (OpFoldResult value : {low, high, step})
      checkIsModest(value);
    return require(Predicate::sgt, step, index(0), "the step is not positive");
  }
  require(isUnsigned ? Predicate::ugt : Predicate::sgt, step,
          arith::ConstantIntOp::create(builder, bound.getType(), 0).getResult(),
          "the step is not positive");
  require(isUnsigned ? Predicate::ugt : Predicate::sgt,
          arith::AddIOp::create(builder, bound, cast<Value>(step)).getResult(),
          bound, "the counter overflows");
}

void Guard::checkDigits(ValueRange digits, ArrayRef<OpFoldResult> basis) {
  for (OpFoldResult size : basis)
    if (size)
      require(Predicate::sgt, size, index(0), "a basis is not positive");
  for (auto [digit, size] : llvm::zip(digits, basis))
    require(Predicate::ult, digit, size ? size : index(INT64_MAX),
            "an index is out of range");
}

void Guard::checkAffineOperands() {
  for (Value operand : op->getOperands())
    if (operand.getType().isIndex() && !affine::isAffineInductionVar(operand) &&
        !op->hasTrait<OpTrait::IsTerminator>())
      checkIsModest(operand);
  // A division by a symbol is defined only where that is positive.
  op->getAttrDictionary().walk([&](AffineMapAttr attr) {
    AffineMap map = attr.getValue();
    if (!isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
            op))
      return;
    map.walkExprs([&](AffineExpr expr) {
      auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
      if (!binary || binary.getKind() == AffineExprKind::Add ||
          binary.getKind() == AffineExprKind::Mul ||
          isa<AffineConstantExpr>(binary.getRHS()))
        return;
      auto divisor = affine::AffineApplyOp::create(
          builder,
          AffineMap::get(map.getNumDims(), map.getNumSymbols(),
                         binary.getRHS()),
          op->getOperands());
      require(Predicate::sgt, divisor.getResult(), index(0),
              "a divisor is not positive");
    });
  });
}

void Guard::checkSizes(ValueRange sizes) {
  for (Value size : sizes)
    require(Predicate::ule, size, index(INT32_MAX), "a size is out of range");
}

void Guard::checkPad(tensor::PadOp pad) {
  checkSizes(pad.getLow());
  checkSizes(pad.getHigh());
  for (auto [axis, size, low, high] :
       llvm::enumerate(pad.getResultType().getShape(), pad.getMixedLowPad(),
                       pad.getMixedHighPad())) {
    if (ShapedType::isDynamic(size))
      continue;
    Value total = valueOf(extent(pad.getSource(), int64_t(axis)));
    for (OpFoldResult side : {low, high})
      total = builder.createOrFold<arith::AddIOp>(total, valueOf(side));
    require(Predicate::eq, total, index(size), "extents differ");
  }
}

void Guard::checkExpansion(Value source, ArrayRef<ReassociationIndices> groups,
                           ArrayRef<OpFoldResult> sizes) {
  for (OpFoldResult size : sizes)
    require(Predicate::sge, size, index(0), "a size is out of range");
  for (auto [axis, group] : llvm::enumerate(groups))
    require(Predicate::eq, extent(source, int64_t(axis)),
            product(sizes.slice(group.front(), group.size())),
            "extents differ");
}

void Guard::checkReshape(tensor::ReshapeOp reshape) {
  Value source = reshape.getSource(), shape = reshape.getShape();
  auto from = dyn_cast<RankedTensorType>(source.getType()),
       to = dyn_cast<RankedTensorType>(reshape.getType());
  if (!from || !to)
    return;
  SmallVector<OpFoldResult> before, after;
  for (int64_t axis = 0; axis < from.getRank(); ++axis)
    before.push_back(extent(source, axis));
  for (int64_t axis = 0; axis < to.getRank(); ++axis) {
    Value size = getValueOrCreateCastToIndexLike(
        builder, op->getLoc(), builder.getIndexType(),
        tensor::ExtractOp::create(builder, shape, valueOf(index(axis))));
    checkSizes(size);
    if (!to.isDynamicDim(axis))
      require(Predicate::eq, size, index(to.getDimSize(axis)),
              "extents differ");
    after.push_back(size);
  }
  require(Predicate::eq, product(before), product(after), "extents differ");
}

void Guard::checkInsertion(Value source, Value target,
                           const llvm::SmallBitVector &droppedAxes) {
  auto slice = cast<OffsetSizeAndStrideOpInterface>(op);
  int64_t sourceAxis = 0;
  for (auto [axis, offset, size, stride] :
       llvm::enumerate(slice.getMixedOffsets(), slice.getMixedSizes(),
                       slice.getMixedStrides())) {
    if (!droppedAxes[axis])
      require(Predicate::eq, extent(source, sourceAxis++), size,
              "extents differ");
    checkIsModest(stride);
    // An empty slice may start at the end.
    Value limit = valueOf(extent(target, int64_t(axis))),
          one = valueOf(index(1));
    Value first = builder.createOrFold<arith::MinUIOp>(valueOf(size), one);
    Value last = builder.createOrFold<arith::AddIOp>(
        valueOf(offset),
        builder.createOrFold<arith::MulIOp>(
            builder.createOrFold<arith::SubIOp>(valueOf(size), first),
            valueOf(stride)));
    Value end = builder.createOrFold<arith::SubIOp>(
        builder.createOrFold<arith::AddIOp>(limit, one), first);
    require(Predicate::ult, offset, end, "out of bounds");
    require(Predicate::ult, last, end, "out of bounds");
  }
}

void Guard::checkTransfer(VectorTransferOpInterface transfer) {
  bool isMasked = transfer.getMask() || isa<vector::MaskOp>(op->getParentOp());
  // An axis that the vector does not run along is read at one place.
  SmallVector<std::optional<int64_t>> lengths(transfer.getIndices().size(), 1);
  for (auto [lane, result] :
       llvm::enumerate(transfer.getPermutationMap().getResults()))
    if (auto axis = dyn_cast<AffineDimExpr>(result))
      lengths[axis.getPosition()] =
          transfer.isDimInBounds(lane) && !isMasked
              ? std::optional(transfer.getVectorType().getDimSize(lane))
              : std::nullopt;
  for (auto [axis, start, length] :
       llvm::enumerate(transfer.getIndices(), lengths)) {
    checkSizes(start);
    if (length)
      require(
          Predicate::sle,
          builder.createOrFold<arith::AddIOp>(start, valueOf(index(*length))),
          extent(transfer.getBase(), int64_t(axis)), "out of bounds");
  }
}

void Guard::checkUpstreams() {
  auto checked = dyn_cast<RuntimeVerifiableOpInterface>(op);
  if (!checked)
    return;
  // Their sums wrap around.
  for (Value operand : op->getOperands())
    if (operand.getType().isIndex() && isa<OffsetSizeAndStrideOpInterface>(op))
      checkIsModest(operand);
  if (auto view = dyn_cast<OffsetSizeAndStrideOpInterface>(op))
    checkSizes(view.getSizes());
  checked.generateRuntimeVerification(
      builder, op->getLoc(), [](Operation *culprit, StringRef problem) {
        return formatStr("{0}: {1}", culprit->getName(), problem);
      });
}

/// Guards add ops, which need no guards themselves.
static void guardEach(ModuleOp module,
                      function_ref<void(Operation *, Guard &)> check) {
  SmallVector<Operation *> ops;
  module.getBody()->walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    Guard guard(op);
    check(op, guard);
  }
}

void trial::guardShapes(ModuleOp module) {
  guardEach(module, [](Operation *op, Guard &guard) {
    if (auto concat = dyn_cast<tensor::ConcatOp>(op))
      guard.checkSameExtents(concat.getInputs(), concat.getDim());
    else if (isa<linalg::SoftmaxOp, bufferization::MaterializeInDestinationOp>(
                 op))
      guard.checkSameExtents(op->getOperands());
    else if (auto pack = dyn_cast<linalg::PackOp>(op))
      guard.checkTiles(pack.getSource(), pack.getDest(), pack.getInnerDimsPos(),
                       pack.getOuterDimsPerm(), pack.getMixedTiles(),
                       bool(pack.getPaddingValue()));
    else if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
      guard.checkTiles(unpack.getDest(), unpack.getSource(),
                       unpack.getInnerDimsPos(), unpack.getOuterDimsPerm(),
                       unpack.getMixedTiles(), /*mayBePartial=*/true);
  });
}

void trial::guardLoops(ModuleOp module) {
  guardEach(module, [](Operation *op, Guard &guard) {
    if (isa_and_present<affine::AffineDialect>(op->getDialect()))
      guard.checkAffineOperands();
    TypeSwitch<Operation *>(op)
        .Case([&](linalg::LinalgOp structured) {
          guard.checkLoopRanges(structured);
        })
        .Case([&](scf::ForOp loop) {
          guard.checkLoop(loop.getLowerBound(), loop.getUpperBound(),
                          loop.getStep(), loop.getUnsignedCmp());
        })
        .Case<scf::ParallelOp, scf::ForallOp>([&](auto loop) {
          for (auto [low, high, step] : llvm::zip_equal(
                   *loop.getLoopLowerBounds(), *loop.getLoopUpperBounds(),
                   *loop.getLoopSteps()))
            guard.checkLoop(low, high, step);
        })
        .Case([&](affine::AffineDelinearizeIndexOp split) {
          guard.checkDigits({}, split.getMixedBasis());
          guard.checkDigits(split.getLinearIndex(),
                            split.hasOuterBound()
                                ? guard.product(split.getMixedBasis())
                                : OpFoldResult());
        })
        .Case([&](affine::AffineLinearizeIndexOp join) {
          guard.checkDigits(join.getDisjoint()
                                ? ValueRange(join.getMultiIndex())
                                : ValueRange(),
                            join.getPaddedBasis());
        });
  });
}

void trial::guardAccesses(ModuleOp module) {
  guardEach(module, [](Operation *op, Guard &guard) {
    TypeSwitch<Operation *>(op)
        .Case([](linalg::LinalgOp) {})
        .Case<memref::AllocOp, memref::AllocaOp, tensor::EmptyOp,
              tensor::SplatOp, bufferization::AllocTensorOp>(
            [&](auto sized) { guard.checkSizes(sized.getDynamicSizes()); })
        .Case([&](tensor::GenerateOp generate) {
          guard.checkSizes(generate.getDynamicExtents());
        })
        .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
            [&](auto insert) {
              guard.checkInsertion(insert.getSource(), insert.getDest(),
                                   insert.getDroppedDims());
            })
        .Case([&](tensor::PadOp pad) { guard.checkPad(pad); })
        .Case([&](tensor::ReshapeOp reshape) { guard.checkReshape(reshape); })
        .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>([&](auto expand) {
          guard.checkExpansion(expand.getSrc(),
                               expand.getReassociationIndices(),
                               expand.getMixedOutputShape());
        })
        .Case([&](VectorTransferOpInterface transfer) {
          guard.checkTransfer(transfer);
        })
        .Default([&](Operation *) { guard.checkUpstreams(); });
  });
}

void trial::convertAssertions(ModuleOp module) {
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  auto routine = LLVM::LLVMFuncOp::create(
      builder, module.getLoc(), "rb.guard",
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                  {builder.getI1Type(), builder.getI64Type()}));
  module.walk([&](cf::AssertOp assertion) {
    builder.setInsertionPoint(assertion);
    uint64_t text = internText(
        formatStr("fails a check ({0})", firstLineOf(assertion.getMsg())));
    Value address = LLVM::ConstantOp::create(
        builder, assertion.getLoc(), builder.getI64Type(), int64_t(text));
    LLVM::CallOp::create(builder, assertion.getLoc(), routine,
                         ValueRange{assertion.getArg(), address});
    assertion.erase();
  });
}
