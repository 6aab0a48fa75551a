//===- Natives.h ------------------------------------------------*- C++ -*-===//
//
// The native constraints and rewrites that uop.pdll declares.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REWRITE_NATIVES_H
#define REWRITEBENCH_LIB_REWRITE_NATIVES_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::uop {

void registerNatives(PDLPatternModule &module);

/// Reports each call in `module` that is not of one of those, with the right
/// arguments. MLIR's interpreter would crash on it.
LogicalResult verifyNativeCalls(ModuleOp module);

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_REWRITE_NATIVES_H
