//===- IntRanges.cpp ------------------------------------------------------===//
//
// The bounds of indices, for upstream's integer range analysis. Other integers
// are given their whole range.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/Bounds.h"
#include "RewriteBench/Dialect/UOps.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

using namespace mlir;
using namespace mlir::uop;

static void inferRange(Operation *op, ArrayRef<IntegerValueRange> operands,
                       SetIntLatticeFn setResultRange) {
  Value result = op->getResult(0);
  if (!result.getType().isIndex()) {
    setResultRange(result, IntegerValueRange::getMaxRange(result));
    return;
  }
  llvm::SmallDenseMap<Value, Bounds> known;
  for (auto [operand, range] : llvm::zip_equal(op->getOperands(), operands)) {
    if (!operand.getType().isIndex())
      continue;
    // The analysis comes back once it has reached the operand.
    if (range.isUninitialized())
      return;
    known[operand] = {range.getValue().smin().getSExtValue(),
                      range.getValue().smax().getSExtValue()};
  }
  Bounds bounds = boundsFromOperands(
      result, [&](Value operand) { return known.lookup(operand); });
  auto toIndex = [](int64_t value) {
    return APInt(IndexType::kInternalStorageBitWidth, value, /*isSigned=*/true);
  };
  setResultRange(result, ConstantIntRanges::fromSigned(toIndex(bounds.min),
                                                       toIndex(bounds.max)));
}

namespace {
template <typename Op>
struct IntRangeModel
    : InferIntRangeInterface::ExternalModel<IntRangeModel<Op>, Op> {
  void inferResultRangesFromOptional(Operation *op,
                                     ArrayRef<IntegerValueRange> operands,
                                     SetIntLatticeFn setResultRange) const {
    inferRange(op, operands, setResultRange);
  }
  void inferResultRanges(Operation *op, ArrayRef<ConstantIntRanges> operands,
                         SetIntRangeFn setResultRange) const {
    inferRange(op, llvm::to_vector_of<IntegerValueRange>(operands),
               [&](Value result, const IntegerValueRange &range) {
                 setResultRange(result, range.getValue());
               });
  }
};
} // namespace

template <typename... Ops>
static void attachTo(MLIRContext &context) {
  (Ops::template attachInterface<IntRangeModel<Ops>>(context), ...);
}

void uop::attachIntRangeInterface(MLIRContext &context) {
  attachTo<ConstOp, RangeOp, NegOp, AddOp, SubOp, MulOp, DivOp, ModOp, MaxOp,
           MinOp, WhereOp, CastOp>(context);
}
