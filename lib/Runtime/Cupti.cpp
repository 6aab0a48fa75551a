//===- Cupti.cpp ----------------------------------------------------------===//
//
// The times of kernels, from CUPTI's activity records.
//
//===----------------------------------------------------------------------===//

#include "Cuda.h"

using namespace mlir;
using namespace mlir::bench;

#ifndef REWRITE_BENCH_HAS_CUPTI

Expected<double> bench::takeKernelTime() {
  return makeError("this build was made without it");
}

#else

#include <atomic>
#include <cupti_activity.h>

namespace {
struct Cupti : SharedLibrary {
  Cupti() : SharedLibrary(toolkitLibrary("cupti")) {}

  RB_ENTRY_POINT(cuptiActivityRegisterCallbacks);
  RB_ENTRY_POINT(cuptiActivityEnable);
  RB_ENTRY_POINT(cuptiActivityFlushAll);
  RB_ENTRY_POINT(cuptiActivityGetNextRecord);
};

/// The kernels that have finished since it was last asked. CUPTI's callbacks
/// take no argument of ours, so a process has just one.
class KernelRecords {
public:
  static KernelRecords &get() {
    static KernelRecords records;
    return records;
  }

  /// Their total nanoseconds.
  Expected<double> take() {
    if (!cupti.problem.empty())
      return makeError("{0}", cupti.problem);
    if (cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) !=
        CUPTI_SUCCESS)
      return makeError("CUPTI cannot flush its records");
    return double(totalNs.exchange(0));
  }

private:
  KernelRecords() {
    if (!cupti.problem.empty())
      return;
    CUptiResult result = cupti.cuptiActivityRegisterCallbacks(provide, consume);
    // Our launches are serial, and tracing concurrent ones instruments them.
    if (result == CUPTI_SUCCESS)
      result = cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_KERNEL);
    if (result != CUPTI_SUCCESS)
      cupti.problem = formatStr("it fails with error {0}", int(result));
  }

  static void provide(uint8_t **buffer, size_t *size, size_t *maxRecords) {
    *size = 1 << 16;
    *maxRecords = 0;
    *buffer = static_cast<uint8_t *>(llvm::safe_malloc(*size));
  }

  static void consume(CUcontext, uint32_t, uint8_t *buffer, size_t,
                      size_t used) {
    KernelRecords &self = get();
    // Every toolkit declares this version of the record, and all later versions
    // have the two times in the same place.
    for (CUpti_Activity *record = nullptr;
         self.cupti.cuptiActivityGetNextRecord(buffer, used, &record) ==
         CUPTI_SUCCESS;)
      if (const auto *kernel =
              reinterpret_cast<CUpti_ActivityKernel4 *>(record);
          record->kind == CUPTI_ACTIVITY_KIND_KERNEL)
        self.totalNs += kernel->end - kernel->start;
    std::free(buffer);
  }

  Cupti cupti;
  std::atomic<uint64_t> totalNs = 0;
};
} // namespace

Expected<double> bench::takeKernelTime() { return KernelRecords::get().take(); }

#endif // REWRITE_BENCH_HAS_CUPTI
