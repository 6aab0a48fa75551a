//===- Compile.h ------------------------------------------------*- C++ -*-===//
//
// From a kernel in index form to a binary, by way of upstream dialects.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CODEGEN_COMPILE_H
#define REWRITEBENCH_CODEGEN_COMPILE_H

#include "RewriteBench/Codegen/Plan.h"
#include "mlir/IR/OwningOpRef.h"
#include <map>

namespace mlir::bench {

/// A context that has what emitting and translating need.
std::unique_ptr<MLIRContext> createCodegenContext();

void registerEmittedDialects(DialectRegistry &registry);

/// The version of the CPU's code generator, which its tuning results are kept
/// under. CUDA's has a number of its own.
constexpr int64_t codegenVersion = 2;

struct EmittedKernel {
  /// In scf, arith, math, memref and vector, and for a GPU also in gpu, llvm
  /// and nvvm.
  OwningOpRef<ModuleOp> module;
  /// Has no image yet.
  Binary binary;
};

/// Fails if the plan is not legal for this kernel.
Expected<EmittedKernel> emitKernel(const IndexKernel &kernel, const Plan &plan,
                                   const Target &target);

struct CompileOptions {
  /// Where binaries are kept, by a hash of all that they depend on. Empty for
  /// no cache. A cache that is damaged or cannot be written only costs time.
  std::string cacheDir;
  /// The CUDA Toolkit, whose libdevice has the math functions.
  std::string cudaRoot;
  /// Makes a host binary's image LLVM IR, to be read and not run.
  bool stopAtLlvm = false;
  /// Actions to use in place of the default ones, by their group's key.
  std::map<std::string, std::string> actions;
};

/// Fails if there is a cache, and nothing can be added to it.
Error checkCompileCache(const CompileOptions &options);

Expected<Binary> compileKernel(EmittedKernel kernel, const Target &target,
                               const CompileOptions &options);

} // namespace mlir::bench

#endif // REWRITEBENCH_CODEGEN_COMPILE_H
