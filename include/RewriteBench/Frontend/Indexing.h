//===- Indexing.h -----------------------------------------------*- C++ -*-===//
//
// Picking, joining and arranging parts of tensors. Axes are not negative.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_FRONTEND_INDEXING_H
#define REWRITEBENCH_FRONTEND_INDEXING_H

#include "RewriteBench/Frontend/Tensor.h"

namespace mlir::bench {

/// `shape`, with `extents` in place of its `axis`.
Shape replaceAxis(Shape shape, int64_t axis, ArrayRef<int64_t> extents);

/// The axes from `first` up to `end`.
Shape axisRange(int64_t first, int64_t end);

/// The vector `x`, lying along `axis` of a tensor of `rank`.
Tensor alongAxis(const Tensor &x, int64_t axis, int64_t rank);

/// Each element's coordinate on `axis`, as i64 in the shape of `x`.
Tensor coordinates(const Tensor &x, int64_t axis);

Tensor moveAxis(const Tensor &x, int64_t from, int64_t to);

/// `count` elements of an axis, from `start`. The step may be negative.
Tensor slice(const Tensor &x, int64_t axis, int64_t start, int64_t count,
             int64_t step = 1);

/// Pads with zeros, or crops where an amount is negative.
Tensor padOrCrop(const Tensor &x, ArrayRef<int64_t> before,
                 ArrayRef<int64_t> after);

Tensor concat(ArrayRef<Tensor> parts, int64_t axis);

/// `indices` as i64, with `extent` added to those that are negative.
Tensor wrapNegative(const Tensor &indices, int64_t extent);

/// NumPy's `take`: the axes of `indices` replace `axis`. A negative index
/// counts from the end, and one out of range yields zeros.
Tensor take(const Tensor &x, int64_t axis, const Tensor &indices);

/// As above, with indices that are known now.
Tensor take(const Tensor &x, int64_t axis, ArrayRef<int64_t> indices,
            ArrayRef<int64_t> shape);

/// NumPy's `take_along_axis`, with indices as for `take`.
Tensor takeAlongAxis(const Tensor &x, int64_t axis, const Tensor &indices);

} // namespace mlir::bench

#endif // REWRITEBENCH_FRONTEND_INDEXING_H
