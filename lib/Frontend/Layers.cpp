#include "RewriteBench/Frontend/Layers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include "RewriteBench/Frontend/Indexing.h"
#include "RewriteBench/Frontend/Windows.h"
#include <cmath>

using namespace mlir;
using namespace mlir::bench;

Layer Layer::operator/(const Twine &child) const {
  return {*builder, path.empty() ? child.str() : (path + "." + child).str()};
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

void Network::setRange(const Tensor &input, Uniform range) {
  cast<func::FuncOp>(module->getBody()->front())
      .setArgAttr(cast<BlockArgument>(input.getValue()).getArgNumber(),
                  uop::inputRangeAttr,
                  builder.getDenseF64ArrayAttr({range.low, range.high}));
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

static std::array<Slide, 2> slidesOf(Window window) {
  Slide slide{window.size, window.stride, 1, window.padding, window.padding};
  return {slide, slide};
}

Uniform bench::weightRange(int64_t fanIn) {
  double limit = std::sqrt(6.0 / double(fanIn));
  return {-limit, limit};
}

static Tensor groupedConv2d(const Layer &layer, const Tensor &x,
                            int64_t channels, Window window, int64_t groups) {
  int64_t in = x.dim(1) / groups, k = window.size;
  Tensor weight =
      layer.param("weight", {channels, in, k, k}, weightRange(in * k * k));
  return convolve(x.at(layer.loc()), weight, slidesOf(window), groups);
}

Tensor bench::conv2d(const Layer &layer, const Tensor &x, int64_t channels,
                     Window window) {
  return groupedConv2d(layer, x, channels, window, 1);
}

Tensor bench::depthwiseConv2d(const Layer &layer, const Tensor &x,
                              Window window) {
  return groupedConv2d(layer, x, x.dim(1), window, x.dim(1));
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
  Tensor variance = layer.param("running_var", channels, nearOne);
  Tensor scale = perChannel(weight / (variance + epsilon).apply<uop::SqrtOp>());
  Tensor scaled = (x.at(layer.loc()) - perChannel(mean)) * scale;
  return scaled + perChannel(bias);
}

Tensor bench::linear(const Layer &layer, const Tensor &x, int64_t features) {
  int64_t in = x.shape().back();
  Tensor weight = layer.param("weight", {features, in}, weightRange(in));
  Tensor bias = layer.param("bias", features, nearZero);
  Tensor rows =
      x.at(layer.loc()).reshape(replaceAxis(x.shape(), x.rank() - 1, {1, in}));
  return (rows * weight).sum(x.rank()) + bias;
}

Tensor bench::layerNorm(const Layer &layer, const Tensor &x, double epsilon) {
  Tensor weight = layer.param("weight", x.shape().back(), nearOne);
  Tensor bias = layer.param("bias", x.shape().back(), nearZero);
  return standardize(x.at(layer.loc()), x.rank() - 1, epsilon).values * weight +
         bias;
}

Tensor bench::embedding(const Layer &layer, const Tensor &indices,
                        int64_t entries, int64_t features) {
  return take(layer.param("weight", {entries, features}, nearZero), 0,
              indices.at(layer.loc()));
}

Tensor bench::maxPool(const Layer &layer, const Tensor &x, Window window) {
  return maxOverWindows(x.at(layer.loc()), slidesOf(window));
}

Tensor bench::globalAveragePool(const Layer &layer, const Tensor &x) {
  return x.at(layer.loc()).sum({2, 3}) / double(x.dim(2) * x.dim(3));
}
