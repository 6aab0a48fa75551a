//===- Cuda.h ---------------------------------------------------*- C++ -*-===//
//
// The CUDA driver, and what is built on it besides the device.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_CUDA_H
#define REWRITEBENCH_LIB_RUNTIME_CUDA_H

#include "RewriteBench/Runtime/Device.h"
#include "SharedLibrary.h"

#include <cuda.h>

namespace mlir::bench {

struct CudaDriver : SharedLibrary {
  CudaDriver() : SharedLibrary({"libcuda.so.1"}) {}

  RB_ENTRY_POINT(cuDriverGetVersion);
  RB_ENTRY_POINT(cuInit);
  RB_ENTRY_POINT(cuGetErrorName);
  RB_ENTRY_POINT(cuDeviceGet);
  RB_ENTRY_POINT(cuDeviceGetName);
  RB_ENTRY_POINT(cuDeviceGetAttribute);
  RB_ENTRY_POINT(cuDeviceGetPCIBusId);
  RB_ENTRY_POINT(cuDevicePrimaryCtxRetain);
  RB_ENTRY_POINT(cuCtxSetCurrent);
  RB_ENTRY_POINT(cuStreamSynchronize);
  RB_ENTRY_POINT(cuMemGetInfo);
  RB_ENTRY_POINT(cuMemAlloc);
  RB_ENTRY_POINT(cuMemFree);
  RB_ENTRY_POINT(cuMemcpyHtoD);
  RB_ENTRY_POINT(cuMemcpyDtoH);
  RB_ENTRY_POINT(cuMemsetD8);
  RB_ENTRY_POINT(cuModuleLoadDataEx);
  RB_ENTRY_POINT(cuModuleUnload);
  RB_ENTRY_POINT(cuModuleGetFunction);
  RB_ENTRY_POINT(cuLaunchKernel);
  RB_ENTRY_POINT(cuFuncSetAttribute);
  RB_ENTRY_POINT(cuStreamCreate);
  RB_ENTRY_POINT(cuStreamDestroy);
  RB_ENTRY_POINT(cuStreamBeginCapture);
  RB_ENTRY_POINT(cuStreamEndCapture);
  RB_ENTRY_POINT(cuGraphInstantiateWithFlags);
  RB_ENTRY_POINT(cuGraphLaunch);
  RB_ENTRY_POINT(cuGraphDestroy);
  RB_ENTRY_POINT(cuGraphExecDestroy);
  RB_ENTRY_POINT(cuEventCreate);
  RB_ENTRY_POINT(cuEventDestroy);
  RB_ENTRY_POINT(cuEventRecord);
  /// CUDA 13's header renames this to a version that drivers before R570 lack.
  decltype(&::cuEventElapsedTime) eventElapsedTime =
      find<decltype(::cuEventElapsedTime)>("cuEventElapsedTime");
  /// Only the tests' stand-in, which runs kernels in the simulator, has this.
  bool isStandIn = has("rewriteBenchStandIn");

  Error check(CUresult result, const Twine &action) const;
  Error wait() const { return check(cuStreamSynchronize(nullptr), "running"); }
};

/// Where a library of the CUDA Toolkit may be: on the loader's path, or where
/// the build found it. Its version is the toolkit's.
std::vector<std::string> toolkitLibrary(StringRef name);

/// The nanoseconds of the kernels that have finished since the last call,
/// according to CUPTI. The first call starts the tracing.
Expected<double> takeKernelTime();

Expected<std::unique_ptr<LaunchClock>>
createCudaClock(const CudaDriver &cuda, CUdevice handle, Device &device);
Expected<LibraryGemm> loadCublasGemm(const CudaDriver &cuda,
                                     const GemmShape &shape);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_RUNTIME_CUDA_H
