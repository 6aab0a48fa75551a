//===- MockCuda.cpp -------------------------------------------------------===//
//
// A stand-in for libcuda that logs launches and runs nothing. It tests how we
// call the driver, not our kernels. MOCK_CUDA_FAULT makes every launch fault.
//
//===----------------------------------------------------------------------===//

#include "MockCuda.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <utility>
#include <vector>

// The names and parameters are cuda.h's.
// NOLINTBEGIN(readability-identifier-naming,performance-no-int-to-ptr)

static std::map<CUdeviceptr, std::vector<char>> &allocations() {
  static std::map<CUdeviceptr, std::vector<char>> all;
  return all;
}

void *resolve(CUdeviceptr address, size_t size) {
  auto next = allocations().upper_bound(address);
  if (next == allocations().begin())
    return nullptr;
  auto &[base, memory] = *--next;
  return address + size <= base + memory.size()
             ? memory.data() + (address - base)
             : nullptr;
}

static CUresult require(bool holds) {
  return holds ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *, CUdevice) {
  return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *, int ordinal) { return require(ordinal == 0); }

CUresult cuGetErrorName(CUresult error, const char **pStr) {
  *pStr = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                                              : "CUDA_ERROR_INVALID_VALUE";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice) {
  return require(std::snprintf(name, len, "Mock GPU") > 0);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice) {
  *pi = attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  *free = *total = size_t(1) << 28;
  return CUDA_SUCCESS;
}

// Device addresses are not host addresses, so using one as such would crash.
CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
  static CUdeviceptr next = CUdeviceptr(1) << 60;
  *dptr = next += CUdeviceptr(1) << 32;
  allocations()[*dptr].resize(bytesize);
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
  return require(allocations().erase(dptr) == 1);
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost,
                      size_t ByteCount) {
  void *to = resolve(dstDevice, ByteCount);
  return require(to && std::memcpy(to, srcHost, ByteCount));
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  void *from = resolve(srcDevice, ByteCount);
  return require(from && std::memcpy(dstHost, from, ByteCount));
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
  if (N >= size_t(256) << 20)
    std::fprintf(stderr, "evict\n");
  void *to = resolve(dstDevice, N);
  return require(to && std::memset(to, uc, N));
}

struct CUmod_st {
  std::string ptx;
};

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned,
                            CUjit_option *, void **) {
  *module = new CUmod_st{static_cast<const char *>(image)};
  return require((*module)->ptx.find(".target sm_90") != std::string::npos);
}

CUresult cuModuleUnload(CUmodule hmod) {
  delete hmod;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod,
                             const char *name) {
  *hfunc = reinterpret_cast<CUfunction>(hmod);
  return require(hmod->ptx.find(std::string(".entry ") + name + "(") !=
                 std::string::npos);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned, unsigned,
                        unsigned blockDimX, unsigned, unsigned, unsigned,
                        CUstream, void **kernelParams, void **) {
  // Every parameter that the PTX declares must be a device pointer.
  const std::string &ptx = reinterpret_cast<CUmodule>(f)->ptx;
  int count = 0;
  for (; ptx.find("_param_" + std::to_string(count)) != std::string::npos;
       ++count)
    if (!resolve(*static_cast<CUdeviceptr *>(kernelParams[count]), 1))
      return CUDA_ERROR_INVALID_VALUE;
  std::fprintf(stderr, "launch: %u blocks of %u threads, %d buffers\n",
               gridDimX, blockDimX, count);
  recordKernel();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice) {
  return require(std::snprintf(pciBusId, len, "0000:01:00.0") > 0);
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
  return require(hEvent != nullptr);
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart,
                            CUevent hEnd) {
  *pMilliseconds = 5.2e-3F;
  return require(hStart != hEnd);
}

CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int value) {
  return require(value <= 227 << 10);
}

struct CUstream_st {
  bool isCapturing = false;
};

CUresult cuStreamCreate(CUstream *phStream, unsigned) {
  *phStream = new CUstream_st;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
  delete hStream;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode) {
  std::fprintf(stderr, "capture\n");
  return require(hStream && !std::exchange(hStream->isCapturing, true));
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *) {
  return require(std::exchange(hStream->isCapturing, false));
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec *, CUgraph,
                                     unsigned long long) {
  return CUDA_SUCCESS;
}
CUresult cuGraphDestroy(CUgraph) { return CUDA_SUCCESS; }
CUresult cuGraphExecDestroy(CUgraphExec) { return CUDA_SUCCESS; }

CUresult cuGraphLaunch(CUgraphExec, CUstream) {
  return require(std::fprintf(stderr, "graph\n") > 0);
}

CUresult cuStreamSynchronize(CUstream) {
  return std::getenv("MOCK_CUDA_FAULT") ? CUDA_ERROR_ILLEGAL_ADDRESS
                                        : CUDA_SUCCESS;
}

// NOLINTEND(readability-identifier-naming,performance-no-int-to-ptr)
