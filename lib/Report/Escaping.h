//===- Escaping.h -----------------------------------------------*- C++ -*-===//
//
// Keeping control characters and invalid UTF-8 out of a report, and so out of
// every format that is drawn from one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_ESCAPING_H
#define REWRITEBENCH_LIB_REPORT_ESCAPING_H

#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

/// Applies `printable` to each name in `report`, and `printableLines` to its
/// other text, such as messages and pipelines. Doing so again changes nothing.
void escapeText(Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_ESCAPING_H
