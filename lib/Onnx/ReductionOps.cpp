//===- ReductionOps.cpp ---------------------------------------------------===//
//
// Reductions, and the ops that are built around one.
//
//===----------------------------------------------------------------------===//

#include "Elementary.h"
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
  Tensor sum = x.cast(DType::I64).sum(axes);
  int64_t terms = x.elements() / std::max<int64_t>(sum.elements(), 1);
  return divideTowardZero(sum, sum.full(double(terms))).cast(dtypeOf(x));
}

static Tensor euclideanNorm(const Tensor &x, ArrayRef<int64_t> axes) {
  Tensor real = x.holdsFloats() ? x : x.cast(DType::F64);
  return (real * real).sum(axes).apply<SqrtOp>().cast(dtypeOf(x));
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

/// For each place on `axis`, a new axis after it with the elements up to that
/// place, and `neutral` for the others.
static Tensor prefixes(const Tensor &x, int64_t axis, double neutral,
                       bool isReversed = false, bool isExclusive = false) {
  int64_t extent = x.dim(axis);
  Tensor terms = x.reshape(replaceAxis(x.shape(), axis, {1, extent}))
                     .expand(replaceAxis(x.shape(), axis, {extent, extent}));
  Tensor later = coordinates(terms, axis),
         earlier = coordinates(terms, axis + 1);
  if (isReversed)
    std::swap(later, earlier);
  return (isExclusive ? earlier < later : earlier <= later)
      .select(terms, terms.full(neutral));
}

template <ReduceKind Kind>
static Expected<Tensor> importCumulative(OnnxNode &node) {
  RB_TRY_ASSIGN(Shape axes, node.integers(1));
  RB_TRY(require(axes.size() == 1, "it needs one axis"));
  RB_TRY_ASSIGN(int64_t axis, normalizeAxis(axes.front(), node[0].rank()));
  return prefixes(node[0], axis, Kind == ReduceKind::Prod ? 1 : 0,
                  node.flag("reverse"), node.flag("exclusive"))
      .reduce(Kind, axis + 1);
}

static Expected<Tensor> importLogCumSumExp(OnnxNode &node) {
  RB_TRY_ASSIGN(int64_t axis, node.axis(0, node[0].rank()));
  return elementary::logSumExp(prefixes(node[0], axis, -HUGE_VAL), axis + 1);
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

static Tensor hardmax(const Tensor &x, int64_t axis) {
  Tensor winner =
      keepAxes(findExtreme(x, ReduceKind::Max, axis, /*last=*/false), x, axis);
  return coordinates(x, axis).equals(winner).cast(dtypeOf(x));
}

void bench::addReductionOps(OpTable &ops) {
  using Axes = ArrayRef<int64_t>;
  constexpr StringLiteral floatsOnly = "floats only",
                          quadratic = "takes time quadratic in the axis";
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
  ops.add("ReduceL2", 1, reduction(euclideanNorm));
  ops.add("ReduceLogSum", 1, reduction([](const Tensor &x, Axes axes) {
            return x.sum(axes).apply<LogOp>();
          }),
          floatsOnly);
  ops.add("ReduceLogSumExp", 1, reduction(elementary::logSumExp), floatsOnly);
  ops.addExact("ArgMax", 1, importArgExtreme<ReduceKind::Max>);
  ops.addExact("ArgMin", 1, importArgExtreme<ReduceKind::Min>);
  ops.addExact("CumSum", 2, importCumulative<ReduceKind::Sum>, quadratic);
  ops.addExact("CumProd", 2, importCumulative<ReduceKind::Prod>, quadratic);
  ops.add("LogCumSumExp", 1, importLogCumSumExp,
          "takes time and memory quadratic in the axis");
  ops.add("Softmax", 1, alongOneAxis([](const Tensor &x, int64_t axis) {
            return softmax(x, axis);
          }));
  ops.add("LogSoftmax", 1, alongOneAxis(elementary::logSoftmax));
  ops.addExact("Hardmax", 1, alongOneAxis(hardmax));
}
