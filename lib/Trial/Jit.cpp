#include "Jit.h"

#include "RewriteBench/Codegen/LlvmPasses.h"
#include "RewriteBench/Support/MemoryLimits.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;
namespace orc = llvm::orc;

namespace {
/// Making these takes longer than compiling a small function.
struct JitHost {
  static Expected<JitHost *> get();

  std::unique_ptr<llvm::TargetMachine> quick, thorough, native;
  std::unique_ptr<orc::LLJIT> linker;
  uint64_t libraries = 0;
};
} // namespace

Expected<JitHost *> JitHost::get() {
  // Code may outlive any static object, so this one is never destroyed.
  static JitHost &host = *new JitHost;
  if (host.linker)
    return &host;
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  RB_TRY_ASSIGN(auto target, orc::JITTargetMachineBuilder::detectHost());
  target.setRelocationModel(llvm::Reloc::PIC_);
  target.setCodeModel(llvm::CodeModel::Small);
  target.setCodeGenOptLevel(llvm::CodeGenOptLevel::Aggressive);
  RB_TRY_ASSIGN(host.native, target.createTargetMachine());
  // The instructions for bf16 flush subnormals to zero.
  if (target.getTargetTriple().isX86())
    target.addFeatures({"-avx512bf16", "-avxneconvert"});
  target.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  target.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  RB_TRY_ASSIGN(host.quick, target.createTargetMachine());
  target.setCodeGenOptLevel(llvm::CodeGenOptLevel::Default);
  RB_TRY_ASSIGN(host.thorough, target.createTargetMachine());
  RB_TRY_ASSIGN(host.linker, orc::LLJITBuilder()
                                 .setPlatformSetUp(orc::setUpInactivePlatform)
                                 .create());
  return &host;
}

Error JitCode::prepare(llvm::Module &module) {
  RB_TRY_ASSIGN(JitHost * host, JitHost::get());
  module.setTargetTriple(host->quick->getTargetTriple());
  module.setDataLayout(host->quick->createDataLayout());
  return Error::success();
}

Expected<JitCode> JitCode::compile(llvm::Module &module, bool optimises,
                                   function_ref<void *(StringRef)> fallback) {
  JitHost &host = *cantFail(JitHost::get());
  llvm::TargetMachine &target = optimises ? *host.thorough : *host.quick;
  // The checks keep loops from being vectorised, so little more would help.
  runLlvmPasses(module, target,
                optimises ? "always-inline,function(sroa,early-cse,sccp,"
                            "simplifycfg,instcombine<no-verify-fixpoint>,"
                            "loop-mssa(loop-rotate,licm),adce)"
                          : "function(instsimplify,adce)");
  RB_TRY_ASSIGN(auto object, orc::SimpleCompiler(target)(module));
  llvm::StringMap<void *> symbols;
  for (StringRef name : helpers)
    if (void *address = fallback(name))
      symbols[name] = address;
  return link(object->getBuffer(), symbols);
}

Expected<std::string> JitCode::compileForSpeed(llvm::Module &module) {
  llvm::TargetMachine &target = *cantFail(JitHost::get())->native;
  runLlvmPasses(module, target, "default<O3>");
  RB_TRY_ASSIGN(auto object, orc::SimpleCompiler(target)(module));
  return object->getBuffer().str();
}

Expected<JitCode> JitCode::link(StringRef object,
                                const llvm::StringMap<void *> &symbols) {
  JitHost &host = *cantFail(JitHost::get());
  Expected<orc::JITDylib &> library =
      host.linker->createJITDylib(std::to_string(host.libraries++));
  if (!library)
    return library.takeError();
  JitCode code;
  code.library.reset(&*library, [&host](orc::JITDylib *done) {
    consumeError(host.linker->getExecutionSession().removeJITDylib(*done));
  });
  orc::SymbolMap given;
  for (const auto &[name, address] : symbols)
    given[host.linker->mangleAndIntern(name)] = {
        orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
  if (!given.empty())
    RB_TRY(library->define(orc::absoluteSymbols(std::move(given))));
  RB_TRY(host.linker->addObjectFile(
      *library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  return code;
}

Expected<void *> JitCode::lookup(StringRef name) const {
  Expected<orc::ExecutorAddr> address =
      cantFail(JitHost::get())->linker->lookup(*library, name);
  if (address)
    return address->toPtr<void *>();
  // The first look-up maps the code.
  exitIfPastMemoryLimit();
  return address.takeError();
}
