//===- WeightGradients.h ----------------------------------------*- C++ -*-===//
//
// The GEMMs that training a model would spend on its weights.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_GEMM_WEIGHTGRADIENTS_H
#define REWRITEBENCH_GEMM_WEIGHTGRADIENTS_H

#include "RewriteBench/Gemm/Rows.h"
#include "RewriteBench/Schedule/Schedule.h"

namespace mlir::bench {

/// A row for each convolution or matmul with a weight, in order. `m` counts the
/// layer's outputs over all of its groups, `n` the inputs of one output, and
/// `k` the places where the weight is applied: in the whole batch, or in one
/// sample.
Expected<std::vector<GemmRow>> deriveGemmRows(const Schedule &schedule);

} // namespace mlir::bench

#endif // REWRITEBENCH_GEMM_WEIGHTGRADIENTS_H
