//===- CpuDevice.cpp ------------------------------------------------------===//
//
// Running kernels on the host's cores.
//
//===----------------------------------------------------------------------===//

#include "BlockPool.h"
#include "CpuClock.h"
#include "Devices.h"
#include "RewriteBench/Support/MemoryLimits.h"

#include <map>

using namespace mlir;
using namespace mlir::bench;

namespace {
class CpuDevice : public HostDevice {
public:
  explicit CpuDevice(std::optional<int64_t> threads)
      : askedThreads(threads),
        pool(threads.value_or(defaultThreads().compute_thread_count())) {}

  // Tuning results are stored under the name, so it has the number of threads.
  DeviceInfo info() const override {
    return {DeviceKind::Cpu,
            formatStr("{0}, {1} thread{2}", target().processor, pool.threads(),
                      pool.threads() == 1 ? "" : "s"),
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

  /// Shared by all programs, which run one at a time.
  char *scratchMemory() const {
    return static_cast<char *>(
        pointerTo(scratch ? scratch->span() : DeviceSpan()));
  }
  /// The blocks' own buffers are taken from `unused`.
  void launch(const Launch &launch, HostEntry entry, ArrayRef<void *> arguments,
              char *unused);

private:
  std::optional<int64_t> askedThreads;
  BlockPool pool;
  SharedWork sharedWork;
  std::optional<Allocation> scratch;
};

class CpuProgram : public Program {
public:
  CpuProgram(CpuDevice &device, std::vector<Launch> launches,
             std::vector<int64_t> scratchSizes, HostCode code)
      : device(device), launches(std::move(launches)),
        scratchSizes(std::move(scratchSizes)), code(std::move(code)) {}

  Error run(ArrayRef<DeviceTensor> buffers) override {
    runLaunches(buffers, /*kept=*/false);
    return Error::success();
  }
  Expected<std::unique_ptr<Program>>
  specialize(ArrayRef<DeviceTensor> buffers) override;

private:
  /// Runs the launches whose results are kept, or else all the others.
  void runLaunches(ArrayRef<DeviceTensor> buffers, bool kept);

  CpuDevice &device;
  std::vector<Launch> launches;
  std::vector<int64_t> scratchSizes;
  HostCode code;
  /// Packed copies of constant buffers, in place of these scratch buffers.
  std::map<size_t, Allocation> copies;
};
} // namespace

static size_t totalSize(ArrayRef<int64_t> sizes) {
  size_t total = 0;
  for (int64_t size : sizes)
    total += llvm::alignTo(size, 64);
  return total;
}

static void *takeScratch(char *&unused, int64_t size) {
  return std::exchange(unused, unused + totalSize(size));
}

Expected<std::unique_ptr<Program>> CpuDevice::load(const Binary &binary) {
  RB_TRY_ASSIGN(HostCode code, HostCode::link(binary));
  size_t perThread = 0;
  for (const Launch &launch : binary.launches)
    perThread = std::max(perThread, totalSize(launch.blockBuffers));
  size_t needed = totalSize(binary.scratchBuffers) + perThread * pool.threads();
  if (!scratch || scratch->span().size < needed) {
    RB_TRY_ASSIGN(scratch, allocate(needed));
  }
  return std::make_unique<CpuProgram>(*this, binary.launches,
                                      binary.scratchBuffers, std::move(code));
}

void CpuDevice::launch(const Launch &launch, HostEntry entry,
                       ArrayRef<void *> arguments, char *unused) {
  auto argumentsOf = [&](int64_t thread) {
    SmallVector<void *, 16> result(arguments);
    char *own = unused + thread * totalSize(launch.blockBuffers);
    for (int64_t size : launch.blockBuffers)
      result.push_back(takeScratch(own, size));
    return result;
  };
  int64_t threads = std::min(pool.threads(), launch.blocks);
  if (threads <= 1) {
    auto own = argumentsOf(0);
    for (int64_t block = 0; block < launch.blocks; ++block)
      entry(own.data(), &block);
    return;
  }
  auto work = [&](int64_t thread) {
    auto own = argumentsOf(thread);
    while (std::optional<int64_t> block = pool.take(thread))
      entry(own.data(), &*block);
  };
  if (!sharedWork.isTimed)
    return pool.run(launch.blocks, work);
  SmallVector<double> busyNs(pool.threads());
  ThreadWatch caller;
  pool.run(launch.blocks, [&](int64_t thread) {
    ThreadWatch watch;
    work(thread);
    busyNs[thread] += watch.nanoseconds();
  });
  sharedWork.add(launch.blocks, threads, llvm::sum_of(busyNs),
                 caller.nanoseconds());
}

void CpuProgram::runLaunches(ArrayRef<DeviceTensor> buffers, bool kept) {
  auto arguments =
      llvm::map_to_vector<16>(buffers, [](const DeviceTensor &buffer) {
        return HostDevice::pointerTo(buffer.span);
      });
  char *unused = device.scratchMemory();
  for (auto [number, size] : llvm::enumerate(scratchSizes))
    arguments.push_back(copies.contains(number)
                            ? HostDevice::pointerTo(copies.at(number).span())
                            : takeScratch(unused, size));
  for (auto [launch, entry] : llvm::zip_equal(launches, code.entries))
    if (kept == (launch.packing && copies.contains(launch.packing->scratch)))
      device.launch(launch, entry, arguments, unused);
}

Expected<std::unique_ptr<Program>>
CpuProgram::specialize(ArrayRef<DeviceTensor> buffers) {
  auto program =
      std::make_unique<CpuProgram>(device, launches, scratchSizes, code);
  for (const Launch &launch : launches) {
    if (!launch.packing ||
        !llvm::all_of(launch.packing->inputs,
                      [&](size_t input) { return buffers[input].isConstant; }))
      continue;
    size_t number = launch.packing->scratch;
    RB_TRY_ASSIGN(Allocation copy, device.allocate(scratchSizes[number]));
    program->copies.emplace(number, std::move(copy));
  }
  program->runLaunches(buffers, /*kept=*/true);
  return program;
}

std::unique_ptr<Device> bench::openCpu(std::optional<int64_t> threads) {
  return std::make_unique<CpuDevice>(threads);
}
