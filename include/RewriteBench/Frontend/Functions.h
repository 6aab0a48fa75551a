//===- Functions.h ----------------------------------------------*- C++ -*-===//
//
// The mathematics that networks share, without weights of its own.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_FUNCTIONS_H
#define REWRITEBENCH_FRONTEND_FUNCTIONS_H

#include "RewriteBench/Frontend/Tensor.h"

namespace mlir::bench {

/// A tensor like `x` with the least, or the greatest, value of its type.
Tensor lowestLike(const Tensor &x);
Tensor highestLike(const Tensor &x);

Tensor relu(const Tensor &x);
Tensor clamp(const Tensor &x, double low, double high);
Tensor absolute(const Tensor &x);
Tensor gelu(const Tensor &x);
/// The approximation by tanh.
Tensor approximateGelu(const Tensor &x);

/// `reduced`, a reduction of `x` over `axes`, with those axes restored at
/// extent 1.
Tensor keepAxes(const Tensor &reduced, const Tensor &x, ArrayRef<int64_t> axes);
Tensor mean(const Tensor &x, ArrayRef<int64_t> axes);
/// `x` minus its maximum over `axes`, so that its exponential cannot overflow.
Tensor belowMaximum(const Tensor &x, ArrayRef<int64_t> axes);
Tensor softmax(const Tensor &x, ArrayRef<int64_t> axes);

/// `values` has a mean of 0 and a variance of 1 over some axes, which the two
/// statistics keep as unit axes.
struct Standardized {
  Tensor values, mean, inverseDeviation;
};
Standardized standardize(const Tensor &x, ArrayRef<int64_t> axes,
                         double epsilon);

/// NumPy's `matmul`. Neither operand is a scalar.
Tensor matmul(const Tensor &a, const Tensor &b);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_FUNCTIONS_H
