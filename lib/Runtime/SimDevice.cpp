//===- SimDevice.cpp ------------------------------------------------------===//
//
// Running GPU-mapped kernels on the host, and watching every access.
//
// Blocks run one after another. A block's threads are fibers, and each runs
// until its next barrier. Two accesses race if they touch one element between
// the same two barriers, from different threads, and one of them writes.
//
//===----------------------------------------------------------------------===//

#include "Devices.h"

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

using namespace mlir;
using namespace mlir::bench;
namespace context = boost::context;

namespace {
/// Who last touched an element of shared memory, and in which phase.
struct Shadow {
  static constexpr int32_t several = -1;
  int64_t writePhase = -1, readPhase = -1;
  int32_t writer = 0, reader = 0;
};

struct SharedBuffer {
  struct alignas(16) Quad {
    std::array<float, 4> values;
  };

  explicit SharedBuffer(size_t bytes)
      : storage(llvm::divideCeil(bytes, sizeof(Quad))),
        shadows(bytes / sizeof(float)) {}

  std::vector<Quad> storage;
  std::vector<Shadow> shadows;
};

/// One launch in progress.
class Simulation {
public:
  Simulation(const Launch &launch, HostEntry entry,
             ArrayRef<DeviceTensor> buffers);
  Error run();

  static int64_t onAccess(Simulation *self, int64_t argument, int64_t index,
                          int64_t count, int64_t isWrite);
  static void onBarrier(Simulation *self) {
    self->scheduler = std::move(self->scheduler).resume();
  }

private:
  void runBlock();
  /// These return what is wrong, or null.
  const char *checkGlobal(size_t argument, int64_t index, bool isWrite);
  const char *checkShared(Shadow &shadow, bool isWrite) const;
  const char *check(size_t argument, int64_t index, int64_t count,
                    bool isWrite);

  const Launch &launch;
  HostEntry entry;
  SmallVector<void *> arguments;
  SmallVector<int64_t> sizes;
  std::vector<SharedBuffer> shared;
  /// Which elements of the output some thread has written.
  std::vector<bool> written;

  context::pooled_fixedsize_stack stacks{size_t(256) << 10};
  context::fiber scheduler;
  int64_t block = 0;
  int32_t thread = 0;
  /// Counts barriers through the whole launch.
  int64_t phase = 0, firstPhaseOfBlock = 0;
  std::string firstProblem;
};
} // namespace

Simulation::Simulation(const Launch &launch, HostEntry entry,
                       ArrayRef<DeviceTensor> buffers)
    : launch(launch), entry(entry), written(buffers.front().spec.elements()) {
  for (const DeviceTensor &buffer : buffers) {
    arguments.push_back(HostDevice::pointerTo(buffer.span));
    sizes.push_back(buffer.spec.elements());
  }
  for (int64_t bytes : launch.blockBuffers) {
    arguments.push_back(shared.emplace_back(bytes).storage.data());
    sizes.push_back(int64_t(shared.back().shadows.size()));
  }
}

const char *Simulation::checkGlobal(size_t argument, int64_t index,
                                    bool isWrite) {
  if (argument != 0)
    return isWrite ? "write to an input" : nullptr;
  if (!isWrite)
    return "uninitialised read";
  if (written[index])
    return "race between two writes";
  written[index] = true;
  return nullptr;
}

const char *Simulation::checkShared(Shadow &shadow, bool isWrite) const {
  if (shadow.writePhase == phase && shadow.writer != thread)
    return isWrite ? "race between two writes"
                   : "race between a write and a read";
  bool othersRead = shadow.readPhase == phase && shadow.reader != thread;
  if (isWrite) {
    shadow.writePhase = phase;
    shadow.writer = thread;
    return othersRead ? "race between a read and a write" : nullptr;
  }
  shadow.readPhase = phase;
  shadow.reader = othersRead ? Shadow::several : thread;
  return shadow.writePhase < firstPhaseOfBlock ? "uninitialised read" : nullptr;
}

const char *Simulation::check(size_t argument, int64_t index, int64_t count,
                              bool isWrite) {
  if (index < 0 || index > sizes[argument] - count)
    return "out-of-bounds access";
  if (index % count != 0)
    return "misaligned access";
  size_t globals = arguments.size() - shared.size();
  for (int64_t at = index; at < index + count; ++at)
    if (const char *problem =
            argument < globals
                ? checkGlobal(argument, at, isWrite)
                : checkShared(shared[argument - globals].shadows[at], isWrite))
      return problem;
  return nullptr;
}

int64_t Simulation::onAccess(Simulation *self, int64_t argument, int64_t index,
                             int64_t count, int64_t isWrite) {
  const char *problem = self->check(argument, index, count, isWrite != 0);
  if (!problem)
    return index;
  // Generated code cannot be unwound, so the block runs on, harmlessly.
  if (self->firstProblem.empty()) {
    auto globals = int64_t(self->arguments.size() - self->shared.size());
    self->firstProblem = formatStr(
        "{0} at element {1} of {2} {3}, by thread {4} of block {5}", problem,
        index, argument < globals ? "buffer" : "shared buffer",
        argument < globals ? argument : argument - globals, self->thread,
        self->block);
  }
  return 0;
}

void Simulation::runBlock() {
  std::vector<context::fiber> threads;
  threads.reserve(launch.threads);
  for (int64_t id = 0; id < launch.threads; ++id)
    threads.emplace_back(std::allocator_arg, stacks,
                         [this, id](context::fiber &&caller) {
                           scheduler = std::move(caller);
                           std::array<int64_t, 3> integers{
                               block, id, llvm::bit_cast<int64_t>(this)};
                           entry(arguments.data(), integers.data());
                           return std::move(scheduler);
                         });

  firstPhaseOfBlock = phase;
  for (int64_t waiting = launch.threads; waiting > 0; ++phase) {
    waiting = 0;
    for (auto [id, fiber] : llvm::enumerate(threads)) {
      thread = int32_t(id);
      if (fiber)
        fiber = std::move(fiber).resume();
      waiting += fiber ? 1 : 0;
    }
    if (waiting > 0 && waiting < launch.threads && firstProblem.empty())
      firstProblem =
          formatStr("only {0} of the {1} threads of block {2} reach a barrier",
                    waiting, launch.threads, block);
  }
}

Error Simulation::run() {
  for (; block < launch.blocks && firstProblem.empty(); ++block)
    runBlock();
  return firstProblem.empty() ? Error::success()
                              : makeError("{0}", firstProblem);
}

namespace {
struct SimProgram : Program {
  Error run(ArrayRef<DeviceTensor> buffers) override {
    for (auto [launch, entry] : llvm::zip_equal(launches, code.entries))
      RB_TRY(Simulation(launch, entry, buffers).run());
    return Error::success();
  }

  std::vector<Launch> launches;
  HostCode code;
};

struct SimDevice : HostDevice {
  DeviceInfo info() const override {
    return {DeviceKind::Sim, "GPU code simulated on the host", freeBytes()};
  }
  Target target() const override { return Target::host(DeviceKind::Sim); }

  Expected<std::unique_ptr<Program>> load(const Binary &binary) override {
    assert(binary.scratchBuffers.empty() &&
           "no GPU kernel uses scratch buffers");
    auto program = std::make_unique<SimProgram>();
    program->launches = binary.launches;
    std::array<HostCode::Symbol, 2> hooks{
        {{simAccessSymbol, llvm::bit_cast<void *>(&Simulation::onAccess)},
         {simBarrierSymbol, llvm::bit_cast<void *>(&Simulation::onBarrier)}}};
    RB_TRY_ASSIGN(program->code, HostCode::link(binary, hooks));
    return program;
  }
};
} // namespace

std::unique_ptr<Device> bench::openSimulator() {
  return std::make_unique<SimDevice>();
}
