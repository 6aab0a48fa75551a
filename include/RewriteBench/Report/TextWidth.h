//===- TextWidth.h ----------------------------------------------*- C++ -*-===//
//
// Fitting text into the columns of a terminal. These functions take any bytes,
// and see them as `printable` shows them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_TEXTWIDTH_H
#define REWRITEBENCH_REPORT_TEXTWIDTH_H

#include "mlir/Support/LLVM.h"

#include <string>
#include <vector>

namespace mlir::bench {

size_t displayWidth(StringRef text);

/// `text`, with "..." for as much of its middle as does not fit.
std::string elide(StringRef text, size_t width);

/// One line or more. They break at spaces, or failing that after commas, or
/// failing that anywhere.
std::vector<std::string> wrapText(StringRef text, size_t width);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_TEXTWIDTH_H
