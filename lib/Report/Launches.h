//===- Launches.h -----------------------------------------------*- C++ -*-===//
//
// The 95% interval of the launches that pay for a candidate.
//
// Lowering, code generation and run time are sampled apart, so their errors are
// independent, and add in quadrature.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_LAUNCHES_H
#define REWRITEBENCH_LIB_REPORT_LAUNCHES_H

#include "RewriteBench/Report/Analysis.h"

namespace mlir::bench {

/// A figure, with its 95% interval.
struct Bounded {
  double value;
  Interval interval;
};

/// `cost` is what the candidate adds to the lowering and code generation of
/// `kernels`. With `weighs`, each lowering counts as often as its kernel. Null
/// if samples are missing.
std::optional<Bounded> boundExtraCost(ArrayRef<KernelResult> kernels,
                                      double cost, bool weighs);

/// What a launch saves of the baseline's `runNs`, whose error is that of
/// `baseline`. All of the interval of `ratio` is below 1.
Bounded boundGain(double runNs, const Estimate &baseline,
                  const Estimate &ratio);

/// `cost` over `gain`, rounded up, and at least 0.
int64_t countLaunches(double cost, double gain);
Interval boundLaunches(const Bounded &cost, const Bounded &gain);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_LAUNCHES_H
