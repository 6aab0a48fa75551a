//===- Exponent.h -----------------------------------------------*- C++ -*-===//
//
// From times at growing sizes to the power of the size that they tend to.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MEASURE_EXPONENT_H
#define REWRITEBENCH_MEASURE_EXPONENT_H

#include "RewriteBench/Results/Growth.h"

namespace mlir::bench {

struct Exponent {
  double value;
  Interval interval;
};

/// `points` are in the order of their sizes. Null if they are too few, or their
/// times too small.
std::optional<Exponent> fitExponent(ArrayRef<GrowthPoint> points);

} // namespace mlir::bench

#endif // REWRITEBENCH_MEASURE_EXPONENT_H
