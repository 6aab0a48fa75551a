#include "RewriteBench/Runtime/PtxModule.h"

#include "Simulator/Launch.h"

#ifdef REWRITE_BENCH_HAS_CUDA
#include "Cuda.h"
#endif

using namespace mlir;
using namespace mlir::bench;

/// A pointer to the value of each parameter, as both devices take them.
static SmallVector<const void *> pointersTo(const PtxLaunch &launch,
                                            ArrayRef<uint64_t> addresses) {
  SmallVector<const void *> pointers;
  for (const PtxLaunch::Argument &argument : launch.arguments)
    pointers.push_back(argument.buffer ? static_cast<const void *>(
                                             &addresses[*argument.buffer])
                                       : argument.bytes.data());
  return pointers;
}

namespace {
struct SimulatedModule : PtxModule {
  Error run(const PtxLaunch &launch) override {
    const sim::Function *kernel = module.findKernel(launch.kernel);
    if (!kernel || kernel->parameters.size() != launch.arguments.size())
      return makeError("the PTX has no such kernel as '{0}'", launch.kernel);
    sim::GlobalMemory memory;
    SmallVector<uint64_t> addresses;
    for (auto [number, contents] : llvm::enumerate(launch.buffers))
      memory.add({formatStr("buffer {0}", number),
                  addresses.emplace_back(uint64_t(number + 1) << 44), contents,
                  sim::GlobalMemory::Role::Any});
    return sim::launch(module, *kernel,
                       {launch.grid, launch.block, launch.dynamicSharedBytes},
                       pointersTo(launch, addresses), memory);
  }

  sim::Module module;
};

#ifdef REWRITE_BENCH_HAS_CUDA
struct CudaModule : PtxModule {
  explicit CudaModule(Device &device) : device(device) {}
  CudaModule(const CudaModule &) = delete;
  CudaModule &operator=(const CudaModule &) = delete;
  ~CudaModule() override {
    if (module)
      cuda.cuModuleUnload(module);
  }

  Error run(const PtxLaunch &launch) override;

  Device &device;
  CudaDriver cuda;
  CUmodule module = nullptr;
};

Error CudaModule::run(const PtxLaunch &launch) {
  CUfunction kernel = nullptr;
  RB_TRY(cuda.check(
      cuda.cuModuleGetFunction(&kernel, module, launch.kernel.c_str()),
      "finding a kernel"));
  RB_TRY(cuda.check(cuda.cuFuncSetAttribute(
                        kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                        int(launch.dynamicSharedBytes)),
                    "reserving shared memory"));
  std::vector<Allocation> copies;
  SmallVector<uint64_t> addresses;
  for (MutableArrayRef<char> contents : launch.buffers) {
    RB_TRY_ASSIGN(Allocation copy, device.allocate(contents.size()));
    RB_TRY(device.write(copy.span(), contents.data()));
    addresses.push_back(copies.emplace_back(std::move(copy)).span().address);
  }
  SmallVector<const void *> arguments = pointersTo(launch, addresses);
  auto [grid, block] = std::tie(launch.grid, launch.block);
  RB_TRY(cuda.check(
      cuda.cuLaunchKernel(kernel, grid[0], grid[1], grid[2], block[0], block[1],
                          block[2], launch.dynamicSharedBytes, nullptr,
                          const_cast<void **>(arguments.data()), nullptr),
      "launching"));
  RB_TRY(cuda.wait());
  std::vector<char> staging;
  for (auto [copy, contents] : llvm::zip_equal(copies, launch.buffers)) {
    RB_TRY_ASSIGN(const char *data, device.read(copy.span(), staging));
    std::copy_n(data, contents.size(), contents.data());
  }
  return Error::success();
}
#endif
} // namespace

Expected<std::unique_ptr<PtxModule>>
PtxModule::load([[maybe_unused]] Device &device, StringRef ptx) {
#ifdef REWRITE_BENCH_HAS_CUDA
  if (device.info().kind == DeviceKind::Cuda) {
    auto loaded = std::make_unique<CudaModule>(device);
    const CudaDriver &cuda = loaded->cuda;
    RB_TRY(
        cuda.check(cuda.cuModuleLoadDataEx(&loaded->module, ptx.str().c_str(),
                                           0, nullptr, nullptr),
                   "loading PTX"));
    return loaded;
  }
#endif
  auto loaded = std::make_unique<SimulatedModule>();
  RB_TRY_ASSIGN(loaded->module, sim::Module::parse(ptx));
  return loaded;
}
