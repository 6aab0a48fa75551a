#include "Devices.h"

#include "RewriteBench/Support/MemoryLimits.h"

#include <map>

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
  RB_TRY(checkThreadsFit(threads.value_or(1)));
  if (kind == DeviceKind::Cuda)
    return openCuda();
  return kind == DeviceKind::Cpu ? openCpu(threads) : openSimulator();
}

Error bench::checkGrid(const Launch &launch) {
  if (!llvm::isInt<32>(launch.blocks))
    return makeError("a grid cannot have {0} blocks", launch.blocks);
  return Error::success();
}

Expected<std::unique_ptr<Program>> Program::specialize(ArrayRef<DeviceTensor>) {
  struct Same : Program {
    explicit Same(Program &general) : general(general) {}
    Error run(ArrayRef<DeviceTensor> buffers) override {
      return general.run(buffers);
    }
    Error enqueue(ArrayRef<DeviceTensor> buffers) override {
      return general.enqueue(buffers);
    }
    Program &general;
  };
  return std::make_unique<Same>(*this);
}

Expected<std::unique_ptr<Program>> Device::record(std::vector<Step> steps) {
  struct Sequence : Program {
    Error run(ArrayRef<DeviceTensor>) override {
      for (const Step &step : steps)
        RB_TRY(step.program->run(step.buffers));
      return Error::success();
    }
    std::vector<Step> steps;
    /// Steps with the same constants, as in a recurrent layer, share one.
    std::map<std::pair<Program *, std::vector<uintptr_t>>,
             std::unique_ptr<Program>>
        specialized;
  };
  auto sequence = std::make_unique<Sequence>();
  for (Step &step : steps) {
    std::vector<uintptr_t> constants;
    for (const DeviceTensor &buffer : step.buffers)
      constants.push_back(buffer.isConstant ? buffer.span.address : 0);
    std::unique_ptr<Program> &program =
        sequence->specialized[{step.program, constants}];
    if (!program) {
      RB_TRY_ASSIGN(program, step.program->specialize(step.buffers));
    }
    step.program = program.get();
  }
  sequence->steps = std::move(steps);
  return sequence;
}

Expected<std::unique_ptr<LaunchClock>> Device::createClock() {
  return makeError("the {0} device cannot time kernels", nameOf(info().kind));
}

Expected<LibraryGemm> Device::loadLibraryGemm(const GemmShape &) {
  return makeError("the {0} device has no vendor's library",
                   nameOf(info().kind));
}
