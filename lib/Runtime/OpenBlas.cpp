//===- OpenBlas.cpp -------------------------------------------------------===//
//
// OpenBLAS, to compare our kernels with.
//
//===----------------------------------------------------------------------===//

#include "Devices.h"
#include "SharedLibrary.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct OpenBlasGemm : Program, SharedLibrary {
  explicit OpenBlasGemm(const GemmShape &shape)
      : SharedLibrary({"libopenblas.so.0"}), shape(shape) {}

  Error run(ArrayRef<DeviceTensor> buffers) override {
    constexpr int rowMajor = 101, plain = 111, transposed = 112;
    auto [batch, m, k, n] = shape;
    auto floats = [&](size_t index) {
      return static_cast<float *>(HostDevice::pointerTo(buffers[index].span));
    };
    for (int64_t i = 0; i < batch; ++i)
      sgemm(rowMajor, plain, transposed, int(m), int(n), int(k), 1,
            floats(1) + i * m * k, int(k), floats(2) + i * n * k, int(k), 0,
            floats(0) + i * m * n, int(n));
    return Error::success();
  }

  using Sgemm = void(int, int, int, int, int, int, float, const float *, int,
                     const float *, int, float, float *, int);
  Sgemm *sgemm = find<Sgemm>("cblas_sgemm");
  const char *(*configuration)() = find<const char *()>("openblas_get_config");
  const char *(*core)() = find<const char *()>("openblas_get_corename");
  void (*setThreads)(int) = find<void(int)>("openblas_set_num_threads");
  GemmShape shape;
};
} // namespace

Expected<LibraryGemm> bench::loadOpenBlasGemm(const GemmShape &shape,
                                              std::optional<int64_t> threads) {
  auto gemm = std::make_unique<OpenBlasGemm>(shape);
  if (!gemm->problem.empty())
    return makeError(
        FailureKind::MissingLibrary,
        "cannot load OpenBLAS, which Debian has in libopenblas0: {0}",
        gemm->problem);
  if (threads)
    gemm->setThreads(int(*threads));
  // A release that is older than the CPU picks slow kernels, which this shows.
  std::string library = formatStr(
      "OpenBLAS {0} with its {1} kernels",
      StringRef(gemm->configuration()).split(' ').second.split(' ').first,
      gemm->core());
  return LibraryGemm{std::move(gemm), library};
}
