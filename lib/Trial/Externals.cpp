#include "Externals.h"

#include "Binding.h"
#include "RewriteBench/Support/Config.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

static constexpr StringLiteral cInterfacePrefix = "_mlir_ciface_";

static void *openLibrary(const Twine &path) {
  return dlopen(path.str().c_str(), RTLD_LAZY | RTLD_LOCAL);
}

Expected<Externals> Externals::create(FunctionOpInterface original,
                                      ArrayRef<std::string> libraries) {
  Externals externals;
  for (const std::string &path : libraries) {
    // A bare name is a file here, as it is for mlir-runner.
    externals.libraries.push_back(openLibrary(
        (llvm::sys::fs::exists(path) && path[0] != '/' ? "./" : "") + path));
    if (!externals.libraries.back())
      return makeError("--shared-libs: {0}", dlerror());
  }
  for (StringRef name : {"c_runner_utils", "runner_utils"})
    if (void *library = openLibrary(
            formatStr(REWRITE_BENCH_LLVM_ROOT "/lib/libmlir_{0}.so.{1}.{2}",
                      name, LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR)))
      externals.libraries.push_back(library);
  for (auto function : original->getBlock()->getOps<FunctionOpInterface>())
    if (function.isExternal())
      externals.declared[function.getName()] =
          isa<LLVM::LLVMFuncOp>(*function)
              ? std::nullopt
              : expectedToOptional(Signature::of(function));
  return externals;
}

void *Externals::findInLibraries(StringRef name) const {
  static void *const system = openLibrary("libm.so.6");
  std::string symbol = name.str();
  for (void *library : libraries)
    if (void *address = dlsym(library, symbol.c_str());
        address && address != dlsym(system, symbol.c_str()))
      return address;
  return nullptr;
}

/// The C library's function of that name, if it is one from floats to a number.
static void *findMathFunction(llvm::Function &function) {
  static void *const math = openLibrary("libm.so.6");
  ArrayRef<llvm::Type *> parameters = function.getFunctionType()->params();
  auto isNumber = [](llvm::Type *type) {
    return type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy();
  };
  if (!isNumber(function.getReturnType()) ||
      !llvm::all_of(parameters, isNumber) ||
      llvm::none_of(parameters, std::mem_fn(&llvm::Type::isFloatingPointTy)))
    return nullptr;
  return dlsym(math, function.getName().str().c_str());
}

static Stub::Kind kindOf(StringRef name) {
  name.consume_front(cInterfacePrefix);
  if (name.starts_with("print") ||
      llvm::is_contained({"puts", "putchar"}, name))
    return Stub::Kind::Print;
  if (llvm::is_contained({"rtclock", "nanoTime", "clock", "time"}, name))
    return Stub::Kind::Clock;
  return Stub::Kind::Unknown;
}

/// Each slot as a port of its own.
static std::vector<Port> portsOf(ArrayRef<Slot> slots) {
  std::vector<Port> ports;
  for (const Slot &slot : slots)
    ports.push_back(
        slot.isPointer
            ? Port{.kind = Port::Kind::Pointer, .element = {8}, .shape = {4096}}
            : Port{.element = slot.element});
  return ports;
}

Error Externals::link(llvm::Function &function, Links &links) const {
  llvm::Module &module = *function.getParent();
  Stub stub{function.getName().split(".variadic").first.str()};
  stub.kind = kindOf(stub.name);
  auto known = declared.find(stub.name);

  llvm::Function *real = nullptr;
  std::string symbol = function.isDeclaration()
                           ? function.getName().str()
                           : (cInterfacePrefix + stub.name).str();
  void *address =
      stub.kind == Stub::Kind::Unknown ? findInLibraries(symbol) : nullptr;
  if (address) {
    links.isOpen = true;
    links.addresses[symbol] = address;
    // Do not record calls that only a lowering has introduced, since the
    // original does not make them.
    if (known == declared.end())
      return Error::success();
    stub.kind = Stub::Kind::Library;
    real = &function;
  } else if (known == declared.end() && stub.kind == Stub::Kind::Unknown) {
    return makeError("nothing defines @{0}; see --shared-libs", stub.name);
  }

  auto *standIn = llvm::Function::Create(function.getFunctionType(),
                                         llvm::Function::InternalLinkage,
                                         "rb.stub", module);
  function.replaceAllUsesWith(standIn);
  stub.frame = defineStub(*standIn, links.stubs.size(), real);
  if (!real)
    function.eraseFromParent();
  stub.signature = {portsOf(stub.frame.arguments), portsOf(stub.frame.results)};
  if (known != declared.end() && known->second) {
    stub.signature = *known->second;
    if (real)
      stub.signature.results.clear();
    SmallVector<Binding> bindings = findBindings(stub.signature, stub.frame);
    if (bindings.empty() ||
        llvm::any_of(bindings.front().results, [](Binding::Result result) {
          return result.kind != Binding::Result::Kind::Returned;
        }))
      return makeError("the type of @{0} has changed", stub.name);
    stub.isBare = bindings.front().isBare;
  }
  links.stubs.push_back(std::move(stub));
  return Error::success();
}

/// Gives each call of a variadic declaration one of its own.
static void fixArities(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (!function.isDeclaration() || !function.isVarArg() ||
        function.isIntrinsic())
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
      auto *call = dyn_cast<llvm::CallInst>(user);
      if (!call || call->getCalledOperand() != &function)
        continue;
      SmallVector<llvm::Type *> types;
      for (llvm::Value *argument : call->args())
        types.push_back(argument->getType());
      call->setCalledFunction(llvm::Function::Create(
          llvm::FunctionType::get(call->getType(), types, false),
          llvm::Function::ExternalLinkage, function.getName() + ".variadic",
          module));
    }
  }
}

Expected<Links> Externals::link(llvm::Module &module) const {
  Links links;
  fixArities(module);
  // Under `llvm.emit_c_interface`, a declaration has become a wrapper.
  for (StringRef name : declared.keys()) {
    llvm::Function *wrapper = module.getFunction(name),
                   *inner = module.getFunction((cInterfacePrefix + name).str());
    if (wrapper && inner && !wrapper->isDeclaration() && inner->isDeclaration())
      RB_TRY(link(*wrapper, links));
  }
  for (llvm::Function *function :
       llvm::to_vector(llvm::make_pointer_range(module))) {
    StringRef name = function->getName();
    if (!function->isDeclaration() || function->isIntrinsic() ||
        function->use_empty() || name.starts_with("rb.") ||
        Machine::findRoutine(name) || links.addresses.contains(name))
      continue;
    if (void *address = findMathFunction(*function)) {
      function->setDoesNotAccessMemory();
      links.addresses[name] = address;
    } else {
      RB_TRY(link(*function, links));
    }
  }
  return links;
}
