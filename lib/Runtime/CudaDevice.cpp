//===- CudaDevice.cpp -----------------------------------------------------===//
//
// Running PTX through the CUDA driver, which is opened at run time so that
// one build works with and without a GPU.
//
//===----------------------------------------------------------------------===//

#include "Devices.h"

using namespace mlir;
using namespace mlir::bench;

#ifndef REWRITE_BENCH_HAS_CUDA

Expected<std::unique_ptr<Device>> bench::openCuda() {
  return makeError(
      "this build was made without a CUDA Toolkit of 11.4 or later");
}

#else

#include "Cuda.h"
#include "RewriteBench/Support/Config.h"
#include "llvm/ADT/ScopeExit.h"

Error CudaDriver::check(CUresult result, const Twine &action) const {
  if (result == CUDA_SUCCESS)
    return Error::success();
  const char *name = nullptr;
  cuGetErrorName(result, &name);
  return makeError("{0} while {1}", name ? name : "an unknown CUDA error",
                   action.str());
}

std::vector<std::string> bench::toolkitLibrary(StringRef name) {
  std::string major = formatStr("lib{0}.so.{1}", name, CUDA_VERSION / 1000),
              minor = formatStr("{0}.{1}", major, CUDA_VERSION % 1000 / 10);
  std::vector<std::string> paths;
  // Before CUDA 12, CUPTI's name has the minor version too.
  for (const std::string &file : {minor, major})
    for (const char *folder :
         {"", REWRITE_BENCH_CUDA_ROOT "/extras/CUPTI/lib64/",
          REWRITE_BENCH_CUDA_ROOT "/lib64/"})
      paths.push_back(folder + file);
  return paths;
}

namespace {

class CudaProgram : public Program {
public:
  CudaProgram(const CudaDriver &cuda, CUmodule module)
      : cuda(cuda), module(module) {}
  CudaProgram(const CudaProgram &) = delete;
  CudaProgram &operator=(const CudaProgram &) = delete;
  ~CudaProgram() override { cuda.cuModuleUnload(module); }

  Error add(const Launch &launch) {
    RB_TRY(checkGrid(launch));
    CUfunction &function = launches.emplace_back(launch, nullptr).second;
    RB_TRY(cuda.check(
        cuda.cuModuleGetFunction(&function, module, launch.entry.c_str()),
        "finding a kernel"));
    return cuda.check(
        cuda.cuFuncSetAttribute(function,
                                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                int(launch.dynamicSharedBytes)),
        "reserving shared memory");
  }

  Error run(ArrayRef<DeviceTensor> buffers) override {
    RB_TRY(enqueue(buffers));
    return cuda.wait();
  }

  Error enqueue(ArrayRef<DeviceTensor> buffers) override {
    return enqueueOn(nullptr, buffers);
  }

  Error enqueueOn(CUstream stream, ArrayRef<DeviceTensor> buffers) {
    auto addresses =
        llvm::map_to_vector(buffers, [](const DeviceTensor &buffer) {
          return CUdeviceptr(buffer.span.address);
        });
    for (const Allocation &memory : scratch)
      addresses.push_back(memory.span().address);
    auto arguments = llvm::map_to_vector(
        addresses, [](CUdeviceptr &address) -> void * { return &address; });
    for (auto &[launch, function] : launches)
      RB_TRY(cuda.check(cuda.cuLaunchKernel(function, launch.blocks, 1, 1,
                                            launch.threads, 1, 1,
                                            launch.dynamicSharedBytes, stream,
                                            arguments.data(), nullptr),
                        "launching"));
    return Error::success();
  }

  std::vector<Allocation> scratch;

private:
  const CudaDriver &cuda;
  CUmodule module;
  std::vector<std::pair<Launch, CUfunction>> launches;
};

class CudaGraph : public Program {
public:
  CudaGraph(const CudaDriver &cuda, CUgraphExec graph)
      : cuda(cuda), graph(graph) {}
  CudaGraph(const CudaGraph &) = delete;
  CudaGraph &operator=(const CudaGraph &) = delete;
  ~CudaGraph() override { cuda.cuGraphExecDestroy(graph); }

  Error enqueue(ArrayRef<DeviceTensor>) override {
    return cuda.check(cuda.cuGraphLaunch(graph, nullptr), "launching a graph");
  }
  Error run(ArrayRef<DeviceTensor> buffers) override {
    RB_TRY(enqueue(buffers));
    return cuda.wait();
  }

private:
  const CudaDriver &cuda;
  CUgraphExec graph;
};

class CudaDevice : public Device {
public:
  Error open();

  DeviceInfo info() const override { return description; }
  Target target() const override {
    Target target = Target::cuda(major, minor);
    // `wgmma` came with CUDA 12.
    target.isHopper &= driverVersion >= 12000;
    return target;
  }

  Expected<Allocation> allocate(size_t bytes) override {
    CUdeviceptr address = 0;
    RB_TRY(cuda.check(cuda.cuMemAlloc(&address, std::max<size_t>(bytes, 1)),
                      "allocating " + Twine(bytes) + " bytes"));
    return Allocation({address, bytes},
                      [this, address] { cuda.cuMemFree(address); });
  }
  Error write(DeviceSpan to, const char *from) override {
    return cuda.check(cuda.cuMemcpyHtoD(to.address, from, to.size),
                      "copying to the GPU");
  }
  Error fill(DeviceSpan to, uint8_t byte) override {
    return cuda.check(cuda.cuMemsetD8(to.address, byte, to.size),
                      "filling a buffer");
  }
  Expected<const char *> read(DeviceSpan from,
                              std::vector<char> &staging) override {
    staging.resize(from.size);
    RB_TRY(
        cuda.check(cuda.cuMemcpyDtoH(staging.data(), from.address, from.size),
                   "copying from the GPU"));
    return staging.data();
  }
  Expected<std::unique_ptr<Program>> load(const Binary &binary) override;
  Expected<std::unique_ptr<Program>> record(std::vector<Step> steps) override;
  Expected<std::unique_ptr<LaunchClock>> createClock() override {
    return createCudaClock(cuda, device, *this);
  }
  Expected<LibraryGemm> loadLibraryGemm(const GemmShape &shape) override {
    return loadCublasGemm(cuda, shape);
  }

private:
  CudaDriver cuda;
  CUdevice device = 0;
  DeviceInfo description;
  int driverVersion = 0, major = 0, minor = 0;
};
} // namespace

Error CudaDevice::open() {
  // An old driver lacks entry points too, but its age is the better message.
  constexpr int oldestDriver = 11040;
  if (cuda.cuDriverGetVersion &&
      cuda.cuDriverGetVersion(&driverVersion) == CUDA_SUCCESS &&
      driverVersion < oldestDriver)
    return makeError("the driver is for CUDA {0}.{1}, and the oldest that "
                     "works is for 11.4 (R470)",
                     driverVersion / 1000, driverVersion % 1000 / 10);
  if (!cuda.problem.empty())
    return makeError("no CUDA driver: {0}", cuda.problem);
  CUcontext context = nullptr;
  std::array<char, 256> name{};
  size_t free = 0, total = 0;
  auto check = [&](CUresult result) {
    return cuda.check(result, "opening the GPU");
  };
  RB_TRY(check(cuda.cuInit(0)));
  RB_TRY(check(cuda.cuDeviceGet(&device, 0)));
  RB_TRY(check(cuda.cuDeviceGetName(name.data(), name.size(), device)));
  RB_TRY(check(cuda.cuDeviceGetAttribute(
      &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)));
  RB_TRY(check(cuda.cuDeviceGetAttribute(
      &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)));
  RB_TRY(check(cuda.cuDevicePrimaryCtxRetain(&context, device)));
  RB_TRY(check(cuda.cuCtxSetCurrent(context)));
  RB_TRY(check(cuda.cuMemGetInfo(&free, &total)));
  description = {DeviceKind::Cuda, name.data(), int64_t(free), cuda.isStandIn};
  return Error::success();
}

Expected<std::unique_ptr<Program>> CudaDevice::load(const Binary &binary) {
  std::array<char, 4096> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER,
                     CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void *, 2> values{log.data(), llvm::bit_cast<void *>(log.size())};
  CUmodule module = nullptr;
  CUresult result =
      cuda.cuModuleLoadDataEx(&module, binary.image.c_str(), options.size(),
                              options.data(), values.data());
  RB_TRY(cuda.check(result, Twine("loading PTX ") + log.data()));
  auto program = std::make_unique<CudaProgram>(cuda, module);
  for (const Launch &launch : binary.launches)
    RB_TRY(program->add(launch));
  for (int64_t bytes : binary.scratchBuffers) {
    RB_TRY_ASSIGN(Allocation memory, allocate(bytes));
    program->scratch.push_back(std::move(memory));
  }
  return program;
}

Expected<std::unique_ptr<Program>> CudaDevice::record(std::vector<Step> steps) {
  auto check = [&](CUresult result) {
    return cuda.check(result, "recording a graph");
  };
  // The default stream cannot be captured.
  CUstream stream = nullptr;
  RB_TRY(check(cuda.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING)));
  llvm::scope_exit destroyStream([&] { cuda.cuStreamDestroy(stream); });
  RB_TRY(check(
      cuda.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)));
  auto enqueueAll = [&]() -> Error {
    for (const Step &step : steps)
      RB_TRY(static_cast<CudaProgram *>(step.program)
                 ->enqueueOn(stream, step.buffers));
    return Error::success();
  };
  // The capture ends after an error too, since most calls fail while it lasts.
  Error enqueued = enqueueAll();
  CUgraph graph = nullptr;
  CUresult ended = cuda.cuStreamEndCapture(stream, &graph);
  llvm::scope_exit destroyGraph([&] {
    if (graph)
      cuda.cuGraphDestroy(graph);
  });
  RB_TRY(std::move(enqueued));
  RB_TRY(check(ended));
  CUgraphExec ready = nullptr;
  RB_TRY(check(cuda.cuGraphInstantiateWithFlags(&ready, graph, 0)));
  return std::make_unique<CudaGraph>(cuda, ready);
}

Expected<std::unique_ptr<Device>> bench::openCuda() {
  auto device = std::make_unique<CudaDevice>();
  RB_TRY(device->open());
  return device;
}

#endif // REWRITE_BENCH_HAS_CUDA
