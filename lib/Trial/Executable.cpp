#include "Executable.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Support/Printable.h"
#include "Shadow.h"
#include "Simplify.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/xxhash.h"

#include <cstring>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

static constexpr StringLiteral entrySymbol = "rb.entry";

static std::string imageSymbol(size_t number) {
  return formatStr("rb.image.{0}", number);
}

static void replaceByAddress(llvm::GlobalValue &symbol, Address address) {
  symbol.replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(
      llvm::ConstantInt::get(llvm::Type::getInt64Ty(symbol.getContext()),
                             address),
      symbol.getType()));
}

// Each run allocates the variables first and in this order, so their addresses
// are known now. What is left in the module is the image that a run copies.
Error Executable::placeVariables(llvm::Module &module) {
  memory->reset(0, 0);
  const llvm::DataLayout &layout = module.getDataLayout();
  for (llvm::GlobalVariable &global : module.globals()) {
    if (global.hasAppendingLinkage())
      return makeError("it has {0}", global.getName());
    Variable variable{
        global.getName().str(), layout.getTypeAllocSize(global.getValueType()),
        global.getAlign().valueOrOne().value(), global.isConstant(),
        global.hasInitializer() &&
            !isa<llvm::UndefValue>(global.getInitializer())};
    variable.address = memory->allocate(variable.size, variable.alignment);
    if (!variable.address)
      return makeError("with @{0}, it {1}", variable.name,
                       memory->describeLack());
    replaceByAddress(global, variable.address);
    global.setName(imageSymbol(variables.size()));
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
    global.setThreadLocal(false);
    global.setComdat(nullptr);
    if (!variable.isInitialised)
      global.setInitializer(nullptr);
    variables.push_back(std::move(variable));
  }
  return Error::success();
}

static Error checkValid(const llvm::Module &module) {
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (!llvm::verifyModule(module, &os))
    return Error::success();
  return makeError("its LLVM IR is invalid: {0}", firstLineOf(problem));
}

Expected<std::unique_ptr<llvm::Module>>
trial::translateForHost(ModuleOp lowered, llvm::LLVMContext &context) {
  context.setDiscardValueNames(true);
  DiagnosticCollector diagnostics(lowered.getContext());
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(lowered, context, "trial");
  if (!module)
    return makeError("it cannot be translated to LLVM IR: {0}",
                     firstLineOf(toString(diagnostics.takeError())));
  RB_TRY(JitCode::prepare(*module));
  llvm::StripDebugInfo(*module);
  return module;
}

Expected<Executable> Executable::compile(const LoweredFunction &function,
                                         const Interface &interface,
                                         Build build) {
  Executable executable;
  executable.interface = &interface;
  executable.role = build.role;
  RB_TRY_ASSIGN(executable.memory, Memory::get());

  llvm::LLVMContext context;
  RB_TRY_ASSIGN(std::unique_ptr<llvm::Module> module,
                translateForHost(function.module.get(), context));
  for (llvm::Function &defined : *module)
    if (!defined.isDeclaration()) {
      defined.setLinkage(llvm::Function::InternalLinkage);
      defined.setComdat(nullptr);
    }
  RB_TRY_ASSIGN(executable.links, interface.externals.link(*module));
  executable.launches = function.launches;
  for (auto [number, launch] : llvm::enumerate(function.launches))
    executable.launchFrames.push_back(
        defineStub(*module->getFunction(launch.symbol),
                   executable.links.stubs.size() + number, nullptr));
  executable.frame = addEntry(*module->getFunction(kernelSymbol), entrySymbol);
  RB_TRY(simplify(*module, /*expandsReductions=*/build.isNoisy));
  RB_TRY(executable.placeVariables(*module));
  if (build.isNoisy)
    addNoise(*module);
  addShadows(*module, *executable.memory, build.role, build.isOptimised);
  for (llvm::Function &needed : *module) {
    void *address = executable.links.addresses.lookup(needed.getName());
    address = address ? address : Machine::findRoutine(needed.getName());
    if (needed.isDeclaration() && address)
      replaceByAddress(needed, llvm::bit_cast<Address>(address));
  }
  RB_TRY(checkValid(*module));

  RB_TRY_ASSIGN(
      executable.code,
      JitCode::compile(*module, build.isOptimised, [&](StringRef name) {
        return interface.externals.findInLibraries(name);
      }));
  RB_TRY_ASSIGN(void *entry, executable.code.lookup(entrySymbol));
  executable.entry = reinterpret_cast<void (*)(Address)>(entry);
  for (auto [number, variable] : llvm::enumerate(executable.variables))
    if (variable.isInitialised) {
      RB_TRY_ASSIGN(variable.image,
                    executable.code.lookup(imageSymbol(number)));
    }
  return executable;
}

bool Executable::hasSeededState() const {
  return !llvm::all_of(variables, std::mem_fn(&Variable::isInitialised)) ||
         llvm::any_of(links.stubs, [](const Stub &stub) {
           return stub.kind == Stub::Kind::Unknown;
         });
}

void Executable::forEachGlobal(
    function_ref<void(const Global &, const Variable &)> visit) const {
  for (const Global &global : interface->globals)
    for (const Variable &variable : variables)
      if (variable.name == global.name &&
          variable.size ==
              llvm::product_of(global.port.shape) * global.port.cellBytes())
        visit(global, variable);
}

static Descriptor descriptorAt(Address address, const Port &port) {
  Descriptor buffer = layOut(port, port.shape, 0);
  buffer.base = address;
  return buffer;
}

Array trial::seedGlobal(const Global &global, const Trial &trial) {
  Array value = global.port.allocate(global.port.shape);
  Random random{trial.seed, llvm::xxh3_64bits(global.name)};
  fillPlainly(value, random);
  return value;
}

bool Executable::initialiseVariables(const Trial &trial) const {
  for (const Variable &variable : variables) {
    if (!memory->allocate(variable.size, variable.alignment))
      return false;
    if (!variable.isInitialised)
      continue;
    std::memcpy(Memory::at(variable.address), variable.image, variable.size);
    std::memset(Memory::shadowOf(variable.address),
                variable.isConstant ? Memory::Readable : Memory::ordinary,
                variable.size);
  }
  // Seed the globals that have no initial value, since some other function
  // would have written them.
  forEachGlobal([&](const Global &global, const Variable &variable) {
    if (!variable.isInitialised)
      scatter(seedGlobal(global, trial), global.port,
              descriptorAt(variable.address, global.port));
  });
  return true;
}

std::optional<std::vector<Descriptor>> Executable::pass(const Call &call,
                                                        Address address) const {
  const Signature &signature = interface->signature;
  const Trial &trial = call.trial;
  FrameCursor cursor(*memory, address, frame.arguments, call.binding.isBare);
  std::vector<Descriptor> buffers;
  auto add = [&](const Port &port, std::optional<Descriptor> buffer) {
    if (buffer)
      cursor.putBuffer(port, buffers.emplace_back(std::move(*buffer)));
    return bool(buffer);
  };
  for (auto [number, port, value] :
       llvm::enumerate(signature.arguments, trial.arguments)) {
    if (!port.isBuffer()) {
      cursor.putValue(value);
      buffers.emplace_back();
      continue;
    }
    bool isAlias = trial.alias && trial.alias->first == number;
    if (!add(port, isAlias
                       ? buffers[trial.alias->second]
                       : allocateBuffer(*memory, port, port.outerShapeOf(value),
                                        trial.padding)))
      return std::nullopt;
    scatter(value, port, buffers.back());
  }
  for (auto [number, port, result] :
       llvm::enumerate(signature.results, call.binding.results)) {
    if (result.kind != Binding::Result::Kind::OutParameter)
      continue;
    ArrayRef<int64_t> sizes =
        call.expected ? port.outerShapeOf(call.expected->outputs[number].value)
                      : port.shape;
    if (!add(port, allocateBuffer(*memory, port, sizes)))
      return std::nullopt;
  }
  return buffers;
}

void Executable::collect(const Call &call, Address address,
                         ArrayRef<Descriptor> buffers, Outcome &outcome) const {
  using Kind = Observation::Kind;
  const Signature &signature = interface->signature;
  FrameCursor cursor(*memory, address, frame.results, call.binding.isBare);
  auto read = [&](const Port &port, const std::optional<Descriptor> &buffer) {
    return buffer ? gather(*memory, port, *buffer, links.isOpen) : std::nullopt;
  };
  size_t nextOut = signature.arguments.size();
  for (auto [number, port, result] :
       llvm::enumerate(signature.results, call.binding.results)) {
    std::optional<Array> value;
    if (result.kind == Binding::Result::Kind::OutParameter)
      value = read(port, buffers[nextOut++]);
    else if (result.kind == Binding::Result::Kind::InArgument)
      value = read(port, buffers[result.argument]);
    else if (port.isBuffer())
      value = read(port, cursor.takeBuffer(port));
    else
      value = cursor.takeValue(port);
    if (!value) {
      outcome.fault = {Fault::Kind::Undefined,
                       "returns a buffer that is freed or out of bounds"};
      return;
    }
    outcome.outputs.push_back({Kind::Result, "result " + std::to_string(number),
                               std::move(*value), unsigned(number)});
  }
  // An argument that has been freed is left out.
  for (auto [number, port] : llvm::enumerate(signature.arguments))
    if (port.isBuffer() && port.kind != Port::Kind::Tensor)
      if (std::optional<Array> value = read(port, buffers[number]))
        outcome.outputs.push_back({Kind::Argument,
                                   "argument " + std::to_string(number),
                                   std::move(*value), unsigned(number)});
  forEachGlobal([&](const Global &global, const Variable &variable) {
    if (std::optional<Array> value =
            read(global.port, descriptorAt(variable.address, global.port)))
      outcome.outputs.push_back(
          {Kind::Global, "@" + global.name, std::move(*value)});
  });
}

Outcome Executable::run(const Call &call) const {
  Machine machine(*memory, role, call.budget, call.noise);
  machine.isOpen = links.isOpen;
  StandIn standIn(machine, call.trial.seed);
  machine.onExternal = [&](uint64_t number, Address address) {
    if (number < links.stubs.size())
      return standIn.answer(links.stubs[number], address);
    number -= links.stubs.size();
    launches[number].run(machine, launchFrames[number], address);
  };
  Address address =
      initialiseVariables(call.trial) ? memory->allocate(frame.bytes) : 0;
  std::optional<std::vector<Descriptor>> buffers =
      address ? pass(call, address) : std::nullopt;
  if (!buffers)
    return {Fault{Fault::Kind::TooLarge, memory->describeLack()}};
  machine.run(entry, address);
  if (!machine.outcome.fault)
    collect(call, address, *buffers, machine.outcome);
  for (const Variable &variable : variables)
    machine.outcome.steps += int64_t(variable.size / 64);
  return std::move(machine.outcome);
}
