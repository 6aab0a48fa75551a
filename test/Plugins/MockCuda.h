//===- MockCuda.h -----------------------------------------------*- C++ -*-===//
//
// A stand-in for the CUDA driver, which runs kernels in the simulator and
// refuses what a driver would. docs/gpu.md lists the environment variables that
// set what it poses as.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TEST_PLUGINS_MOCKCUDA_H
#define REWRITEBENCH_TEST_PLUGINS_MOCKCUDA_H

#include "Runtime/Simulator/Memory.h"

#include <cuda.h>

namespace mlir::bench {

/// The card and its one context.
struct MockGpu {
  static MockGpu &get();

  /// Whether `MOCK_CUDA_FAULT` plants that fault.
  static bool plants(StringRef fault);
  /// Writes a line to standard error if `MOCK_CUDA_LOG` is set.
  static void log(const Twine &line);

  /// What any call fails with: there is no context yet, or a kernel faulted.
  CUresult status() const {
    return hasContext ? fault : CUDA_ERROR_INVALID_CONTEXT;
  }
  /// Likewise, for a call that is not allowed while a stream is captured.
  CUresult statusOutsideCapture() const {
    return isCapturing ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : status();
  }
  /// Null unless the bytes lie within one allocation.
  char *resolve(CUdeviceptr address, size_t size);
  /// The most that a block can have.
  size_t sharedBytes() const;

  unsigned capability = 90;
  int driverVersion = CUDA_VERSION;
  size_t totalBytes = size_t(4) << 30;

  bool hasContext = false, isCapturing = false;
  CUresult fault = CUDA_SUCCESS;
  std::map<CUdeviceptr, std::vector<char>> allocations;
  sim::GlobalMemory memory;
  /// The kernels that the stand-in for CUPTI has not yet reported.
  size_t finishedKernels = 0;
};

inline CUresult requireValid(bool holds) {
  return holds ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace mlir::bench

/// Returns from the enclosing function unless `expr` is a success.
#define MOCK_TRY(expr)                                                         \
  do {                                                                         \
    if (CUresult mockResult = (expr))                                          \
      return mockResult;                                                       \
  } while (false)

#endif // REWRITEBENCH_TEST_PLUGINS_MOCKCUDA_H
