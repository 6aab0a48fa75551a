//===- TranslateHost.cpp --------------------------------------------------===//
//
// Object files for the host.
//
//===----------------------------------------------------------------------===//

#include "../Translate.h"

#include "ExpandMath.h"
#include "RewriteBench/Codegen/LlvmPasses.h"
#include "RewriteBench/Dialect/Text.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace mlir;
using namespace mlir::bench;

static LogicalResult lowerToLLVMDialect(ModuleOp module) {
  PassManager pm(module.getContext());
  pm.enableVerifier(false);

  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createConvertMathToLibmPass());
  pm.addPass(createConvertVectorToLLVMPass());
  pm.addPass(createFinalizeMemRefToLLVMConversionPass());
  pm.addPass(createConvertFuncToLLVMPass({.useBarePtrCallConv = true}));
  pm.addPass(createArithToLLVMConversionPass());
  pm.addPass(createConvertControlFlowToLLVMPass());
  pm.addPass(createUBToLLVMConversionPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  return pm.run(module);
}

/// Gives `body`'s name to a `HostEntry` that calls it.
static void addEntry(llvm::Function &body) {
  llvm::IRBuilder<> b(body.getContext());
  auto *type = llvm::FunctionType::get(
      b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()}, /*isVarArg=*/false);
  auto *entry = llvm::Function::Create(type, llvm::Function::ExternalLinkage,
                                       "", body.getParent());
  entry->takeName(&body);
  body.setLinkage(llvm::Function::InternalLinkage);
  body.addFnAttr(llvm::Attribute::NoInline);

  b.SetInsertPoint(llvm::BasicBlock::Create(body.getContext(), "", entry));
  SmallVector<llvm::Value *> arguments;
  std::array<unsigned, 2> used{};
  for (llvm::Argument &argument : body.args()) {
    bool isBuffer = argument.getType()->isPointerTy();
    if (isBuffer)
      argument.addAttr(llvm::Attribute::NoAlias);
    unsigned array = isBuffer ? 0 : 1;
    llvm::Value *slot = b.CreateConstGEP1_32(
        argument.getType(), entry->getArg(array), used[array]++);
    arguments.push_back(b.CreateLoad(argument.getType(), slot));
  }
  b.CreateCall(&body, arguments);
  b.CreateRetVoid();
}

static Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(const Target &target) {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string problem;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!backend)
    return makeError("LLVM cannot compile for this host: {0}", problem);
  return std::unique_ptr<llvm::TargetMachine>(
      backend->createTargetMachine(triple, target.processor, target.features,
                                   llvm::TargetOptions(), llvm::Reloc::PIC_));
}

static bool hasFusedMultiplyAdd(const Target &target) {
  return llvm::Triple(llvm::sys::getProcessTriple()).isAArch64() ||
         llvm::is_contained(llvm::split(target.features, ','), "+fma");
}

/// Loops arrive vectorised and unrolled, so a short pipeline does as well as
/// -O2 in a fraction of its time.
static constexpr StringLiteral hostPasses =
    "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "reassociate,loop-mssa(loop-rotate,licm),loop(indvars),early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg)";

Expected<std::string> bench::translateToObject(ModuleOp module,
                                               const Target &target,
                                               bool stopAtLlvm) {
  DiagnosticCollector diagnostics(module.getContext());
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated;
  if (hasFusedMultiplyAdd(target))
    expandMath(module);
  if (succeeded(lowerToLLVMDialect(module)))
    translated = translateModuleToLLVMIR(module, context);
  if (!translated)
    return diagnostics.takeError();

  RB_TRY_ASSIGN(auto machine, createMachine(target));
  translated->setTargetTriple(machine->getTargetTriple());
  translated->setDataLayout(machine->createDataLayout());
  for (llvm::Function *function :
       llvm::to_vector(llvm::make_pointer_range(*translated)))
    if (!function->isDeclaration())
      addEntry(*function);
  runLlvmPasses(*translated, *machine, hostPasses);
  if (stopAtLlvm)
    return formatStr("{0}", *translated);

  SmallString<0> object;
  llvm::raw_svector_ostream os(object);
  llvm::legacy::PassManager backend;
  if (machine->addPassesToEmitFile(backend, os, nullptr,
                                   llvm::CodeGenFileType::ObjectFile))
    return makeError("LLVM cannot write object files for this host");
  backend.run(*translated);
  return std::string(object);
}
