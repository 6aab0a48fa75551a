//===- Aggregates.h ---------------------------------------------*- C++ -*-===//
//
// The parts of LLVM's structs, arrays and vectors.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_AGGREGATES_H
#define REWRITEBENCH_LIB_TRIAL_AGGREGATES_H

#include "llvm/IR/DerivedTypes.h"

namespace mlir::bench::trial {

/// The members of a struct, or the elements of an array or a fixed vector. Any
/// other type has none.
inline unsigned countParts(llvm::Type *type) {
  if (auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return vector->getNumElements();
  if (auto *array = llvm::dyn_cast<llvm::ArrayType>(type))
    return array->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : 0;
}

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_AGGREGATES_H
