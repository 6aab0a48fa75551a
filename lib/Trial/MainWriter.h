//===- MainWriter.h ---------------------------------------------*- C++ -*-===//
//
// Writing a failing trial into the module, as a `@main`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_MAINWRITER_H
#define REWRITEBENCH_LIB_TRIAL_MAINWRITER_H

#include "Differences.h"
#include "Inputs.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench::trial {

/// A copy of the module around `function`, with a `@main` that calls it on the
/// trial's arguments and prints the value that `finding` is about.
Expected<OwningOpRef<ModuleOp>> addMain(FunctionOpInterface function,
                                        const Signature &signature,
                                        const Trial &trial,
                                        const Finding &finding);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_MAINWRITER_H
