#include "Native.h"

#include "Heap.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

static constexpr StringLiteral nativeEntrySymbol = "rb.call";

static void makePrivate(llvm::GlobalObject &symbol) {
  symbol.setLinkage(llvm::GlobalValue::PrivateLinkage);
  symbol.setName("");
}

/// Leaves only the kernel and the variables for others to see, and returns
/// those variables.
static SmallVector<std::pair<llvm::GlobalVariable *, bool>>
chooseLinkage(llvm::Module &module) {
  SmallVector<std::pair<llvm::GlobalVariable *, bool>> variables;
  for (llvm::GlobalObject &symbol : module.global_objects())
    symbol.setComdat(nullptr);
  for (llvm::Function &function : module) {
    if (function.getName() == kernelSymbol) {
      // It is compiled as for any caller, and not for ours.
      function.setLinkage(llvm::GlobalValue::ExternalLinkage);
      function.removeFnAttr(llvm::Attribute::AlwaysInline);
      function.addFnAttr(llvm::Attribute::NoInline);
    } else if (!function.isDeclaration()) {
      makePrivate(function);
    }
  }
  for (llvm::GlobalVariable &global : module.globals()) {
    global.setThreadLocal(false);
    bool isInitialised = global.hasInitializer() &&
                         !isa<llvm::UndefValue>(global.getInitializer());
    if (global.isConstant() && isInitialised) {
      makePrivate(global);
      continue;
    }
    if (!isInitialised)
      global.setInitializer(
          llvm::Constant::getNullValue(global.getValueType()));
    global.setConstant(false);
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
    variables.emplace_back(&global, isInitialised);
  }
  return variables;
}

static llvm::StringMap<void *> findSymbols(const llvm::Module &module,
                                           const Externals &externals) {
  llvm::StringMap<void *> symbols;
  auto find = [&](StringRef name) {
    void *address = heapRoutines().lookup(name);
    if (void *found = address ? address : externals.findInLibraries(name))
      symbols[name] = found;
  };
  llvm::for_each(JitCode::helpers, find);
  for (const llvm::Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic())
      find(function.getName());
  return symbols;
}

Expected<NativeCode> NativeCode::compile(FunctionOpInterface function,
                                         const Externals &externals) {
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> lowered, lowerPlainly(function));
  llvm::LLVMContext context;
  RB_TRY_ASSIGN(std::unique_ptr<llvm::Module> module,
                translateForHost(*lowered, context));
  NativeCode native;
  SmallVector<uint64_t> sizes;
  for (auto [global, isInitialised] : chooseLinkage(*module)) {
    native.variables.push_back({global->getName().str(), isInitialised});
    sizes.push_back(
        module->getDataLayout().getTypeAllocSize(global->getValueType()));
  }
  native.frame =
      addEntry(*module->getFunction(kernelSymbol), nativeEntrySymbol);
  RB_TRY_ASSIGN(native.object, JitCode::compileForSpeed(*module));
  RB_TRY_ASSIGN(native.code,
                JitCode::link(native.object, findSymbols(*module, externals)));
  RB_TRY_ASSIGN(void *entry, native.code.lookup(nativeEntrySymbol));
  native.entry = reinterpret_cast<void (*)(Address)>(entry);
  for (auto [variable, size] : llvm::zip_equal(native.variables, sizes)) {
    RB_TRY_ASSIGN(void *address, native.code.lookup(variable.name));
    variable.bytes = {static_cast<uint8_t *>(address), size};
  }
  return native;
}
