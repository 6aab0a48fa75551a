//===- Stored.h -------------------------------------------------*- C++ -*-===//
//
// Reading reports back, and joining the shards of one run.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_STORED_H
#define REWRITEBENCH_REPORT_STORED_H

#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

/// Follows a model's name under --backward, which keeps its results apart from
/// the forward model's in reports and dashboards.
constexpr StringLiteral backwardSuffix = " (backward)";

/// Refuses a file that is truncated, foreign, inconsistent or too new. The
/// report's figures are derived again from its samples.
Expected<Report> parseReport(StringRef contents);
Expected<Report> readReport(StringRef path);

/// Fails if its parts contradict each other.
Error validateReport(const Report &report);

struct NamedReport {
  std::string path;
  Report report;
};

/// Refuses a shard that is missing, repeated, or from a different run.
Expected<Report> mergeShards(std::vector<NamedReport> shards);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_STORED_H
