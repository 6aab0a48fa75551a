//===- TextLimits.h ---------------------------------------------*- C++ -*-===//
//
// Refusing IR that is past the limits, before MLIR's parser sees it. That
// parser recurses, and has no limits of its own.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DIALECT_TEXTLIMITS_H
#define REWRITEBENCH_LIB_DIALECT_TEXTLIMITS_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// An error has the line, after `name`.
Error checkTextLimits(StringRef text, StringRef name);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DIALECT_TEXTLIMITS_H
