//===- Points.h -------------------------------------------------*- C++ -*-===//
//
// Choosing the elements that the reference evaluates.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CHECK_POINTS_H
#define REWRITEBENCH_LIB_CHECK_POINTS_H

#include "RewriteBench/Support/Arm.h"
#include "RewriteBench/Support/HostTensor.h"

namespace mlir::bench {

struct Differences {
  int64_t count = 0;
  /// The first, and the largest in absolute and in relative terms.
  std::vector<int64_t> suspects;
};

/// Compares the bits of every element. Keeps up to `limit` of each kind.
Differences findDifferences(const PerArm<TensorRef> &outputs, size_t limit);

/// Every position if there are at most `budget`. Otherwise that many: corners,
/// points on a border, and points anywhere.
std::vector<int64_t> samplePositions(ArrayRef<int64_t> shape, int64_t budget,
                                     uint64_t seed);

/// Whether the tensor is one value throughout, or has no finite one. Agreeing
/// on such an output proves nothing.
bool isDegenerate(const TensorRef &tensor);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CHECK_POINTS_H
