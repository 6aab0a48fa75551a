//===- ReduceRules.cpp ----------------------------------------------------===//
//
// The reduce family. Each rule removes a reduction or one of its axes.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Rewrite/Rules.h"

using namespace mlir;
using namespace mlir::uop;

/// The reduction that `outer` alone uses, if the two can be done as one.
template <typename Op>
static Op getMergeableInner(Op outer) {
  auto inner = outer.getInput().template getDefiningOp<Op>();
  if (!inner || inner.getKind() != outer.getKind() || !inner->hasOneUse())
    return nullptr;
  // An inner 16-bit sum or product rounds its result, which merging would skip.
  bool rounds =
      llvm::is_contained({ReduceKind::Sum, ReduceKind::Prod},
                         outer.getKind()) &&
      getElementTypeOrSelf(outer.getType()).getIntOrFloatBitWidth() < 32;
  return rounds ? nullptr : inner;
}

/// The reduction of `count` copies of `term`, if no order of them rounds.
static TypedAttr reduceCopies(ReduceKind kind, TypedAttr term, int64_t count) {
  if (!term || count == 0 || kind == ReduceKind::Prod)
    return {};
  if (kind != ReduceKind::Sum)
    return term;
  if (auto integer = dyn_cast<IntegerAttr>(term))
    return IntegerAttr::get(term.getType(), integer.getValue() * count);
  double value = cast<FloatAttr>(term).getValueAsDouble();
  double sum = 0.0 + value * double(count);
  if (value != std::trunc(value) || std::abs(sum) > 0x1p24)
    return {};
  return FloatAttr::get(term.getType(), sum);
}

template <typename Op>
static LogicalResult foldCopies(Op op, int64_t count,
                                PatternRewriter &rewriter) {
  TypedAttr result =
      reduceCopies(op.getKind(), getUniformConstant(op.getInput()), count);
  if (!result)
    return rewriter.notifyMatchFailure(op,
                                       "not an exact reduction of a constant");
  rewriter.replaceOp(
      op, createUniform(rewriter, op.getLoc(), op.getType(), result));
  return success();
}

static int64_t extentOf(Value range) {
  return int64_t(range.getDefiningOp<RangeOp>().getExtent());
}

static LogicalResult dropUnitAxes(ReduceOp op, PatternRewriter &rewriter) {
  ArrayRef<int64_t> input = shapeOf(op.getInput());
  SmallVector<int64_t> shape, axes;
  for (auto [axis, extent] : llvm::enumerate(input)) {
    bool reduced = llvm::is_contained(op.getAxes(), int64_t(axis));
    if (reduced && extent == 1)
      continue;
    if (reduced)
      axes.push_back(int64_t(shape.size()));
    shape.push_back(extent);
  }
  if (shape.size() == input.size() || llvm::is_contained(input, 0))
    return rewriter.notifyMatchFailure(op, "no reduced axis has extent 1");
  Value squeezed = ViewOp::create(
      rewriter, op.getLoc(), op.getType().clone(shape), op.getInput(),
      toAttr(op.getContext(), View::contiguous(shape)));
  if (axes.empty())
    rewriter.replaceOp(op, squeezed);
  else
    rewriter.replaceOpWithNewOp<ReduceOp>(op, op.getKind(), squeezed, axes);
  return success();
}

void uop::addReduceRules(RuleSet &rules) {
  rules.beginFamily("reduce");
  rules.add<ReduceOp>("reduce-drop-unit-axes",
                      "reduce(x, [a, b]) -> reduce(x, [a])  if b has extent 1",
                      dropUnitAxes);

  rules.add<ReduceOp>(
      "reduce-merge-axes", "reduce(reduce(x, [b]), [a]) -> reduce(x, [a, b])",
      [](ReduceOp op, PatternRewriter &rewriter) {
        ReduceOp inner = getMergeableInner(op);
        if (!inner)
          return rewriter.notifyMatchFailure(
              op, "no like reduction feeds it alone");
        auto kept = llvm::filter_to_vector(
            llvm::seq(inner.getInput().getType().getRank()), [&](int64_t axis) {
              return !llvm::is_contained(inner.getAxes(), axis);
            });
        auto axes = llvm::map_to_vector(
            op.getAxes(), [&](int64_t axis) { return kept[axis]; });
        llvm::append_range(axes, inner.getAxes());
        rewriter.replaceOpWithNewOp<ReduceOp>(op, op.getKind(),
                                              inner.getInput(), axes);
        return success();
      });

  rules.add<ReduceOverOp>(
      "reduce-merge-ranges", "reduce(reduce(x, [j]), [i]) -> reduce(x, [i, j])",
      [](ReduceOverOp op, PatternRewriter &rewriter) {
        ReduceOverOp inner = getMergeableInner(op);
        if (!inner)
          return rewriter.notifyMatchFailure(
              op, "no like reduction feeds it alone");
        SmallVector<Value> ranges(op.getRanges());
        for (Value range : inner.getRanges()) {
          if (llvm::is_contained(ranges, range))
            return rewriter.notifyMatchFailure(op,
                                               "both reduce over one range");
          ranges.push_back(range);
        }
        rewriter.replaceOpWithNewOp<ReduceOverOp>(
            op, op.getType(), op.getKind(), inner.getInput(), ranges);
        return success();
      });

  rules.add<ReduceOp>("reduce-const-axes",
                      "sum(c, n terms) -> n * c  if exact;  max(c) -> c",
                      [](ReduceOp op, PatternRewriter &rewriter) {
                        int64_t count = 1;
                        for (int64_t axis : op.getAxes())
                          count *= shapeOf(op.getInput())[axis];
                        return foldCopies(op, count, rewriter);
                      });

  rules.add<ReduceOverOp>(
      "reduce-const-ranges", "sum(c, n terms) -> n * c  if exact;  max(c) -> c",
      [](ReduceOverOp op, PatternRewriter &rewriter) {
        int64_t count = 1;
        for (Value range : op.getRanges())
          if (llvm::MulOverflow(count, extentOf(range), count))
            return rewriter.notifyMatchFailure(op, "there are too many terms");
        return foldCopies(op, count, rewriter);
      });
}
