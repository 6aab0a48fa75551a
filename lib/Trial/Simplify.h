//===- Simplify.h -----------------------------------------------*- C++ -*-===//
//
// Narrowing LLVM IR to the few forms that the shadows and the noise know.
// Nothing here folds, since a fold may hide undefined behaviour.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_SIMPLIFY_H
#define REWRITEBENCH_LIB_TRIAL_SIMPLIFY_H

#include "RewriteBench/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::bench::trial {

/// Afterwards memory is touched only by plain loads and stores of scalars and
/// vectors, and by the machine's routines. Reductions are spelled out on
/// request. Fails for what no machine of ours can run.
Error simplify(llvm::Module &module, bool expandsReductions);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_SIMPLIFY_H
