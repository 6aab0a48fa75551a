//===- ReductionOps.cpp ---------------------------------------------------===//
//
// Reductions, and the ops that are built around one.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

using Reduction = Tensor (*)(const Tensor &, ArrayRef<int64_t>);

template <ReduceKind Kind>
static Tensor reduce(const Tensor &x, ArrayRef<int64_t> axes) {
  if (dtypeOf(x) == DType::I1)
    return x.cast(DType::UI8).reduce(Kind, axes).cast(DType::I1);
  return x.reduce(Kind, axes);
}

static Tensor average(const Tensor &x, ArrayRef<int64_t> axes) {
  if (x.holdsFloats())
    return mean(x, axes);
  Tensor sum = x.sum(axes);
  int64_t terms = x.elements() / std::max<int64_t>(sum.elements(), 1);
  return divideTowardZero(sum, sum.full(double(terms)));
}

static Tensor logSumExp(const Tensor &x, ArrayRef<int64_t> axes) {
  Tensor top = x.reduce(ReduceKind::Max, axes);
  // Taking off an infinite maximum would leave NaN.
  Tensor zero = top.full(0), isFinite = (top * zero).equals(zero);
  top = isFinite.select(top, zero);
  return (x - keepAxes(top, x, axes)).apply<ExpOp>().sum(axes).apply<LogOp>() +
         top;
}

/// Its axes are an attribute before opset `since`, and an input from then on.
static OnnxOp::Import reduction(Reduction apply, int64_t since = 18) {
  return [=](OnnxNode &node) -> Expected<Tensor> {
    Tensor x = node[0];
    RB_TRY_ASSIGN(std::optional<Shape> given, node.list("axes", 1, since));
    RB_TRY_ASSIGN(Shape axes, normalizeAxes(given.value_or(Shape()), x.rank()));
    if (!node.flag("noop_with_empty_axes") && axes.empty())
      axes = axisRange(0, x.rank());
    llvm::sort(axes);
    Tensor result = apply(x, axes);
    return node.flag("keepdims", true) ? keepAxes(result, x, axes) : result;
  };
}

/// The first or last place of the extreme value. NaN is the most extreme.
static Tensor findExtreme(const Tensor &x, ReduceKind kind, int64_t axis,
                          bool last) {
  Tensor isExtreme = x.equals(keepAxes(x.reduce(kind, axis), x, axis));
  if (x.holdsFloats())
    isExtreme = isExtreme | x.differsFrom(x);
  Tensor places = coordinates(x, axis);
  return isExtreme.select(places, places.full(last ? -1 : double(x.dim(axis))))
      .reduce(last ? ReduceKind::Max : ReduceKind::Min, axis);
}

template <ReduceKind Kind>
static Expected<Tensor> importArgExtreme(OnnxNode &node) {
  RB_TRY_ASSIGN(int64_t axis, node.axis(0, node[0].rank()));
  RB_TRY(require(node[0].dim(axis) > 0, "axis {0} is empty", axis));
  Tensor result =
      findExtreme(node[0], Kind, axis, node.flag("select_last_index"));
  return node.flag("keepdims", true) ? keepAxes(result, node[0], axis) : result;
}

static Expected<Tensor> importCumSum(OnnxNode &node) {
  Tensor x = node[0];
  RB_TRY_ASSIGN(Shape axes, node.integers(1));
  RB_TRY(require(axes.size() == 1, "it needs one axis"));
  RB_TRY_ASSIGN(int64_t axis, normalizeAxis(axes.front(), x.rank()));
  int64_t extent = x.dim(axis);
  Tensor terms = x.reshape(replaceAxis(x.shape(), axis, {1, extent}))
                     .expand(replaceAxis(x.shape(), axis, {extent, extent}));
  Tensor later = coordinates(terms, axis),
         earlier = coordinates(terms, axis + 1);
  if (node.flag("reverse"))
    std::swap(later, earlier);
  return (node.flag("exclusive") ? earlier < later : earlier <= later)
      .select(terms, terms.full(0))
      .sum(axis + 1);
}

/// Before opset 13, these ops take all the axes from the given one as one.
static OnnxOp::Import alongOneAxis(Tensor (*apply)(const Tensor &, int64_t)) {
  return [=](OnnxNode &node) -> Expected<Tensor> {
    Tensor x = node[0];
    RB_TRY_ASSIGN(int64_t axis, node.axis(node.opset < 13 ? 1 : -1, x.rank()));
    Shape shape = x.shape();
    if (node.opset < 13) {
      shape[axis] = llvm::product_of(ArrayRef(shape).drop_front(axis));
      shape.truncate(axis + 1);
    }
    return apply(x.reshape(shape), axis).reshape(x.shape());
  };
}

static Tensor logSoftmax(const Tensor &x, int64_t axis) {
  Tensor shifted = belowMaximum(x, axis);
  return shifted -
         keepAxes(shifted.apply<ExpOp>().sum(axis).apply<LogOp>(), x, axis);
}

static Tensor hardmax(const Tensor &x, int64_t axis) {
  Tensor winner =
      keepAxes(findExtreme(x, ReduceKind::Max, axis, /*last=*/false), x, axis);
  return coordinates(x, axis).equals(winner).cast(dtypeOf(x));
}

void bench::addReductionOps(OpTable &ops) {
  using Axes = ArrayRef<int64_t>;
  constexpr StringLiteral floatsOnly = "floats only";
  ops.beginFamily("reduction");
  ops.addExact("ReduceSum", 1,
               reduction(reduce<ReduceKind::Sum>, /*since=*/13));
  ops.addExact("ReduceProd", 1, reduction(reduce<ReduceKind::Prod>));
  ops.addExact("ReduceMax", 1, reduction(reduce<ReduceKind::Max>));
  ops.addExact("ReduceMin", 1, reduction(reduce<ReduceKind::Min>));
  ops.add("ReduceMean", 1, reduction(average));
  ops.add("ReduceL1", 1, reduction([](const Tensor &x, Axes axes) {
            return absolute(x).sum(axes);
          }));
  ops.add("ReduceSumSquare", 1, reduction([](const Tensor &x, Axes axes) {
            return (x * x).sum(axes);
          }));
  ops.add("ReduceL2", 1, reduction([](const Tensor &x, Axes axes) {
            return (x * x).sum(axes).apply<SqrtOp>();
          }),
          floatsOnly);
  ops.add("ReduceLogSum", 1, reduction([](const Tensor &x, Axes axes) {
            return x.sum(axes).apply<LogOp>();
          }),
          floatsOnly);
  ops.add("ReduceLogSumExp", 1, reduction(logSumExp), floatsOnly);
  ops.addExact("ArgMax", 1, importArgExtreme<ReduceKind::Max>);
  ops.addExact("ArgMin", 1, importArgExtreme<ReduceKind::Min>);
  ops.add("CumSum", 2, importCumSum, "takes time quadratic in the axis");
  ops.add("Softmax", 1, alongOneAxis([](const Tensor &x, int64_t axis) {
            return softmax(x, axis);
          }));
  ops.add("LogSoftmax", 1, alongOneAxis(logSoftmax));
  ops.addExact("Hardmax", 1, alongOneAxis(hardmax));
}
