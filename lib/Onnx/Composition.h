//===- Composition.h --------------------------------------------*- C++ -*-===//
//
// Building one ONNX op from others, as fused and quantised ops are.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_COMPOSITION_H
#define REWRITEBENCH_LIB_ONNX_COMPOSITION_H

#include "OpTable.h"

namespace mlir::bench {

/// The op `name` on `inputs`, with the attributes of `node`.
Expected<Tensor> importAs(StringRef name, OnnxNode &node,
                          ArrayRef<Tensor> inputs);

/// An activation function that an attribute names.
class Activation {
public:
  /// Takes the parameters that `name` has from the front of each list. Those
  /// that are missing have the default of the ONNX op of that name.
  static Expected<Activation> parse(StringRef name, ArrayRef<double> &alphas,
                                    ArrayRef<double> &betas);

  Tensor apply(OnnxNode &node, const Tensor &x) const;

private:
  StringRef name;
  std::optional<double> alpha, beta;
};

/// Fails unless `x`, which the message calls `what`, has that shape.
Error requireShape(const Tensor &x, ArrayRef<int64_t> shape, StringRef what);

/// The input `index` of `node`, if it has that.
std::optional<Tensor> optionalInput(OnnxNode &node, size_t index);

/// `x` plus the input `index` of `node`, if it has that.
Tensor plusOptionalInput(const Tensor &x, OnnxNode &node, size_t index);

/// An op that compares each element with many others is refused past this.
constexpr double maxComparisons = 0x1p36;

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_COMPOSITION_H
