//===- SharedConstants.h ----------------------------------------*- C++ -*-===//
//
// Giving a context the text that kernels share. It then parses IR that refers
// to that text, and prints a hash for each large constant that it was given.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_SHAREDCONSTANTS_H
#define REWRITEBENCH_DIALECT_SHAREDCONSTANTS_H

#include "RewriteBench/Support/SharedText.h"
#include "mlir/IR/DialectRegistry.h"

namespace mlir::bench {

/// Gives `constants` to each context that is made from `registry`.
void registerConstants(DialectRegistry &registry, SharedConstants constants);
const SharedConstants &getConstants(MLIRContext &context);

} // namespace mlir::bench

#endif // REWRITEBENCH_DIALECT_SHAREDCONSTANTS_H
