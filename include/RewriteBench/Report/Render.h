//===- Render.h -------------------------------------------------*- C++ -*-===//
//
// A report as text. Each of these is a pure function of the report.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_RENDER_H
#define REWRITEBENCH_REPORT_RENDER_H

#include "RewriteBench/Report/Report.h"

namespace mlir::bench {

/// The `top` worst kernels, every problem, and the summary.
std::string renderTerminal(const Report &report, size_t top, bool color);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_RENDER_H
