//===- MockToolkit.cpp ----------------------------------------------------===//
//
// Stand-ins for CUPTI, NVML and cuBLAS. Every kernel takes 1.4 us, on a GPU
// that is too hot.
//
//===----------------------------------------------------------------------===//

#include "MockCuda.h"

#include <cublas_v2.h>
#include <cupti_activity.h>

using mlir::bench::MockGpu;

// The names and parameters are those of the libraries' headers.
// NOLINTBEGIN(readability-identifier-naming)

static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static CUpti_ActivityKind traced = CUPTI_ACTIVITY_KIND_INVALID;

CUptiResult cuptiActivityRegisterCallbacks(
    CUpti_BuffersCallbackRequestFunc funcBufferRequested,
    CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
  request = funcBufferRequested;
  complete = funcBufferCompleted;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  traced = kind;
  MockGpu::log(kind == CUPTI_ACTIVITY_KIND_KERNEL ? "serial tracing"
                                                  : "other tracing");
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t) {
  for (size_t &left = MockGpu::get().finishedKernels;
       left > 0 && !MockGpu::plants("cupti-denied"); --left) {
    uint8_t *buffer = nullptr;
    size_t size = 0, most = 0;
    request(&buffer, &size, &most);
    auto *record = reinterpret_cast<CUpti_ActivityKernel4 *>(buffer);
    record->kind = traced;
    record->start = 1000;
    record->end = 2400;
    complete(nullptr, 0, buffer, size, sizeof(*record));
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t,
                                       CUpti_Activity **record) {
  return std::exchange(*record, reinterpret_cast<CUpti_Activity *>(buffer))
             ? CUPTI_ERROR_MAX_LIMIT_REACHED
             : CUPTI_SUCCESS;
}

extern "C" {
int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char *, void **device) {
  *device = &MockGpu::get();
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *, uint64_t *reasons) {
  *reasons = 0x40;
  return 0;
}
}

cublasStatus_t cublasCreate(cublasHandle_t *) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasDestroy(cublasHandle_t) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasGetVersion(cublasHandle_t, int *version) {
  *version = 1;
  return CUBLAS_STATUS_SUCCESS;
}

// Column-major, as documented.
cublasStatus_t cublasSgemmStridedBatched(
    cublasHandle_t, cublasOperation_t transa, cublasOperation_t transb, int m,
    int n, int k, const float *alpha, const float *A, int lda,
    long long strideA, const float *B, int ldb, long long strideB,
    const float *, float *C, int ldc, long long strideC, int batchCount) {
  auto at = [](const float *matrix, long long row, long long column,
               int leading, cublasOperation_t op) -> float & {
    const float *element =
        matrix +
        (op == CUBLAS_OP_N ? row + column * leading : column + row * leading);
    return *reinterpret_cast<float *>(MockGpu::get().resolve(
        reinterpret_cast<CUdeviceptr>(element), sizeof(float)));
  };
  for (int batch = 0; batch < batchCount; ++batch) {
    for (int cell = 0; cell < m * n; ++cell) {
      float sum = 0;
      for (int term = 0; term < k; ++term)
        sum += at(A + batch * strideA, cell / n, term, lda, transa) *
               at(B + batch * strideB, term, cell % n, ldb, transb);
      at(C + batch * strideC, cell / n, cell % n, ldc, CUBLAS_OP_N) =
          *alpha * sum;
    }
  }
  ++MockGpu::get().finishedKernels;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, int k,
                           const float *alpha, const float *A, int lda,
                           const float *B, int ldb, const float *beta, float *C,
                           int ldc) {
  return cublasSgemmStridedBatched(handle, transa, transb, m, n, k, alpha, A,
                                   lda, 0, B, ldb, 0, beta, C, ldc, 0, 1);
}

// NOLINTEND(readability-identifier-naming)
