//===- SimDevice.cpp ------------------------------------------------------===//
//
// Running GPU-mapped kernels on the host, and watching every access.
//
// Blocks run one after another. A block's threads are fibers, and each runs
// until a barrier, or an instruction that its whole warp must reach.
//
//===----------------------------------------------------------------------===//

#include "Devices.h"
#include "SimInstructions.h"

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

using namespace mlir;
using namespace mlir::bench;
namespace context = boost::context;

namespace {
/// One launch in progress. The `number`th of its program, counted from 1.
class Simulation {
public:
  Simulation(const Launch &launch, HostEntry entry,
             MutableArrayRef<SimGlobal> globals, uint8_t number);

  Error run();

  static int64_t onAccess(Simulation *self, int64_t argument, int64_t index,
                          int64_t count, int64_t isWrite);
  static void onBarrier(Simulation *self) {
    self->scheduler = std::move(self->scheduler).resume();
  }
  static void onPush(Simulation *self, uint64_t bits) {
    self->lanes[self->now.thread].operands.push_back(bits);
  }
  static void onExecute(Simulation *self, int64_t instruction);
  static uint64_t onPull(Simulation *self);

private:
  void runBlock();
  /// Runs threads until each is at a barrier or has ended.
  void runPhase(MutableArrayRef<context::fiber> threads);
  void execute(size_t first, size_t count);
  /// Generated code cannot be unwound, so the block runs on, harmlessly.
  void report(const Twine &problem) {
    if (firstProblem.empty())
      firstProblem = formatStr("{0}, by thread {1} of block {2}", problem.str(),
                               now.thread, block);
  }

  const Launch &launch;
  HostEntry entry;
  MutableArrayRef<SimGlobal> globals;
  uint8_t number;
  SmallVector<void *> arguments;
  std::vector<SimShared> shared;
  SimShared dynamicShared;
  std::vector<SimLane> lanes;
  bool hasUnfencedWrites = false;

  context::pooled_fixedsize_stack stacks{size_t(256) << 10};
  context::fiber scheduler;
  int64_t block = 0;
  SimMoment now;
  std::string firstProblem;
};
} // namespace

Simulation::Simulation(const Launch &launch, HostEntry entry,
                       MutableArrayRef<SimGlobal> globals, uint8_t number)
    : launch(launch), entry(entry), globals(globals), number(number),
      dynamicShared(simSharedBase + launch.dynamicSharedBytes) {
  for (const SimGlobal &buffer : globals)
    arguments.push_back(HostDevice::pointerTo(buffer.tensor.span));
  for (int64_t bytes : launch.blockBuffers)
    arguments.push_back(shared.emplace_back(bytes).words());
}

int64_t Simulation::onAccess(Simulation *self, int64_t argument, int64_t index,
                             int64_t count, int64_t isWrite) {
  int64_t sharedIndex = argument - int64_t(self->globals.size());
  const char *problem = sharedIndex < 0
                            ? self->globals[argument].check(
                                  index, count, isWrite != 0, self->number)
                            : self->shared[sharedIndex].check(
                                  index, count, isWrite != 0, self->now);
  if (!problem)
    return index;
  self->report(formatStr("{0} at element {1} of {2} {3}", problem, index,
                         sharedIndex < 0 ? "buffer" : "shared buffer",
                         sharedIndex < 0 ? argument : sharedIndex));
  return 0;
}

void Simulation::execute(size_t first, size_t count) {
  MutableArrayRef<SimLane> group = MutableArrayRef(lanes).slice(first, count);
  now.thread = int32_t(first);
  StringRef name = nameOf(group.front().instruction.value_or(SimInstruction()));
  if (const char *problem =
          SimBlock{dynamicShared, globals, now, hasUnfencedWrites}.execute(
              group))
    report(problem + (" in " + name));
  for (SimLane &lane : group) {
    lane.instruction.reset();
    lane.operands.clear();
  }
}

void Simulation::onExecute(Simulation *self, int64_t instruction) {
  self->lanes[self->now.thread].instruction = SimInstruction(instruction);
  if (lanesOf(SimInstruction(instruction)) == 1)
    self->execute(self->now.thread, 1);
  else
    onBarrier(self);
}

uint64_t Simulation::onPull(Simulation *self) {
  std::deque<uint64_t> &results = self->lanes[self->now.thread].results;
  // An instruction that went wrong has none.
  if (results.empty())
    return 0;
  uint64_t bits = results.front();
  results.pop_front();
  return bits;
}

void Simulation::runPhase(MutableArrayRef<context::fiber> threads) {
  auto resume = [&](size_t first, size_t count) {
    for (size_t id = first; id < first + count; ++id) {
      now.thread = int32_t(id);
      if (threads[id])
        threads[id] = std::move(threads[id]).resume();
    }
  };
  resume(0, threads.size());
  for (size_t id = 0; id < lanes.size(); ++id) {
    while (std::optional<SimInstruction> instruction = lanes[id].instruction) {
      size_t count = lanesOf(*instruction);
      bool isWhole = id % count == 0 && id + count <= lanes.size() &&
                     llvm::all_of(ArrayRef(lanes).slice(id, count),
                                  [&](const SimLane &lane) {
                                    return lane.instruction == instruction;
                                  });
      if (isWhole) {
        execute(id, count);
      } else {
        now.thread = int32_t(id);
        report("only part of a warp reaches " + nameOf(*instruction));
        lanes[id] = {};
      }
      resume(id, isWhole ? count : 1);
    }
  }
  hasUnfencedWrites = llvm::any_of(lanes, std::mem_fn(&SimLane::isUnfenced));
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
  lanes.assign(launch.dynamicSharedBytes > 0 ? launch.threads : 0, {});
  now.firstPhaseOfBlock = now.phase;
  for (int64_t waiting = launch.threads; waiting > 0; ++now.phase) {
    runPhase(threads);
    waiting = llvm::count_if(
        threads, [](const context::fiber &fiber) { return bool(fiber); });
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
    std::vector<SimGlobal> globals;
    for (const DeviceTensor &buffer : buffers)
      globals.emplace_back(buffer, globals.empty() ? SimGlobal::Role::Output
                                                   : SimGlobal::Role::Input);
    for (const Allocation &memory : scratch)
      globals.emplace_back(
          DeviceTensor{
              memory.span(),
              {DType::F32, {int64_t(memory.span().size / sizeof(float))}}},
          SimGlobal::Role::Scratch);
    for (auto [index, launch, entry] : llvm::enumerate(launches, code.entries))
      RB_TRY(Simulation(launch, entry, globals, uint8_t(index + 1)).run());
    return Error::success();
  }

  std::vector<Launch> launches;
  std::vector<Allocation> scratch;
  HostCode code;
};

struct SimDevice : HostDevice {
  DeviceInfo info() const override {
    return {DeviceKind::Sim, "GPU code simulated on the host", freeBytes()};
  }
  Target target() const override { return Target::host(DeviceKind::Sim); }

  Expected<std::unique_ptr<Program>> load(const Binary &binary) override {
    auto program = std::make_unique<SimProgram>();
    program->launches = binary.launches;
    for (int64_t bytes : binary.scratchBuffers) {
      RB_TRY_ASSIGN(Allocation memory, allocate(bytes));
      program->scratch.push_back(std::move(memory));
    }
    std::array<HostCode::Symbol, 5> hooks{
        {{simAccessSymbol, llvm::bit_cast<void *>(&Simulation::onAccess)},
         {simBarrierSymbol, llvm::bit_cast<void *>(&Simulation::onBarrier)},
         {simPushSymbol, llvm::bit_cast<void *>(&Simulation::onPush)},
         {simExecuteSymbol, llvm::bit_cast<void *>(&Simulation::onExecute)},
         {simPullSymbol, llvm::bit_cast<void *>(&Simulation::onPull)}}};
    RB_TRY_ASSIGN(program->code, HostCode::link(binary, hooks));
    return program;
  }
};
} // namespace

std::unique_ptr<Device> bench::openSimulator() {
  return std::make_unique<SimDevice>();
}
