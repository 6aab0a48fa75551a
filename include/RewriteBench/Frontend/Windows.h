//===- Windows.h ------------------------------------------------*- C++ -*-===//
//
// Sliding windows, over tensors of (batch, channels, spatial axes...).
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_WINDOWS_H
#define REWRITEBENCH_FRONTEND_WINDOWS_H

#include "RewriteBench/Frontend/Tensor.h"

namespace mlir::bench {

/// How a window moves along one spatial axis.
struct Slide {
  int64_t size = 1, stride = 1, dilation = 1;
  /// The padding, which crops if it is negative.
  int64_t before = 0, after = 0;

  /// How many elements lie from its first to its last.
  int64_t span() const { return dilation * (size - 1) + 1; }
};

Tensor padSpatially(const Tensor &x, ArrayRef<Slide> slides);

/// Every position of the window, with zeros for padding, as
/// (batch, channels, positions..., window...). It must fit at least once.
Tensor slidingWindows(const Tensor &x, ArrayRef<Slide> slides);

/// `weight` is (output channels, channels in a group, window...).
Tensor convolve(const Tensor &x, const Tensor &weight, ArrayRef<Slide> slides,
                int64_t groups = 1);

/// The gradient of that convolution, with `weight` as
/// (channels, output channels in a group, window...). Padding crops the result.
Tensor convolveTransposed(const Tensor &x, const Tensor &weight,
                          ArrayRef<Slide> slides, int64_t groups = 1);

/// Padding never wins, even against negative inputs.
Tensor maxOverWindows(const Tensor &x, ArrayRef<Slide> slides);
Tensor sumOverWindows(const Tensor &x, ArrayRef<Slide> slides);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_WINDOWS_H
