//===- Quoting.h ------------------------------------------------*- C++ -*-===//
//
// Writing a user's text into a command for a shell.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_QUOTING_H
#define REWRITEBENCH_SUPPORT_QUOTING_H

#include "mlir/Support/LLVM.h"

#include <string>

namespace mlir::bench {

/// Printable text that a shell reads as the one word `word`. It has quotes only
/// if it needs them.
std::string quoteForShell(StringRef word);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_QUOTING_H
