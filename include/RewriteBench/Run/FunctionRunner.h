//===- FunctionRunner.h -----------------------------------------*- C++ -*-===//
//
// Running a function in upstream dialects on the CPU, in this process.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUN_FUNCTIONRUNNER_H
#define REWRITEBENCH_RUN_FUNCTIONRUNNER_H

#include "RewriteBench/Support/Error.h"
#include "RewriteBench/Trial/TrialOptions.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// Lowers a copy of `module` by upstream's passes, and calls its
/// function `name` on inputs that depend only on `seed` and the signature. The
/// context needs every upstream dialect, and their passes must be registered.
Expected<std::vector<FunctionOutput>>
runFunction(ModuleOp module, StringRef name, uint64_t seed,
            function_ref<void()> onLaunch);

} // namespace mlir::bench

#endif // REWRITEBENCH_RUN_FUNCTIONRUNNER_H
