//===- ReadingsDiff.h -------------------------------------------*- C++ -*-===//
//
// The instructions and the memory of two reports, old against new.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_READINGSDIFF_H
#define REWRITEBENCH_LIB_REPORT_READINGSDIFF_H

#include "Gates.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/ReportDiff.h"

namespace mlir::bench {

/// `oldKernels` and `newKernels` are in step with the kernels of `diff`. Fails
/// if there is a gate on a metric that cannot be compared.
Error compareReadings(const NamedReport &before, const NamedReport &now,
                      ArrayRef<KernelResult> oldKernels,
                      ArrayRef<KernelResult> newKernels, GateKeeper &keeper,
                      Diff &diff);

/// The larger of the arms' ratios, for instructions and then for memory.
std::pair<double, double> worstGrowth(const KernelDiff &kernel);

/// Adds the totals, and a table of the `top` worst kernels. If nothing was
/// timed, that takes the place of the times.
void addReadingsToDigest(const Diff &diff, size_t top, Digest &digest);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_READINGSDIFF_H
