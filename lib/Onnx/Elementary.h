//===- Elementary.h ---------------------------------------------*- C++ -*-===//
//
// Functions of f32 and f64 that the dialect lacks, composed from those that it
// has. Each is right to a few units in the last place over its whole range, and
// treats zeros, infinities and NaN as C's function does.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_ELEMENTARY_H
#define REWRITEBENCH_LIB_ONNX_ELEMENTARY_H

#include "RewriteBench/Frontend/Tensor.h"

namespace mlir::bench::elementary {

/// The nearest whole number, or the even one of two.
Tensor rint(const Tensor &x);

Tensor expm1(const Tensor &x);
Tensor log1p(const Tensor &x);
/// Small whole exponents and halves take no call of `pow`.
Tensor pow(const Tensor &x, double exponent);

Tensor asin(const Tensor &x);
Tensor acos(const Tensor &x);
Tensor atan(const Tensor &x);
Tensor sinh(const Tensor &x);
Tensor cosh(const Tensor &x);
Tensor asinh(const Tensor &x);
Tensor acosh(const Tensor &x);
Tensor atanh(const Tensor &x);

/// These keep terms that are too small to change a sum of exponentials.
Tensor logSumExp(const Tensor &x, ArrayRef<int64_t> axes);
Tensor logSoftmax(const Tensor &x, int64_t axis);

} // namespace mlir::bench::elementary

#endif // REWRITEBENCH_LIB_ONNX_ELEMENTARY_H
