//===- Cublas.cpp ---------------------------------------------------------===//
//
// cuBLAS, to compare our kernels with. Its default mode keeps to f32.
//
//===----------------------------------------------------------------------===//

#include "Cuda.h"

using namespace mlir;
using namespace mlir::bench;

#ifndef REWRITE_BENCH_HAS_CUBLAS

Expected<LibraryGemm> bench::loadCublasGemm(const CudaDriver &,
                                            const GemmShape &) {
  return makeError("this build was made without cuBLAS");
}

#else

#include <cublas_v2.h>

namespace {
class CublasGemm : public Program, public SharedLibrary {
public:
  CublasGemm(const CudaDriver &cuda, const GemmShape &shape)
      : SharedLibrary(toolkitLibrary("cublas")), cuda(cuda), shape(shape) {}
  CublasGemm(const CublasGemm &) = delete;
  CublasGemm &operator=(const CublasGemm &) = delete;
  ~CublasGemm() override {
    if (handle)
      cublasDestroy(handle);
  }

  Expected<std::string> open() {
    if (!problem.empty())
      return makeError(FailureKind::MissingLibrary, "cannot load cuBLAS: {0}",
                       problem);
    int version = 0;
    RB_TRY(check(cublasCreate(&handle)));
    RB_TRY(check(cublasGetVersion(handle, &version)));
    return formatStr("cuBLAS {0}", version);
  }

  Error run(ArrayRef<DeviceTensor> buffers) override {
    RB_TRY(enqueue(buffers));
    return cuda.wait();
  }

  // cuBLAS is column-major, so this is the transpose of C: B times A
  // transposed.
  Error enqueue(ArrayRef<DeviceTensor> buffers) override {
    auto [batch, m, k, n] = shape;
    auto floats = [&](size_t index) {
      return llvm::bit_cast<float *>(buffers[index].span.address);
    };
    float one = 1, zero = 0;
    if (batch == 1)
      return check(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, int(n), int(m),
                               int(k), &one, floats(2), int(k), floats(1),
                               int(k), &zero, floats(0), int(n)));
    return check(cublasSgemmStridedBatched(
        handle, CUBLAS_OP_T, CUBLAS_OP_N, int(n), int(m), int(k), &one,
        floats(2), int(k), n * k, floats(1), int(k), m * k, &zero, floats(0),
        int(n), m * n, int(batch)));
  }

private:
  static Error check(cublasStatus_t status) {
    return status == CUBLAS_STATUS_SUCCESS
               ? Error::success()
               : makeError("cuBLAS fails with status {0}", int(status));
  }

  RB_ENTRY_POINT(cublasCreate);
  RB_ENTRY_POINT(cublasDestroy);
  RB_ENTRY_POINT(cublasGetVersion);
  RB_ENTRY_POINT(cublasSgemm);
  RB_ENTRY_POINT(cublasSgemmStridedBatched);

  const CudaDriver &cuda;
  GemmShape shape;
  cublasHandle_t handle = nullptr;
};
} // namespace

Expected<LibraryGemm> bench::loadCublasGemm(const CudaDriver &cuda,
                                            const GemmShape &shape) {
  auto gemm = std::make_unique<CublasGemm>(cuda, shape);
  RB_TRY_ASSIGN(std::string library, gemm->open());
  return LibraryGemm{std::move(gemm), library};
}

#endif // REWRITE_BENCH_HAS_CUBLAS
