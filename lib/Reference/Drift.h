//===- Drift.h --------------------------------------------------*- C++ -*-===//
//
// How far a sum in f32 strays when its roundings all go one way.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REFERENCE_DRIFT_H
#define REWRITEBENCH_LIB_REFERENCE_DRIFT_H

#include "RewriteBench/Reference/Exact.h"

namespace mlir::bench {

/// Adding a term to a running sum loses what the term has below the sum's last
/// place. Those losses cancel for random terms, but not for equal ones, and not
/// where tensor cores cut terms of one sign. This measures their mean on
/// `terms`, for each size that the running sum can have, and adds them up.
double estimateDrift(ArrayRef<float> terms, Summation summation);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REFERENCE_DRIFT_H
