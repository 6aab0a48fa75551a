//===- TranslatePtx.cpp ---------------------------------------------------===//
//
// PTX, made in process. Nothing here needs a GPU or a driver.
//
//===----------------------------------------------------------------------===//

#include "../Translate.h"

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
#include "mlir/IR/PatternMatch.h"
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

/// NVVM's lowering calls libdevice even where PTX has an instruction, and a
/// machine with only a driver has no libdevice.
static void replaceCallsByInstructions(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](LLVM::CallOp call) {
    StringRef name = call.getCallee().value_or("").rtrim('f');
    rewriter.setInsertionPoint(call);
    if (name == "__nv_sqrt")
      rewriter.replaceOpWithNewOp<LLVM::SqrtOp>(call, call.getOperand(0));
    else if (name == "__nv_floor")
      rewriter.replaceOpWithNewOp<LLVM::FFloorOp>(call, call.getOperand(0));
  });
}

/// The lowering of `gpu.dynamic_shared_memory` makes an empty array with
/// internal linkage, which PTX would declare as one static byte.
static void declareDynamicSharedMemory(ModuleOp module) {
  module.walk([](LLVM::GlobalOp global) {
    auto array = dyn_cast<LLVM::LLVMArrayType>(global.getType());
    if (!array || array.getNumElements() != 0)
      return;
    global.setLinkage(LLVM::Linkage::External);
    global.setAlignment(128);
  });
}

static LogicalResult lowerToNVVM(ModuleOp module) {
  PassManager pm(module.getContext());
  pm.addPass(createSCFToControlFlowPass());
  pm.addNestedPass<gpu::GPUModuleOp>(
      createConvertGpuOpsToNVVMOps({.useBarePtrCallConv = true}));
  pm.addPass(createReconcileUnrealizedCastsPass());
  if (failed(pm.run(module)))
    return failure();
  replaceCallsByInstructions(module);
  declareDynamicSharedMemory(module);
  return success();
}

template <typename Op>
static bool contains(ModuleOp module) {
  return module.walk([](Op) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

Expected<std::string> bench::findLibdevice(StringRef cudaRoot) {
  std::string path = (cudaRoot + "/nvvm/libdevice/libdevice.10.bc").str();
  if (!llvm::sys::fs::exists(path))
    return makeError("it needs '{0}', which is not there; set CUDA_HOME to the "
                     "CUDA Toolkit",
                     path);
  return path;
}

Expected<std::string> bench::translateToPtx(ModuleOp module,
                                            const Target &target,
                                            StringRef cudaRoot) {
  DiagnosticCollector diagnostics(module.getContext());
  if (failed(lowerToNVVM(module)))
    return diagnostics.takeError();

  // A driver refuses a version of PTX that is newer than itself. The oldest
  // driver knows 7.4, and the first for sm_90 knows 7.8.
  GpuNVVMAttachTargetOptions attach;
  attach.chip = target.processor;
  attach.features = target.processor == "sm_90" ? "+ptx78" : "+ptx74";
  attach.optLevel = 3;
  // The only assembly is `wgmma`. Code for sm_90a runs on no later card.
  if (contains<LLVM::InlineAsmOp>(module)) {
    attach.chip = "sm_90a";
    attach.features = "+ptx80";
  }
  if (contains<LLVM::CallOp>(module)) {
    Expected<std::string> libdevice = findLibdevice(cudaRoot);
    if (libdevice)
      attach.linkLibs.push_back(*libdevice);
    else if (target.kind == DeviceKind::Sim)
      consumeError(libdevice.takeError());
    else
      return libdevice.takeError();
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
