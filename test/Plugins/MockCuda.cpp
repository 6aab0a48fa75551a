//===- MockCuda.cpp -------------------------------------------------------===//
//
// The stand-in driver's device, memory and events.
//
//===----------------------------------------------------------------------===//

#include "MockCuda.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::bench;
using llvm::sys::Process;

MockGpu &MockGpu::get() {
  static MockGpu gpu = [] {
    MockGpu posing;
    auto read = [](StringRef name, auto &number) {
      if (std::optional<std::string> text = Process::GetEnv(name);
          text && !llvm::to_integer(StringRef(*text).ltrim("sm_"), number))
        llvm::reportFatalUsageError(name + " is not a number");
    };
    read("MOCK_CUDA_ARCH", posing.capability);
    read("MOCK_CUDA_DRIVER", posing.driverVersion);
    read("MOCK_CUDA_MEMORY", posing.totalBytes);
    return posing;
  }();
  return gpu;
}

bool MockGpu::plants(StringRef fault) {
  return Process::GetEnv("MOCK_CUDA_FAULT") == fault;
}

void MockGpu::log(const Twine &line) {
  if (Process::GetEnv("MOCK_CUDA_LOG"))
    llvm::errs() << (line + "\n").str();
}

char *MockGpu::resolve(CUdeviceptr address, size_t size) {
  char *data = nullptr;
  memory.access(address, size, sim::Access::Read, data);
  return data;
}

size_t MockGpu::sharedBytes() const {
  if (capability == 90 || capability == 100)
    return 227 << 10;
  if (capability < 80)
    return 64 << 10;
  return (capability == 80 ? 163 : 99) << 10;
}

/// Calls `use` with the bytes at `address`.
static CUresult withMemory(CUdeviceptr address, size_t size,
                           function_ref<void(char *)> use) {
  MOCK_TRY(MockGpu::get().statusOutsideCapture());
  char *data = MockGpu::get().resolve(address, size);
  if (data)
    use(data);
  return requireValid(data != nullptr);
}

// The names and parameters are cuda.h's.
// NOLINTBEGIN(readability-identifier-naming)

/// By this, rewrite-bench knows to say that no GPU was used.
extern "C" void rewriteBenchStandIn() {}

CUresult cuDriverGetVersion(int *driverVersion) {
  *driverVersion = MockGpu::get().driverVersion;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags) { return requireValid(Flags == 0); }

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return requireValid(ordinal == 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice) {
  *pctx = reinterpret_cast<CUcontext>(&MockGpu::get());
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  MockGpu::get().hasContext = ctx != nullptr;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
#define MOCK_NAME(name)                                                        \
  {                                                                            \
    name, #name                                                                \
  }
  static const std::map<CUresult, const char *> names{
      MOCK_NAME(CUDA_ERROR_ILLEGAL_ADDRESS),
      MOCK_NAME(CUDA_ERROR_INVALID_CONTEXT),
      MOCK_NAME(CUDA_ERROR_INVALID_PTX),
      MOCK_NAME(CUDA_ERROR_INVALID_VALUE),
      MOCK_NAME(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES),
      MOCK_NAME(CUDA_ERROR_NOT_FOUND),
      MOCK_NAME(CUDA_ERROR_OUT_OF_MEMORY),
      MOCK_NAME(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED),
      MOCK_NAME(CUDA_ERROR_UNSUPPORTED_PTX_VERSION)};
  *pStr = names.contains(error) ? names.at(error) : nullptr;
  return requireValid(*pStr != nullptr);
}

CUresult cuDeviceGetName(char *name, int len, CUdevice) {
  return requireValid(std::snprintf(name, len,
                                    "a stand-in for sm_%u (not a GPU)",
                                    MockGpu::get().capability) > 0);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice) {
  bool isMajor = attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  unsigned capability = MockGpu::get().capability;
  *pi = int(isMajor ? capability / 10 : capability % 10);
  return requireValid(isMajor ||
                      attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice) {
  return requireValid(std::snprintf(pciBusId, len, "0000:01:00.0") > 0);
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  *free = *total = MockGpu::get().totalBytes;
  for (const auto &[address, contents] : MockGpu::get().allocations)
    *free -= contents.size();
  return MockGpu::get().status();
}

// Device addresses are not host addresses, so using one as such would crash.
// They are no better aligned than CUDA promises.
CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
  static CUdeviceptr next = (CUdeviceptr(1) << 60) + 256;
  MockGpu &gpu = MockGpu::get();
  size_t free = 0, total = 0;
  MOCK_TRY(gpu.statusOutsideCapture());
  MOCK_TRY(cuMemGetInfo(&free, &total));
  MOCK_TRY(requireValid(bytesize > 0));
  if (bytesize > free)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *dptr = next += CUdeviceptr(1) << 36;
  std::vector<char> &contents = gpu.allocations[*dptr];
  contents.assign(bytesize, '\x7F');
  gpu.memory.add(
      {"an allocation", *dptr, contents, sim::GlobalMemory::Role::Any});
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
  MockGpu::get().memory.remove(dptr);
  return requireValid(MockGpu::get().allocations.erase(dptr) == 1);
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost,
                      size_t ByteCount) {
  return withMemory(dstDevice, ByteCount,
                    [&](char *to) { std::memcpy(to, srcHost, ByteCount); });
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  return withMemory(srcDevice, ByteCount, [&](char *from) {
    std::copy_n(from, ByteCount, static_cast<char *>(dstHost));
  });
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
  if (N >= size_t(256) << 20)
    MockGpu::log("evict");
  return withMemory(dstDevice, N, [&](char *to) { std::memset(to, uc, N); });
}

struct CUevent_st {};

CUresult cuEventCreate(CUevent *phEvent, unsigned) {
  *phEvent = new CUevent_st;
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
  delete hEvent;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream) {
  return requireValid(hEvent != nullptr);
}

// Like a driver before R570, it has only the first version of this.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart,
                                       CUevent hEnd) {
  *pMilliseconds = 5.2e-3F;
  return requireValid(hStart != hEnd);
}

// NOLINTEND(readability-identifier-naming)
