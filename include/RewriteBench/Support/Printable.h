//===- Printable.h ----------------------------------------------*- C++ -*-===//
//
// Showing names and messages that came from a user's file.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_PRINTABLE_H
#define REWRITEBENCH_SUPPORT_PRINTABLE_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// `text` with an escape such as "\x1b" for each byte that is part of a control
/// character, or is not UTF-8.
std::string printable(StringRef text);

/// Likewise, but line breaks and tabs stay.
std::string printableLines(StringRef text);

inline StringRef firstLineOf(StringRef text) { return text.split('\n').first; }

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_PRINTABLE_H
