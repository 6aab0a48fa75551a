//===- Layers.h -------------------------------------------------*- C++ -*-===//
//
// Networks and their layers, composed from the dialect's primitives. Images
// are (batch, channels, height, width), and weights have PyTorch's names.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_LAYERS_H
#define REWRITEBENCH_FRONTEND_LAYERS_H

#include "RewriteBench/Frontend/Functions.h"
#include "RewriteBench/Frontend/Tensor.h"
#include "RewriteBench/Support/HostTensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

/// A named place in a network, such as `layer1.0.conv1`.
class Layer {
public:
  Layer(OpBuilder &builder, std::string path)
      : builder(&builder), path(std::move(path)) {}

  Layer operator/(const Twine &child) const;
  Location loc() const;
  /// An f32 weight of this layer, seeded from `range` unless a file has it.
  Tensor param(StringRef name, ArrayRef<int64_t> shape, Uniform range) const;

private:
  OpBuilder *builder;
  std::string path;
};

/// Builds a module that holds one model.
class Network {
public:
  explicit Network(MLIRContext &context);

  Layer operator/(const Twine &name) { return {builder, name.str()}; }
  /// Adds an input, of f32 by default.
  Tensor input(StringRef name, ArrayRef<int64_t> shape, Type element = {});
  /// Says what `input` is seeded from.
  void setRange(const Tensor &input, Uniform range);
  OpBuilder &getBuilder() { return builder; }
  OwningOpRef<ModuleOp> finish(ArrayRef<Tensor> outputs);

private:
  OpBuilder builder;
  OwningOpRef<ModuleOp> module;
};

/// A square window that slides over height and width.
struct Window {
  int64_t size, stride = 1;
  /// By default, what keeps the extent at stride 1.
  int64_t padding = size / 2;
};

Tensor conv2d(const Layer &layer, const Tensor &x, int64_t channels,
              Window window);
/// Each channel has a filter of its own.
Tensor depthwiseConv2d(const Layer &layer, const Tensor &x, Window window);
/// Inference-time batch normalisation. Seeded scales are near `gain`.
Tensor batchNorm(const Layer &layer, const Tensor &x, double gain = 1);
/// These two work on the last axis.
Tensor linear(const Layer &layer, const Tensor &x, int64_t features);
Tensor layerNorm(const Layer &layer, const Tensor &x, double epsilon);
/// The rows of a table of `entries` by `features`.
Tensor embedding(const Layer &layer, const Tensor &indices, int64_t entries,
                 int64_t features);
Tensor maxPool(const Layer &layer, const Tensor &x, Window window);
/// The mean over height and width, which it drops.
Tensor globalAveragePool(const Layer &layer, const Tensor &x);

/// He's initialisation, which keeps the scale of activations through a ReLU.
Uniform weightRange(int64_t fanIn);
constexpr Uniform nearZero{-0.1, 0.1}, nearOne{0.8, 1.2};

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_LAYERS_H
