//===- CudaClock.cpp ------------------------------------------------------===//
//
// Kernel times from CUPTI, or else from a pair of events, which also counts
// some microseconds of the launch itself.
//
//===----------------------------------------------------------------------===//

#include "Cuda.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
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
  std::string whyNotCupti = toString(takeKernelTime().takeError());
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
    RB_TRY(takeKernelTime().takeError());
    RB_TRY(work());
    RB_TRY(cuda.wait());
    RB_TRY_ASSIGN(double total, takeKernelTime());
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
  RB_TRY(cuda.check(cuda.eventElapsedTime(&milliseconds, events[0], events[1]),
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
