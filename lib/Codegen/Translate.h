//===- Translate.h ----------------------------------------------*- C++ -*-===//
//
// From upstream dialects to machine code. Both functions consume the module.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_TRANSLATE_H
#define REWRITEBENCH_LIB_CODEGEN_TRANSLATE_H

#include "RewriteBench/Runtime/Binary.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// Raise this with any change to translation, since cached binaries are keyed
/// by the emitted IR, which comes before it.
constexpr int translationVersion = 4;

/// Adds what translation needs to `registry`.
void registerTranslations(DialectRegistry &registry);

/// An object file in which each function is a `HostEntry`, or else the
/// optimised LLVM IR from which that would be made.
Expected<std::string> translateToObject(ModuleOp module, const Target &target,
                                        bool stopAtLlvm);

/// The file with CUDA's math functions, in the toolkit at `cudaRoot`.
Expected<std::string> findLibdevice(StringRef cudaRoot);

/// Without libdevice, PTX for the simulator leaves the math functions to that.
Expected<std::string> translateToPtx(ModuleOp module, const Target &target,
                                     StringRef cudaRoot);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_TRANSLATE_H
