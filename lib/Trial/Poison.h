//===- Poison.h -------------------------------------------------*- C++ -*-===//
//
// When an LLVM instruction makes poison of operands that are not.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_POISON_H
#define REWRITEBENCH_LIB_TRIAL_POISON_H

#include "Checks.h"

namespace mlir::bench::trial {

/// An i1 for each lane of `instruction`, or null if it never does. The builder
/// stands after it.
llvm::Value *emitMakesPoison(FoldingBuilder &builder,
                             llvm::Instruction &instruction);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_POISON_H
