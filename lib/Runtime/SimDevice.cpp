//===- SimDevice.cpp ------------------------------------------------------===//
//
// The simulator as a device. It is given the PTX that a Hopper GPU would be.
//
//===----------------------------------------------------------------------===//

#include "Devices.h"
#include "Simulator/Launch.h"

using namespace mlir;
using namespace mlir::bench;
using Role = sim::GlobalMemory::Role;

namespace {
struct SimProgram : Program {
  Error run(ArrayRef<DeviceTensor> buffers) override;

  sim::Module module;
  std::vector<Launch> launches;
  std::vector<Allocation> scratch;
};

struct SimDevice : HostDevice {
  DeviceInfo info() const override {
    return {DeviceKind::Sim, "GPU code simulated on the host", freeBytes(),
            /*isSimulated=*/true};
  }
  Target target() const override { return Target::host(DeviceKind::Sim); }
  Expected<std::unique_ptr<Program>> load(const Binary &binary) override;
};
} // namespace

Error SimProgram::run(ArrayRef<DeviceTensor> buffers) {
  sim::GlobalMemory memory;
  SmallVector<uint64_t> addresses;
  auto add = [&](DeviceSpan span, Role role, DType dtype) {
    // Buffers lie far apart, so that an access past one reaches no other. Each
    // is no better aligned than it is on the host.
    size_t number = addresses.size();
    addresses.push_back((uint64_t(number + 1) << 44) + span.address % 256);
    memory.add({formatStr("buffer {0}", number),
                addresses.back(),
                {static_cast<char *>(HostDevice::pointerTo(span)), span.size},
                role,
                byteWidth(dtype)});
  };
  for (const DeviceTensor &buffer : buffers)
    add(buffer.span, addresses.empty() ? Role::Output : Role::Input,
        buffer.spec.dtype);
  for (const Allocation &partials : scratch)
    add(partials.span(), Role::Output, DType::F32);

  auto arguments =
      llvm::to_vector_of<const void *>(llvm::make_pointer_range(addresses));
  for (const Launch &launch : launches)
    RB_TRY(sim::launch(module, *module.findKernel(launch.entry),
                       {{uint32_t(launch.blocks), 1, 1},
                        {uint32_t(launch.threads), 1, 1},
                        uint64_t(launch.dynamicSharedBytes)},
                       arguments, memory));
  return Error::success();
}

Expected<std::unique_ptr<Program>> SimDevice::load(const Binary &binary) {
  auto program = std::make_unique<SimProgram>();
  RB_TRY_ASSIGN(program->module, sim::Module::parse(binary.image));
  program->launches = binary.launches;
  for (const Launch &launch : binary.launches) {
    RB_TRY(checkGrid(launch));
    if (!program->module.findKernel(launch.entry))
      return makeError("the PTX has no kernel '{0}'", launch.entry);
  }
  for (int64_t bytes : binary.scratchBuffers) {
    RB_TRY_ASSIGN(Allocation memory, allocate(bytes));
    program->scratch.push_back(std::move(memory));
  }
  return program;
}

std::unique_ptr<Device> bench::openSimulator() {
  return std::make_unique<SimDevice>();
}
