//===- Table.h --------------------------------------------------*- C++ -*-===//
//
// The layer-wise GEMM table, a row at a time, so that a long run can be
// followed.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_GEMM_TABLE_H
#define REWRITEBENCH_GEMM_TABLE_H

#include "RewriteBench/Gemm/Measure.h"
#include "RewriteBench/Gemm/Rows.h"
#include "RewriteBench/Report/TextStyle.h"
#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

/// One shape, in the implementation that was asked for and in any beside it.
struct GemmCell {
  GemmShape shape;
  std::vector<GemmResult> results;
  /// Why there are no results, or why they are wrong.
  std::optional<std::string> problem;
};

/// Measures `job`. A GEMM that faults or is wrong gives a cell with a problem.
Expected<GemmCell> measureGemmCell(StringRef program, const GemmJob &job,
                                   Seconds timeout);

struct GemmLine {
  std::string origin;
  GemmCell perBatch, perSample;
};

constexpr StringLiteral gemmCsvHeader =
    "b,m,k,n,avg_time(ms),stdev,,b,m,k,n,avg_time(ms),stdev\n";

/// A result that is missing or wrong leaves its two cells empty.
std::string renderCsv(const GemmLine &line);

/// `beside` names the second implementation, and is empty if there is none.
std::string renderGemmHeading(StringRef beside);
std::string renderTerminal(const GemmLine &line, bool hasBeside,
                           TextStyle style);
std::string renderGemmSummary(ArrayRef<GemmLine> lines,
                              const DeviceInfo &device,
                              const TimerOptions &timer, TextStyle style);

} // namespace mlir::bench

#endif // REWRITEBENCH_GEMM_TABLE_H
