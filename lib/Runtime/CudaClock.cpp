//===- CudaClock.cpp ------------------------------------------------------===//
//
// Kernel times from CUPTI, or else from a pair of events, which also counts
// some microseconds of the launch itself.
//
//===----------------------------------------------------------------------===//

#include "Cuda.h"

#include <atomic>
#include <cupti_activity.h>

using namespace mlir;
using namespace mlir::bench;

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
    if (cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) !=
        CUPTI_SUCCESS)
      return makeError("CUPTI cannot flush its records");
    return double(totalNs.exchange(0));
  }

  const std::string &problem() const { return cupti.problem; }

private:
  KernelRecords() {
    if (!cupti.problem.empty())
      return;
    CUptiResult result = cupti.cuptiActivityRegisterCallbacks(provide, consume);
    if (result == CUPTI_SUCCESS)
      result = cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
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
    // Every version of the record has its two times in the same place.
    for (CUpti_Activity *record = nullptr;
         self.cupti.cuptiActivityGetNextRecord(buffer, used, &record) ==
         CUPTI_SUCCESS;)
      if (const auto *kernel =
              reinterpret_cast<CUpti_ActivityKernel9 *>(record);
          record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        self.totalNs += kernel->end - kernel->start;
    std::free(buffer);
  }

  Cupti cupti;
  std::atomic<uint64_t> totalNs = 0;
};

/// The driver's management library, whose header not every toolkit has.
struct Nvml : SharedLibrary {
  Nvml() : SharedLibrary({"libnvidia-ml.so.1"}) {}

  int (*initialize)() = find<int()>("nvmlInit_v2");
  int (*findDevice)(const char *, void **) =
      find<int(const char *, void **)>("nvmlDeviceGetHandleByPciBusId_v2");
  int (*readReasons)(void *, uint64_t *) = find<int(void *, uint64_t *)>(
      "nvmlDeviceGetCurrentClocksThrottleReasons");
};

class CudaClock : public LaunchClock {
public:
  CudaClock(const CudaDriver &cuda, Device &device)
      : cuda(cuda), device(device) {}
  CudaClock(const CudaClock &) = delete;
  CudaClock &operator=(const CudaClock &) = delete;
  ~CudaClock() override {
    for (CUevent event : events)
      if (event)
        cuda.cuEventDestroy(event);
  }

  Error open(CUdevice handle);

  StringRef name() const override {
    return whyNotCupti.empty() ? "cupti" : "events";
  }
  std::optional<std::string> note() const override {
    return whyNotCupti.empty()
               ? std::nullopt
               : std::optional("CUPTI is not available, so times include "
                               "launch overhead: " +
                               whyNotCupti);
  }

  Error evictCaches() override {
    if (!flood) {
      RB_TRY_ASSIGN(flood, device.allocate(evictionBytes));
    }
    return device.fill(flood->span(), 0);
  }

  Expected<double> time(function_ref<Error()> work) override;

  std::optional<bool> isThrottled() override {
    // The power cap, and the hardware's and the thermal slowdowns. Not
    // idleness.
    constexpr uint64_t slowdowns = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;
    uint64_t reasons = 0;
    return managed && nvml.readReasons(managed, &reasons) == 0
               ? std::optional((reasons & slowdowns) != 0)
               : std::nullopt;
  }

private:
  const CudaDriver &cuda;
  Device &device;
  std::string whyNotCupti = KernelRecords::get().problem();
  std::array<CUevent, 2> events{};
  std::optional<Allocation> flood;
  Nvml nvml;
  void *managed = nullptr;
};
} // namespace

Error CudaClock::open(CUdevice handle) {
  for (CUevent &event : events)
    RB_TRY(cuda.check(cuda.cuEventCreate(&event, CU_EVENT_DEFAULT),
                      "creating an event"));
  std::array<char, 32> bus{};
  if (!nvml.problem.empty() || nvml.initialize() != 0 ||
      cuda.cuDeviceGetPCIBusId(bus.data(), bus.size(), handle) !=
          CUDA_SUCCESS ||
      nvml.findDevice(bus.data(), &managed) != 0)
    managed = nullptr;
  return Error::success();
}

Expected<double> CudaClock::time(function_ref<Error()> work) {
  if (whyNotCupti.empty()) {
    RB_TRY(cuda.wait());
    RB_TRY(KernelRecords::get().take().takeError());
    RB_TRY(work());
    RB_TRY(cuda.wait());
    RB_TRY_ASSIGN(double total, KernelRecords::get().take());
    if (total > 0)
      return total;
    // Where profiling is forbidden, it starts without complaint and says
    // nothing.
    whyNotCupti = "it records no kernel";
  }
  RB_TRY(
      cuda.check(cuda.cuEventRecord(events[0], nullptr), "recording an event"));
  RB_TRY(work());
  RB_TRY(
      cuda.check(cuda.cuEventRecord(events[1], nullptr), "recording an event"));
  RB_TRY(cuda.wait());
  float milliseconds = 0;
  RB_TRY(
      cuda.check(cuda.cuEventElapsedTime(&milliseconds, events[0], events[1]),
                 "reading an event"));
  return double(milliseconds) * 1e6;
}

Expected<std::unique_ptr<LaunchClock>>
bench::createCudaClock(const CudaDriver &cuda, CUdevice handle,
                       Device &device) {
  auto clock = std::make_unique<CudaClock>(cuda, device);
  RB_TRY(clock->open(handle));
  return clock;
}
