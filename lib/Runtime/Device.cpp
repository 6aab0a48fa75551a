#include "Devices.h"

using namespace mlir;
using namespace mlir::bench;

Expected<std::unique_ptr<Device>> bench::openDevice(DeviceKind kind) {
  return openDevice(kind, std::nullopt);
}

Expected<std::unique_ptr<Device>>
bench::openDevice(DeviceKind kind, std::optional<int64_t> threads) {
  if (threads && (*threads < 1 || *threads > maxCpuThreads))
    return makeError("kernels run on 1 to {0} threads, not {1}", maxCpuThreads,
                     *threads);
  if (kind == DeviceKind::Cuda)
    return openCuda();
  return kind == DeviceKind::Cpu ? openCpu(threads) : openSimulator();
}

Error bench::checkGrid(const Launch &launch) {
  if (!llvm::isInt<32>(launch.blocks))
    return makeError("a grid cannot have {0} blocks", launch.blocks);
  return Error::success();
}

Expected<std::unique_ptr<Program>> Device::record(std::vector<Step> steps) {
  struct Sequence : Program {
    explicit Sequence(std::vector<Step> steps) : steps(std::move(steps)) {}
    Error run(ArrayRef<DeviceTensor>) override {
      for (const Step &step : steps)
        RB_TRY(step.program->run(step.buffers));
      return Error::success();
    }
    std::vector<Step> steps;
  };
  return std::make_unique<Sequence>(std::move(steps));
}

Expected<std::unique_ptr<LaunchClock>> Device::createClock() {
  return makeError("the {0} device cannot time kernels", nameOf(info().kind));
}

Expected<LibraryGemm> Device::loadLibraryGemm(const GemmShape &) {
  return makeError("the {0} device has no vendor's library",
                   nameOf(info().kind));
}
