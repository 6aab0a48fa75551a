//===- Suite.h --------------------------------------------------*- C++ -*-===//
//
// Putting together the report of a lit suite, and what it adds to each format.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_SUITE_H
#define REWRITEBENCH_REPORT_SUITE_H

#include "RewriteBench/Report/Digest.h"

namespace mlir::bench {

/// Adds what `part`, a shard or a batch of a suite, has measured.
void joinReports(Report &sum, Report part);

/// Follows the last `joinReports` of a suite. It is an error if the whole suite
/// has no kernel, since every gate would pass.
void finishSuite(Report &report);

/// These three add nothing unless the report is a suite's. The digest's table
/// must have a row for each of the first kernels.
void addSuiteToDigest(const Report &report, size_t top, Digest &digest);
/// The lines of --counts that come before `kernel`, and after the last kernel.
std::string renderKernelOrigin(const KernelResult &kernel,
                               const KernelResult *previous);
std::string renderSuiteCounts(const Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_SUITE_H
