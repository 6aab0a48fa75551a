//===- IrDiff.h -------------------------------------------------*- C++ -*-===//
//
// Showing a reader how two pieces of IR differ.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_IRDIFF_H
#define REWRITEBENCH_LIB_REPORT_IRDIFF_H

#include "RewriteBench/Report/Table.h"

namespace mlir::bench {

/// How many kernels of a report get a diff.
constexpr size_t maxIrDiffs = 5;

/// Old lines and the new ones that took their place, as half-open ranges.
/// Empty lines are not counted.
struct Replacement {
  size_t oldBegin, oldEnd, newBegin, newEnd;
};

/// One new op renumbers all later values, so a line that differs only in that
/// way counts as unchanged.
std::vector<Replacement> findReplacedLines(StringRef before, StringRef after);

/// Those lines as the hunks of a unified diff, cut to a screenful.
std::string diffIr(StringRef before, StringRef after);

Tone toneOfDiffLine(StringRef line);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_IRDIFF_H
