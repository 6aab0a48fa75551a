//===- Quantization.h -------------------------------------------*- C++ -*-===//
//
// Integers that stand for floats, as (value - zero point) * scale.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_QUANTIZATION_H
#define REWRITEBENCH_LIB_ONNX_QUANTIZATION_H

#include "OnnxNode.h"

namespace mlir::bench {

/// The scale and the zero point broadcast against the values.
struct Quantized {
  /// From those inputs of `node`. The scale is 1 and the zero point 0 if they
  /// are absent.
  static Quantized read(OnnxNode &node, size_t values, size_t scale,
                        size_t zeroPoint);
  /// `x` as ui8, with the one scale and zero point that its range needs.
  static Quantized dynamically(const Tensor &x);

  /// The values less the zero point, as i32.
  Tensor centred() const;
  /// The floats that they stand for, as f32.
  Tensor dequantized() const;

  Tensor values, scale, zeroPoint;
};

/// Stands for an input that an op does not have.
constexpr size_t noInput = SIZE_MAX;

/// The input `index` of `node`, as a scalar if it has one element. If it is
/// absent, `byDefault` as a scalar of `dtype`.
Tensor readParameter(OnnxNode &node, size_t index, DType dtype,
                     double byDefault);

/// `x` in `shape`, and then as `dtype`. In that order the cast fuses with its
/// user.
Tensor spreadAs(const Tensor &x, ArrayRef<int64_t> shape, DType dtype);

/// Rounds `steps`, with ties to even, adds `zeroPoint`, and saturates to the
/// type of that.
Tensor roundToQuantized(const Tensor &steps, const Tensor &zeroPoint);

/// The matrix product, summed exactly in i32 and then scaled to f32. The scales
/// broadcast against the product.
Expected<Tensor> multiplyQuantized(OnnxNode &node, const Quantized &a,
                                   const Quantized &b);

/// Repeats each element of `axis` over a block, up to `extent` in all.
Tensor repeatOverBlocks(const Tensor &x, int64_t axis, int64_t block,
                        int64_t extent);

/// The integers of `bits` each that the bytes along the last axis hold, low
/// bits first, as i32.
Tensor unpackBytes(const Tensor &bytes, int64_t bits, bool isSigned);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_QUANTIZATION_H
