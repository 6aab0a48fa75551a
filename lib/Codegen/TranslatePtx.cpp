//===- TranslatePtx.cpp ---------------------------------------------------===//
//
// PTX, made in process. Nothing here needs a GPU or a driver.
//
//===----------------------------------------------------------------------===//

#include "Translate.h"

#include "RewriteBench/Dialect/Text.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

void bench::registerTranslations(DialectRegistry &registry) {
  arith::registerConvertArithToLLVMInterface(registry);
  cf::registerConvertControlFlowToLLVMInterface(registry);
  registerConvertMathToLLVMInterface(registry);
  registerConvertMemRefToLLVMInterface(registry);
  ub::registerConvertUBToLLVMInterface(registry);
  vector::registerConvertVectorToLLVMInterface(registry);
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  NVVM::registerNVVMTargetInterfaceExternalModels(registry);
}

static LogicalResult lowerToNVVM(ModuleOp module) {
  PassManager pm(module.getContext());

  pm.addPass(createSCFToControlFlowPass());
  pm.addNestedPass<gpu::GPUModuleOp>(
      createConvertGpuOpsToNVVMOps({.useBarePtrCallConv = true}));
  pm.addPass(createReconcileUnrealizedCastsPass());
  return pm.run(module);
}

static bool callsLibdevice(ModuleOp module) {
  return module.walk([](LLVM::CallOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

Expected<std::string> bench::translateToPtx(ModuleOp module,
                                            const Target &target,
                                            StringRef cudaRoot) {
  DiagnosticCollector diagnostics(module.getContext());
  if (failed(lowerToNVVM(module)))
    return diagnostics.takeError();

  GpuNVVMAttachTargetOptions attach;
  // Code for sm_90a runs on no later card, so only `wgmma` asks for it.
  bool hasWgmma =
      module
          .walk([](LLVM::InlineAsmOp op) {
            return WalkResult(failure(op.getAsmString().contains("wgmma")));
          })
          .wasInterrupted();
  attach.chip = hasWgmma ? "sm_90a" : target.processor;
  attach.features = "+ptx80";
  attach.optLevel = 3;
  if (callsLibdevice(module)) {
    std::string libdevice =
        (cudaRoot + "/nvvm/libdevice/libdevice.10.bc").str();
    if (!llvm::sys::fs::exists(libdevice))
      return makeError("cannot find '{0}'; set CUDA_HOME to the CUDA Toolkit",
                       libdevice);
    attach.linkLibs.push_back(libdevice);
  }
  GpuModuleToBinaryPassOptions serialize;
  serialize.compilationTarget = "isa";
  PassManager pm(module.getContext());
  pm.addPass(createGpuNVVMAttachTarget(attach));
  pm.addPass(createGpuModuleToBinaryPass(serialize));
  if (failed(pm.run(module)))
    return diagnostics.takeError();

  auto binary = cast<gpu::BinaryOp>(module.getBody()->front());
  return cast<gpu::ObjectAttr>(binary.getObjects()[0])
      .getObject()
      .getValue()
      .rtrim('\0')
      .str();
}
