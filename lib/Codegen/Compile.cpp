#include "RewriteBench/Codegen/Compile.h"

#include "CompileCache.h"
#include "RewriteBench/Codegen/Backend.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Support/Files.h"
#include "Translate.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/CSE.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace mlir::bench;

void bench::registerEmittedDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, gpu::GPUDialect, LLVM::LLVMDialect,
                  math::MathDialect, memref::MemRefDialect, NVVM::NVVMDialect,
                  scf::SCFDialect, vector::VectorDialect>();
}

std::unique_ptr<MLIRContext> bench::createCodegenContext() {
  DialectRegistry registry;
  registerTranslations(registry);
  registerEmittedDialects(registry);
  std::unique_ptr<MLIRContext> context = createContext(registry);
  context->loadAllAvailableDialects();
  return context;
}

Expected<EmittedKernel> bench::emitKernel(const IndexKernel &kernel,
                                          const Plan &plan,
                                          const Target &target) {
  RB_TRY(checkPlan(kernel, plan));
  std::optional<Contraction> contraction;
  if (plan.stage) {
    RB_TRY_ASSIGN(contraction, matchContraction(kernel, *plan.stage));
  }
  EmittedKernel emitted =
      Backend::create(target)->emit(kernel, plan, contraction);
  DiagnosticCollector diagnostics(emitted.module->getContext());
  if (failed(verify(*emitted.module)))
    return diagnostics.takeError();
  IRRewriter rewriter(emitted.module->getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, *emitted.module);
  return emitted;
}

Error bench::checkCompileCache(const CompileOptions &options) {
  if (options.cacheDir.empty())
    return Error::success();
  return CompileCache(options.cacheDir).checkWritable();
}

Expected<Binary> bench::compileKernel(EmittedKernel kernel,
                                      const Target &target,
                                      const CompileOptions &options) {
  std::unique_ptr<Backend> backend = Backend::create(target);
  CompileCache cache(options.cacheDir);
  std::string hash;
  if (!options.cacheDir.empty() && !options.stopAtLlvm) {
    hash = hashContents(
        formatStr("{0} {1} {2}\n{3}", translationVersion, LLVM_VERSION_STRING,
                  backend->cacheKey(options), printIR(*kernel.module)));
    if (std::optional<std::string> image = cache.find(hash)) {
      kernel.binary.image = std::move(*image);
      return kernel.binary;
    }
  }
  std::string &image = kernel.binary.image;
  RB_TRY_ASSIGN(image, backend->translate(*kernel.module, options));
  if (!hash.empty())
    cache.add(hash, image);
  return kernel.binary;
}
