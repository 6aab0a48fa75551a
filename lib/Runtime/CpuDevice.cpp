//===- CpuDevice.cpp ------------------------------------------------------===//
//
// Running kernels on the host's cores.
//
//===----------------------------------------------------------------------===//

#include "CpuClock.h"
#include "Devices.h"

#include "llvm/Support/ThreadPool.h"

#include <atomic>

using namespace mlir;
using namespace mlir::bench;

namespace {
class CpuDevice : public HostDevice {
public:
  explicit CpuDevice(std::optional<int64_t> threads)
      : askedThreads(threads),
        pool(llvm::hardware_concurrency(threads.value_or(0))) {}

  // Tuning results are stored under the name, so it has the number of threads.
  DeviceInfo info() const override {
    unsigned threads = pool.getMaxConcurrency();
    return {DeviceKind::Cpu,
            formatStr("{0}, {1} thread{2}", target().processor, threads,
                      threads == 1 ? "" : "s"),
            freeBytes()};
  }
  Target target() const override { return Target::host(DeviceKind::Cpu); }
  Expected<std::unique_ptr<Program>> load(const Binary &binary) override;
  Expected<std::unique_ptr<LaunchClock>> createClock() override {
    return createCpuClock(sharedWork);
  }
  Expected<LibraryGemm> loadLibraryGemm(const GemmShape &shape) override {
    return loadOpenBlasGemm(shape, askedThreads);
  }

  Error launch(const Launch &launch, HostEntry entry, ArrayRef<void *> buffers,
               ArrayRef<int64_t> scratchSizes);

private:
  std::optional<int64_t> askedThreads;
  llvm::DefaultThreadPool pool;
  SharedWork sharedWork;
  /// Shared by all programs, which run one at a time.
  std::optional<Allocation> scratch;
};

class CpuProgram : public Program {
public:
  CpuProgram(CpuDevice &device, const Binary &binary, HostCode code)
      : device(device), launches(binary.launches),
        scratchSizes(binary.scratchBuffers), code(std::move(code)) {}

  Error run(ArrayRef<DeviceTensor> buffers) override {
    auto pointers =
        llvm::map_to_vector(buffers, [](const DeviceTensor &buffer) {
          return HostDevice::pointerTo(buffer.span);
        });
    for (auto [launch, entry] : llvm::zip_equal(launches, code.entries))
      RB_TRY(device.launch(launch, entry, pointers, scratchSizes));
    return Error::success();
  }

private:
  CpuDevice &device;
  std::vector<Launch> launches;
  std::vector<int64_t> scratchSizes;
  HostCode code;
};
} // namespace

Expected<std::unique_ptr<Program>> CpuDevice::load(const Binary &binary) {
  RB_TRY_ASSIGN(HostCode code, HostCode::link(binary));
  size_t needed = 0;
  auto reserve = [&](ArrayRef<int64_t> sizes, size_t copies) {
    for (int64_t size : sizes)
      needed += copies * llvm::alignTo(size, 64);
  };
  reserve(binary.scratchBuffers, 1);
  for (const Launch &launch : binary.launches)
    reserve(launch.blockBuffers, pool.getMaxConcurrency());
  if (!scratch || scratch->span().size < needed) {
    RB_TRY_ASSIGN(scratch, allocate(needed));
  }
  return std::make_unique<CpuProgram>(*this, binary, std::move(code));
}

Error CpuDevice::launch(const Launch &launch, HostEntry entry,
                        ArrayRef<void *> buffers,
                        ArrayRef<int64_t> scratchSizes) {
  auto *unused = static_cast<char *>(pointerTo(scratch->span()));
  auto withScratch = [&](ArrayRef<void *> arguments, ArrayRef<int64_t> sizes) {
    SmallVector<void *> result(arguments);
    for (int64_t size : sizes)
      result.push_back(std::exchange(unused, unused + llvm::alignTo(size, 64)));
    return result;
  };
  SmallVector<void *> shared = withScratch(buffers, scratchSizes);

  std::atomic<int64_t> next = 0;
  auto work = [&](const SmallVector<void *> &arguments) {
    for (int64_t block = next++; block < launch.blocks; block = next++)
      entry(arguments.data(), &block);
  };
  int64_t threads = std::min<int64_t>(pool.getMaxConcurrency(), launch.blocks);
  if (threads <= 1) {
    work(withScratch(shared, launch.blockBuffers));
    return Error::success();
  }
  SmallVector<double> busyNs(threads);
  auto workAs = [&](int64_t thread, const SmallVector<void *> &arguments) {
    ThreadWatch watch;
    work(arguments);
    busyNs[thread] = watch.nanoseconds();
  };
  for (int64_t helper = 1; helper < threads; ++helper)
    pool.async(workAs, helper, withScratch(shared, launch.blockBuffers));
  workAs(0, withScratch(shared, launch.blockBuffers));
  pool.wait();
  sharedWork.add(launch.blocks, threads, llvm::sum_of(busyNs), busyNs.front());
  return Error::success();
}

std::unique_ptr<Device> bench::openCpu(std::optional<int64_t> threads) {
  return std::make_unique<CpuDevice>(threads);
}
