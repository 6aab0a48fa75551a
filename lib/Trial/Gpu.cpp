#include "Gpu.h"

#include "Lower.h"
#include "Marshal.h"
#include "RewriteBench/Codegen/Compile.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Runtime/PtxModule.h"
#include "RewriteBench/Support/Printable.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

/// PTX takes fewer characters in a name than MLIR does.
static std::string nameInPtx(StringRef name) { return "f" + llvm::toHex(name); }

/// One `gpu.module`. A fault ends a process's use of CUDA, and the simulator
/// then takes over.
class trial::GpuCode {
public:
  static Expected<std::shared_ptr<GpuCode>>
  compile(gpu::GPUModuleOp kernels, const TrialOptions &options);

  Error run(const PtxLaunch &launch);

  Device *device = nullptr;

private:
  static Expected<Device *> open(DeviceKind kind);
  Error load(Device *chosen);

  static inline bool hasCudaFailed = false;
  /// In the NVVM dialect.
  std::string ir, cudaRoot;
  std::unique_ptr<PtxModule> module;
};

Expected<Device *> GpuCode::open(DeviceKind kind) {
  // These are never closed, since the driver may be gone before static objects.
  static std::map<DeviceKind, Device *> devices;
  if (!devices[kind]) {
    RB_TRY_ASSIGN(std::unique_ptr<Device> opened, openDevice(kind));
    devices[kind] = opened.release();
  }
  return devices[kind];
}

Error GpuCode::load(Device *chosen) {
  std::unique_ptr<MLIRContext> context = createCodegenContext();
  RB_TRY_ASSIGN(OwningOpRef<ModuleOp> parsed,
                parseModule(*context, ir, "<kernels>"));
  RB_TRY_ASSIGN(Binary binary,
                compileKernel({std::move(parsed)}, chosen->target(),
                              {.cudaRoot = cudaRoot}));
  RB_TRY_ASSIGN(module, PtxModule::load(*chosen, binary.image));
  device = chosen;
  return Error::success();
}

Expected<std::shared_ptr<GpuCode>>
GpuCode::compile(gpu::GPUModuleOp kernels, const TrialOptions &options) {
  OwningOpRef<ModuleOp> alone = ModuleOp::create(kernels.getLoc());
  gpu::GPUModuleOp copy = kernels.clone();
  copy.removeTargetsAttr();
  alone->push_back(copy);
  SymbolTable symbols(copy);
  for (auto function : copy.getOps<FunctionOpInterface>())
    if (!function.isExternal())
      std::ignore = symbols.rename(function, nameInPtx(function.getName()));
  RB_TRY(runPasses(*alone, "convert-linalg-to-loops,convert-vector-to-scf,"
                           "convert-vector-to-llvm,"
                           "expand-strided-metadata,affine-expand-index-ops,"
                           "lower-affine,arith-expand,convert-scf-to-cf,"
                           "gpu.module(convert-gpu-to-nvvm),"
                           "reconcile-unrealized-casts"));
  RB_TRY(checkIsLowered(copy));
  // LLVM takes a large array to be aligned, and does not always say so in PTX.
  for (auto global : copy.getOps<LLVM::GlobalOp>())
    global.setAlignment(
        std::max<uint64_t>(global.getAlignment().value_or(0), 16));
  auto code = std::make_shared<GpuCode>();
  code->ir = printIR(*alone);
  code->cudaRoot = options.cudaRoot;
  std::optional<Device *> device;
  if (options.gpu.value_or(DeviceKind::Cuda) == DeviceKind::Cuda &&
      !hasCudaFailed)
    device = expectedToOptional(open(DeviceKind::Cuda));
  RB_TRY(code->load(device ? *device : cantFail(open(DeviceKind::Sim))));
  return code;
}

Error GpuCode::run(const PtxLaunch &launch) {
  bool isOnCuda = device->info().kind == DeviceKind::Cuda;
  if (isOnCuda && !hasCudaFailed) {
    hasCudaFailed = errorToBool(module->run(launch));
    if (!hasCudaFailed)
      return Error::success();
  }
  // Run it again in the simulator, which either explains the fault or shows
  // that the device caused it.
  if (isOnCuda)
    RB_TRY(load(cantFail(open(DeviceKind::Sim))));
  return module->run(launch);
}

std::string GpuLaunch::deviceName() const { return code->device->info().name; }

/// Stands in for noise on each op, which PTX does not have.
static void shakeFloats(Machine &machine, ArrayRef<Port> ports,
                        const Frame &frame, Address address) {
  FrameCursor cursor(machine.memory, address, frame.arguments, false);
  for (const Port &port : ports) {
    if (!port.isBuffer()) {
      cursor.takeValue(port);
      continue;
    }
    std::optional<Descriptor> buffer = cursor.takeBuffer(port);
    std::optional<Array> values =
        buffer && port.element.isFloat()
            ? gather(machine.memory, port, *buffer, false, Memory::Writable)
            : std::nullopt;
    if (!values)
      continue;
    int precision = int(APFloat::semanticsPrecision(*port.element.semantics));
    double share = std::ldexp(precision > 16 ? 32 : 4, -precision);
    for (int64_t i = 0; i < values->size(); ++i)
      values->set(i, port.element.round(values->real(i) *
                                        (1 + share * machine.noise.push())));
    scatter(*values, port, *buffer);
  }
}

void GpuLaunch::run(Machine &machine, const Frame &frame,
                    Address address) const {
  auto wordOf = [&](const Slot &slot) {
    uint64_t word = 0;
    std::memcpy(&word, Memory::at(address + slot.offset), 8);
    return word;
  };
  // The grid, the block and the shared memory come first.
  constexpr size_t sizeCount = 7;
  std::array<uint32_t, sizeCount> sizes{};
  double threads = 1;
  for (size_t i = 0; i < sizeCount; ++i) {
    sizes[i] = std::min<uint64_t>(wordOf(frame.arguments[i]), UINT32_MAX);
    threads *= i < 6 ? sizes[i] : 1;
  }
  if (threads > 0x1p26)
    machine.outcome.fault = {Fault::Kind::TooLarge,
                             "launches too many threads"};
  if (threads == 0 || machine.outcome.fault)
    return;
  machine.launchedThreads += int64_t(threads);

  PtxLaunch launch{kernel,
                   {sizes[0], sizes[1], sizes[2]},
                   {sizes[3], sizes[4], sizes[5]},
                   sizes[6]};
  DenseMap<Address, size_t> buffers;
  for (const Slot &slot : llvm::drop_begin(frame.arguments, sizeCount)) {
    PtxLaunch::Argument &argument = launch.arguments.emplace_back();
    argument.bytes = {llvm::bit_cast<const char *>(address + slot.offset),
                      slot.element.bytes()};
    Address pointer = slot.isPointer ? wordOf(slot) : 0;
    if (!machine.memory.contains(pointer, 0))
      continue;
    auto [entry, isNew] = buffers.try_emplace(pointer, buffers.size());
    argument.buffer = entry->second;
    if (!isNew)
      continue;
    uint64_t size = machine.memory.reachOf(pointer);
    launch.buffers.emplace_back(llvm::bit_cast<char *>(pointer), size);
    // GPU code has no shadows, so mark the buffer as defined. Bytes that the
    // kernel leaves unwritten differ in the runs with noise.
    for (uint8_t &state : MutableArrayRef(Memory::shadowOf(pointer), size))
      state &= ~Memory::Undefined;
  }
  if (machine.noise.isOn())
    shakeFloats(machine, ports, frame, address);
  if (Error error = code->run(launch))
    machine.outcome.fault = {
        Fault::Kind::Undefined,
        formatStr("fails on the GPU: {0}",
                  firstLineOf(toString(std::move(error))))};
  else if (machine.noise.isOn())
    shakeFloats(machine, ports, frame, address);
}

static GpuLaunch replaceByCall(gpu::LaunchFuncOp op, size_t number) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  SmallVector<Value> arguments;
  for (gpu::KernelDim3 extents :
       {op.getGridSizeOperandValues(), op.getBlockSizeOperandValues()})
    arguments.append({extents.x, extents.y, extents.z});
  Value sharedBytes = op.getDynamicSharedMemorySize();
  arguments.push_back(sharedBytes ? sharedBytes
                                  : arith::ConstantIndexOp::create(builder, 0));
  for (Value &size : arguments)
    size = getValueOrCreateCastToIndexLike(builder, op.getLoc(),
                                           builder.getIndexType(), size);
  llvm::append_range(arguments, op.getKernelOperands());

  GpuLaunch launch{formatStr("rb.launch.{0}", number),
                   nameInPtx(op.getKernelName())};
  auto callee = func::FuncOp::create(
      op.getLoc(), launch.symbol,
      builder.getFunctionType(ValueRange(arguments).getTypes(), {}));
  callee.setPrivate();
  op->getParentOfType<ModuleOp>().push_back(callee);
  func::CallOp::create(builder, callee, arguments);
  if (std::optional<Signature> signature =
          expectedToOptional(Signature::of(callee)))
    launch.ports = signature->arguments;
  return launch;
}

/// Returns false for an op that has no such counterpart.
static bool replaceOnHost(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (auto allocation = dyn_cast<gpu::AllocOp>(op))
    allocation.getMemref().replaceAllUsesWith(memref::AllocOp::create(
        builder, allocation.getType(), allocation.getDynamicSizes(),
        allocation.getSymbolOperands()));
  else if (auto release = dyn_cast<gpu::DeallocOp>(op))
    memref::DeallocOp::create(builder, release.getMemref());
  else if (auto copy = dyn_cast<gpu::MemcpyOp>(op))
    memref::CopyOp::create(builder, copy.getSrc(), copy.getDst());
  else if (auto fill = dyn_cast<gpu::MemsetOp>(op))
    linalg::FillOp::create(builder, fill.getValue(), fill.getDst());
  else
    return isa<gpu::WaitOp, gpu::HostRegisterOp, gpu::HostUnregisterOp,
               gpu::SetDefaultDeviceOp>(op);
  return true;
}

Expected<std::vector<GpuLaunch>>
trial::outlineLaunches(ModuleOp module, const TrialOptions &options) {
  RB_TRY(runPasses(module,
                   "gpu-launch-sink-index-computations,gpu-kernel-outlining"));
  SmallVector<Operation *> ops, done;
  for (auto function : module.getOps<FunctionOpInterface>())
    function.walk([&](Operation *op) { ops.push_back(op); });
  std::vector<GpuLaunch> launches;
  DenseMap<Operation *, std::shared_ptr<GpuCode>> compiled;
  for (Operation *op : ops) {
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    auto kernels = launch ? module.lookupSymbol<gpu::GPUModuleOp>(
                                launch.getKernelModuleName())
                          : nullptr;
    if (kernels && !launch.hasClusterSize()) {
      if (!compiled[kernels]) {
        RB_TRY_ASSIGN(compiled[kernels], GpuCode::compile(kernels, options));
      }
      launches.push_back(replaceByCall(launch, launches.size()));
      launches.back().code = compiled[kernels];
    } else if (!replaceOnHost(op)) {
      continue;
    }
    done.push_back(op);
  }
  // Everything now happens in order, so a token has nothing to say.
  for (Operation *op : done)
    op->dropAllReferences();
  for (Operation *op : done)
    if (!op->use_empty())
      return makeError("the token of '{0}' cannot be followed", op->getName());
  for (Operation *op : done)
    op->erase();
  for (auto kernels :
       llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>()))
    kernels.erase();
  return launches;
}
