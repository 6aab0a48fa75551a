//===- SharedConstants.h ----------------------------------------*- C++ -*-===//
//
// Keeping one copy of a large constant that several kernels use. Their text has
// "@" and a hash in place of its hexadecimal string. A context that is given
// the constants reads and prints such text, so only files need the whole of it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_DIALECT_SHAREDCONSTANTS_H
#define REWRITEBENCH_DIALECT_SHAREDCONSTANTS_H

#include "mlir/IR/DialectRegistry.h"

#include <map>

namespace mlir::bench {

/// The hexadecimal string for each hash, without its quotes.
using SharedConstants = std::map<std::string, std::string>;

/// `ir` with a hash for each large constant, which `constants` then has.
std::string extractConstants(StringRef ir, SharedConstants &constants);
/// `ir` with a hash for each of `constants`.
std::string abbreviateConstants(StringRef ir, const SharedConstants &constants);
/// The reverse of both.
std::string expandConstants(StringRef ir, const SharedConstants &constants);

/// Gives `constants` to each context that is made from `registry`.
void registerConstants(DialectRegistry &registry, SharedConstants constants);
const SharedConstants &getConstants(MLIRContext &context);

} // namespace mlir::bench

#endif // REWRITEBENCH_DIALECT_SHAREDCONSTANTS_H
