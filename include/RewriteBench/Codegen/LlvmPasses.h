//===- LlvmPasses.h ---------------------------------------------*- C++ -*-===//
//
// Running LLVM's own passes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CODEGEN_LLVMPASSES_H
#define REWRITEBENCH_CODEGEN_LLVMPASSES_H

#include "mlir/Support/LLVM.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::bench {

/// `pipeline` is spelled as for `opt -passes`, and must be valid.
void runLlvmPasses(llvm::Module &module, llvm::TargetMachine &machine,
                   StringRef pipeline);

} // namespace mlir::bench

#endif // REWRITEBENCH_CODEGEN_LLVMPASSES_H
