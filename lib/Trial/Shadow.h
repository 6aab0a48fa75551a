//===- Shadow.h -------------------------------------------------*- C++ -*-===//
//
// Making undefined behaviour visible.
//
// Each lane of each value gets a shadow bit, which is set while it is poison.
// The code then has no poison or undefined behaviour of its own: it computes
// some value, and stops where LLVM's rules would let anything happen.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_SHADOW_H
#define REWRITEBENCH_LIB_TRIAL_SHADOW_H

#include "Machine.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::bench::trial {

/// The module must be as `simplify` leaves it. A load that is marked
/// `nosanitize` is trusted, and so are the arguments of such a call.
void addShadows(llvm::Module &module, const Memory &memory, Role role,
                bool willBeOptimised);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_SHADOW_H
