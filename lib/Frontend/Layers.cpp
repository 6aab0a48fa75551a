#include "RewriteBench/Frontend/Layers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::bench;

Layer Layer::operator/(const Twine &child) const {
  return {*builder, (path + "." + child).str()};
}

Location Layer::loc() const {
  return NameLoc::get(builder->getStringAttr(path));
}

Tensor Layer::param(StringRef name, ArrayRef<int64_t> shape,
                    Uniform range) const {
  Value value = uop::ParamOp::create(
      *builder, loc(), RankedTensorType::get(shape, builder->getF32Type()),
      (*this / name).path, APFloat(range.low), APFloat(range.high));
  return {*builder, value, loc()};
}

Network::Network(MLIRContext &context)
    : builder(&context), module(ModuleOp::create(builder.getUnknownLoc())) {
  builder.setInsertionPointToStart(module->getBody());
  auto main = func::FuncOp::create(builder, module->getLoc(), "main",
                                   builder.getFunctionType({}, {}));
  builder.setInsertionPointToStart(main.addEntryBlock());
}

Tensor Network::input(StringRef name, ArrayRef<int64_t> shape, Type element) {
  auto main = cast<func::FuncOp>(module->getBody()->front());
  StringAttr nameAttr = builder.getStringAttr(name);
  Location loc = NameLoc::get(nameAttr);
  auto attrs = builder.getDictionaryAttr(
      builder.getNamedAttr(uop::inputNameAttr, nameAttr));
  Type type =
      RankedTensorType::get(shape, element ? element : builder.getF32Type());
  if (failed(main.insertArgument(main.getNumArguments(), type, attrs, loc)))
    llvm_unreachable("a func.func takes any argument");
  return {builder, main.getArguments().back(), loc};
}

OwningOpRef<ModuleOp> Network::finish(ArrayRef<Tensor> outputs) {
  auto main = cast<func::FuncOp>(module->getBody()->front());
  auto values = llvm::map_to_vector(
      outputs, [](const Tensor &t) { return t.getValue(); });
  func::ReturnOp::create(builder, main.getLoc(), values);
  main.setType(builder.getFunctionType(main.getArgumentTypes(),
                                       ValueRange(values).getTypes()));
  return std::move(module);
}

static Tensor padImage(const Tensor &x, Window window) {
  Shape margin{0, 0, window.padding, window.padding};
  return x.pad(margin, margin);
}

/// Every position of `window` on an image that is already padded, as
/// (batch, channels, rows, columns, window rows, window columns).
///
/// Repeating an axis of extent h, and cutting the result into rows of h + 1,
/// makes each row start one element later than the row above it.
static Tensor windows(const Tensor &x, Window window) {
  int64_t n = x.dim(0), c = x.dim(1), h = x.dim(2), w = x.dim(3);
  int64_t k = window.size, s = window.stride;
  int64_t rows = (h - k) / s + 1, columns = (w - k) / s + 1;
  // The last stride may reach past the image, so each row has spare copies.
  int64_t pitchH = llvm::alignTo(rows * s, h) + 1;
  int64_t pitchW = llvm::alignTo(columns * s, w) + 1;
  int64_t copiesH = llvm::divideCeilSigned(k * pitchH, h);
  int64_t copiesW = llvm::divideCeilSigned(k * pitchW, w);
  auto keep = [](const Tensor &t, const Shape &shape) {
    return t.shrink(Shape(shape.size(), 0), shape);
  };
  Tensor t = x.reshape({n, c, 1, h, 1, w})
                 .expand({n, c, copiesH, h, copiesW, w})
                 .reshape({n, c, copiesH * h, copiesW * w});
  t = keep(t, {n, c, k * pitchH, k * pitchW})
          .reshape({n, c, k, pitchH, k, pitchW});
  t = keep(t, {n, c, k, rows * s, k, columns * s})
          .reshape({n, c, k, rows, s, k, columns, s});
  t = keep(t, {n, c, k, rows, 1, k, columns, 1})
          .reshape({n, c, k, rows, k, columns});
  return t.permute({0, 1, 3, 5, 2, 4});
}

/// He's initialisation, which keeps the scale of activations through a ReLU.
static Uniform weightRange(int64_t fanIn) {
  double limit = std::sqrt(6.0 / double(fanIn));
  return {-limit, limit};
}

static constexpr Uniform nearZero{-0.1, 0.1};

Tensor bench::conv2d(const Layer &layer, const Tensor &x, int64_t channels,
                     Window window) {
  int64_t in = x.dim(1), k = window.size;
  Tensor weight =
      layer.param("weight", {channels, in, k, k}, weightRange(in * k * k));
  Tensor patches = windows(padImage(x.at(layer.loc()), window), window)
                       .permute({0, 2, 3, 1, 4, 5});
  patches =
      patches.reshape({x.dim(0), 1, patches.dim(1), patches.dim(2), in, k, k});
  return (patches * weight.reshape({channels, 1, 1, in, k, k})).sum({4, 5, 6});
}

Tensor bench::batchNorm(const Layer &layer, const Tensor &x, double gain) {
  constexpr double epsilon = 1e-5;
  int64_t channels = x.dim(1);
  auto perChannel = [&](const Tensor &t) {
    return t.reshape({channels, 1, 1});
  };
  Tensor weight = layer.param("weight", channels, {0.8 * gain, 1.2 * gain});
  Tensor bias = layer.param("bias", channels, nearZero);
  Tensor mean = layer.param("running_mean", channels, nearZero);
  Tensor variance = layer.param("running_var", channels, {0.8, 1.2});
  Tensor scale = perChannel(weight / (variance + epsilon).apply<uop::SqrtOp>());
  Tensor scaled = (x.at(layer.loc()) - perChannel(mean)) * scale;
  return scaled + perChannel(bias);
}

Tensor bench::linear(const Layer &layer, const Tensor &x, int64_t features) {
  int64_t in = x.dim(1);
  Tensor weight = layer.param("weight", {features, in}, weightRange(in));
  Tensor bias = layer.param("bias", features, nearZero);
  return (x.at(layer.loc()).reshape({x.dim(0), 1, in}) * weight).sum(2) + bias;
}

Tensor bench::maxPool(const Layer &layer, const Tensor &x, Window window) {
  Tensor input = x.at(layer.loc());
  Tensor values = windows(padImage(input, window), window);
  if (window.padding > 0) {
    // Padding must never win, even against negative inputs.
    Tensor inside = windows(padImage(input.allTrue(), window), window);
    values = inside.apply<uop::WhereOp>(values, values.full(-HUGE_VAL));
  }
  return values.reduce(uop::ReduceKind::Max, {4, 5});
}

Tensor bench::globalAveragePool(const Layer &layer, const Tensor &x) {
  return x.at(layer.loc()).sum({2, 3}) / double(x.dim(2) * x.dim(3));
}

Tensor bench::relu(const Tensor &x) { return x.apply<uop::MaxOp>(x.full(0)); }
