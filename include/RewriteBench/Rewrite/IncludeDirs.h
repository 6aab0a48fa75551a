//===- IncludeDirs.h --------------------------------------------*- C++ -*-===//
//
// The folders in which PDLL files look for what they include. They belong to a
// context, so that every pass which loads a rule file finds them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REWRITE_INCLUDEDIRS_H
#define REWRITEBENCH_REWRITE_INCLUDEDIRS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::uop {

/// Gives `folders` to each context that is made from `registry`.
void registerIncludeDirs(DialectRegistry &registry,
                         ArrayRef<std::string> folders);

ArrayRef<std::string> getIncludeDirs(MLIRContext &context);

} // namespace mlir::uop

#endif // REWRITEBENCH_REWRITE_INCLUDEDIRS_H
