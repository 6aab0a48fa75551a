#include "RewriteBench/Frontend/RandomGraph.h"

#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Support/Error.h"

#include "RewriteBench/Dialect/Text.h"
#include <random>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::uop;

namespace {
class Generator {
public:
  Generator(MLIRContext &context, Network &net, uint64_t seed)
      : types(&context), net(net), seed(seed), engine(seed) {}
  void run(SmallVectorImpl<Tensor> &outputs);

private:
  /// No step grows a tensor that already has this many elements.
  static constexpr int64_t roomy = 150;

  int64_t between(int64_t low, int64_t high) {
    return low + int64_t(engine() % (high - low + 1));
  }
  bool oneIn(int64_t odds) { return between(1, odds) == 1; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, int64_t(choices.size()) - 1)];
  }

  Tensor input(ArrayRef<int64_t> shape, Type element);
  Shape someAxes(const Tensor &x);
  Shape factorize(int64_t elements);
  Tensor move(const Tensor &x);
  Tensor partner(const Tensor &x);
  Tensor combine(const Tensor &x, const Tensor &y);
  Tensor withConstants(Tensor x);
  Tensor lookUp(const Tensor &x);
  Tensor compute(const Tensor &x);
  Tensor contract(const Tensor &x);
  Tensor step(const Tensor &x);

  Builder types;
  Network &net;
  uint64_t seed;
  std::mt19937_64 engine;
  std::vector<Tensor> history;
  int inputs = 0;
};
} // namespace

Tensor Generator::input(ArrayRef<int64_t> shape, Type element) {
  return net.input(formatStr("x{0}_{1}", seed, inputs++), shape, element)
      .at((net / ("seed " + Twine(seed))).loc());
}

Shape Generator::someAxes(const Tensor &x) {
  Shape axes = llvm::to_vector<8>(llvm::seq(int64_t(x.shape().size())));
  llvm::shuffle(axes.begin(), axes.end(), engine);
  axes.resize(between(std::min<int64_t>(1, int64_t(axes.size())),
                      int64_t(axes.size() + 1) / 2));
  return axes;
}

Shape Generator::factorize(int64_t elements) {
  Shape shape(between(1, 4), 1);
  for (int64_t factor = 2; elements > 1; ++factor)
    for (; elements % factor == 0; elements /= factor)
      shape[between(0, int64_t(shape.size()) - 1)] *= factor;
  return shape;
}

Tensor Generator::move(const Tensor &x) {
  Shape shape = x.shape(), before(shape.size()), after(shape.size());
  switch (between(0, x.elements() < roomy ? 7 : 4)) {
  case 0:
  case 1:
    return x.reshape(factorize(x.elements()));
  case 2:
    std::iota(shape.begin(), shape.end(), 0);
    llvm::shuffle(shape.begin(), shape.end(), engine);
    return x.permute(shape);
  case 3:
    return x.flip(someAxes(x));
  case 4:
    for (int64_t axis : someAxes(x)) {
      before[axis] = between(0, shape[axis] / 3);
      shape[axis] -=
          before[axis] + between(0, (shape[axis] - before[axis]) / 3);
    }
    return x.shrink(before, shape);
  case 5: {
    int64_t axis = between(0, int64_t(shape.size()));
    shape.insert(shape.begin() + axis, 1);
    Tensor unit = x.reshape(shape);
    shape[axis] = between(2, 4);
    return unit.expand(shape);
  }
  default:
    for (int64_t axis : someAxes(x)) {
      before[axis] = between(0, 2);
      after[axis] = between(0, 2);
    }
    return x.pad(before, after);
  }
}

/// A tensor to combine with `x`: a constant, an earlier one, or a new input.
Tensor Generator::partner(const Tensor &x) {
  Type element = x.elementType();
  if (oneIn(3)) {
    if (isa<FloatType>(element) && oneIn(4))
      return x.full(pick<double>({-0.0, 0.5, HUGE_VAL, -HUGE_VAL, NAN}));
    return x.full(pick<double>({0, 1, 1, -1, 2, 3}));
  }
  for (const Tensor &earlier : history)
    if (earlier.elements() == x.elements() &&
        earlier.elementType() == element && oneIn(2))
      return earlier.reshape(x.shape());
  Shape shape = x.shape();
  if (oneIn(2))
    for (int64_t axis : someAxes(x))
      shape[axis] = 1;
  return input(shape, element).expand(x.shape());
}

Tensor Generator::combine(const Tensor &x, const Tensor &y) {
  using Binary = Tensor (Tensor::*)(const Tensor &) const;
  if (x.elementType().isInteger(1) ||
      (!isa<FloatType>(x.elementType()) && oneIn(4)))
    return (x.*pick<Binary>({&Tensor::apply<AndOp>, &Tensor::apply<OrOp>,
                             &Tensor::apply<XorOp>}))(y);
  if (!isa<FloatType>(x.elementType()) && oneIn(5))
    return x.apply<ModOp>(y);
  if (isa<FloatType>(x.elementType()) && oneIn(15))
    return oneIn(2) ? x.apply<PowOp>(y) : x.apply<RemOp>(y);
  if (oneIn(6)) {
    auto compare = pick<Binary>({&Tensor::apply<LtOp>, &Tensor::apply<LeOp>,
                                 &Tensor::apply<EqOp>, &Tensor::apply<NeOp>});
    Tensor condition = (x.*compare)(y);
    return oneIn(4) ? condition : condition.apply<WhereOp>(x, partner(x));
  }
  return (x.*pick<Binary>({&Tensor::apply<AddOp>, &Tensor::apply<AddOp>,
                           &Tensor::apply<SubOp>, &Tensor::apply<MulOp>,
                           &Tensor::apply<DivOp>, &Tensor::apply<MaxOp>,
                           &Tensor::apply<MinOp>}))(y);
}

/// A few integer ops with small constants, where false identities hide.
Tensor Generator::withConstants(Tensor x) {
  using Binary = Tensor (Tensor::*)(const Tensor &) const;
  for (int64_t steps = between(2, 3); steps > 0; --steps) {
    auto op = pick<Binary>({&Tensor::apply<AddOp>, &Tensor::apply<MulOp>,
                            &Tensor::apply<DivOp>, &Tensor::apply<ModOp>});
    x = (x.*op)(x.full(pick<double>({-10, -2, -1, 2, 2, 3, 4, 5, 5, 11, 12})));
  }
  return x;
}

/// Gathers from `x`, at positions of which some lie outside it.
Tensor Generator::lookUp(const Tensor &x) {
  Tensor positions = move(x.iota(x.shape()));
  return x.gather(oneIn(2)
                      ? positions + input(positions.shape(), types.getI64Type())
                      : withConstants(positions));
}

Tensor Generator::compute(const Tensor &x) {
  if (x.elementType().isInteger() && !x.elementType().isInteger(1) && oneIn(3))
    return withConstants(x);
  if (oneIn(7))
    return x.cast(
        oneIn(4) ? types.getF32Type()
                 : typeOf(types.getContext(),
                          DType(between(0, enumNames(DType()).size() - 1))));
  if (oneIn(12))
    return lookUp(x);
  if (!x.elementType().isInteger(1) && oneIn(8))
    return x.apply<NegOp>();
  if (isa<FloatType>(x.elementType()) && oneIn(5)) {
    using Unary = Tensor (Tensor::*)() const;
    if (oneIn(3))
      return (x.*pick<Unary>({&Tensor::apply<ErfOp>, &Tensor::apply<TanhOp>,
                              &Tensor::apply<SinOp>, &Tensor::apply<CosOp>,
                              &Tensor::apply<FloorOp>}))();
    return (x.*pick<Unary>({&Tensor::apply<ExpOp>, &Tensor::apply<ExpOp>,
                            &Tensor::apply<LogOp>, &Tensor::apply<SqrtOp>}))();
  }
  Tensor y = partner(x);
  return oneIn(4) ? combine(y, x) : combine(x, y);
}

/// A matrix product over the last axis, batched over the first at times.
Tensor Generator::contract(const Tensor &x) {
  Shape lhs = x.shape(), rhs(lhs.size() + 1, 1);
  rhs.back() = lhs.back();
  rhs.end()[-2] = between(2, 5);
  if (lhs.size() > 2 && oneIn(2))
    rhs.front() = lhs.front();
  lhs.insert(lhs.end() - 1, 1);
  Tensor weights = input(rhs, x.elementType());
  return (x.reshape(lhs) * weights).sum(int64_t(lhs.size()) - 1);
}

Tensor Generator::step(const Tensor &x) {
  int64_t choice = between(0, 11);
  if (choice < 6)
    return move(x);
  if (choice < 10 || x.elementType().isInteger(1) || x.shape().empty())
    return compute(x);
  if (x.elements() < roomy && oneIn(3))
    return contract(x);
  ReduceKind kind = pick({ReduceKind::Sum, ReduceKind::Sum, ReduceKind::Max,
                          ReduceKind::Min, ReduceKind::Prod});
  return x.reduce(kind, someAxes(x));
}

void Generator::run(SmallVectorImpl<Tensor> &outputs) {
  Shape shape =
      factorize(pick<int64_t>({6, 7, 12, 17, 24, 30, 35, 36, 48, 60, 64}));
  Type element = oneIn(5) ? Type(types.getI32Type()) : types.getF32Type();
  history.push_back(input(shape, element));
  for (int64_t steps = between(2, 14); steps > 0; --steps)
    history.push_back(step(history.back()));
  outputs.push_back(history.back());
  if (oneIn(5))
    outputs.push_back(history[between(0, int64_t(history.size()) - 1)]);
}

OwningOpRef<ModuleOp> bench::buildRandomGraph(MLIRContext &context,
                                              uint64_t seed, uint64_t count) {
  Network net(context);
  SmallVector<Tensor> outputs;
  for (uint64_t offset = 0; offset < count; ++offset)
    Generator(context, net, seed + offset).run(outputs);
  return net.finish(outputs);
}
