//===- SharedOutputs.h ------------------------------------------*- C++ -*-===//
//
// A report keeps one copy of the helpers and constants that the outputs and
// steps of several kernels have in common.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_SHAREDOUTPUTS_H
#define REWRITEBENCH_LIB_BENCH_SHAREDOUTPUTS_H

#include "RewriteBench/Bench/Workload.h"
#include "RewriteBench/Support/SharedText.h"

namespace mlir::bench {

/// Moves to `report` what the outputs and steps of `kernel` have in common with
/// those that `sharer` was given before. Consecutive steps of a pass that
/// change only such text become one, since an earlier kernel has each of them.
void shareOutputs(TextSharer &sharer, KernelResult &kernel, Report &report);

/// The output of `arm`, as a compiler for `workload` gave it.
std::string outputOf(const KernelResult &kernel, Arm arm, const Report &report,
                     const Workload &workload);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_SHAREDOUTPUTS_H
