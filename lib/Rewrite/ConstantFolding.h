//===- ConstantFolding.h ----------------------------------------*- C++ -*-===//
//
// Evaluating elementwise ops on constants, exactly as a device would.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REWRITE_CONSTANTFOLDING_H
#define REWRITEBENCH_LIB_REWRITE_CONSTANTFOLDING_H

#include "RewriteBench/Dialect/UOps.h"

namespace mlir::uop {

/// The value of `kind` on scalar `operands`, as an element of `resultType`.
/// Null where devices may round differently, as they do for `exp`.
TypedAttr foldAlu(AluKind kind, ArrayRef<TypedAttr> operands, Type resultType);

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_REWRITE_CONSTANTFOLDING_H
