//===- Conclusion.h ---------------------------------------------*- C++ -*-===//
//
// What happened in a run and what to do next, in two or three lines. Each has
// at most 100 columns, except that a command is never cut.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_CONCLUSION_H
#define REWRITEBENCH_REPORT_CONCLUSION_H

#include "RewriteBench/Report/ReportDiff.h"

namespace mlir::bench {

/// For a report that is analysed. With --counts it holds no time, so it is the
/// same on every run.
std::string conclude(const Report &report);
std::string conclude(const Diff &diff, const NamedReport &before,
                     const NamedReport &now);

/// For a report that lacks its command line: one that measures its kernels
/// again, from the file at `path`.
Invocation inferInvocation(const Report &report, StringRef path);

struct ConclusionParts {
  SmallVector<StringRef> findings;
  /// The last line, as in "Next, to check it" and "rewrite-bench tiny". It may
  /// have no command.
  StringRef advice, command;
};
ConclusionParts splitConclusion(StringRef conclusion);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_CONCLUSION_H
