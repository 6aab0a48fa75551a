#include "RewriteBench/Run/ModelRunner.h"
#include "RewriteBench/Support/Timeouts.h"

using namespace mlir;
using namespace mlir::bench;

Error bench::runGuarded(Device &device, Program &program,
                        ArrayRef<DeviceTensor> tensors) {
  RB_TRY(raiseGuards(device, tensors.front()));
  RB_TRY(program.run(tensors));
  return checkGuards(device, tensors.front());
}

static DeviceTensor tensorIn(const GuardedSlot &slot, const Buffer &buffer) {
  DeviceTensor tensor = slot.tensor(buffer.spec);
  tensor.isConstant = buffer.kind == Buffer::Kind::Parameter ||
                      buffer.kind == Buffer::Kind::Constant;
  return tensor;
}

Expected<NodeBuffers> NodeBuffers::create(Device &device,
                                          const Schedule &schedule,
                                          const Node &node,
                                          const ModelData &data) {
  return create(
      device, schedule, node,
      [&](const Buffer &buffer, size_t position) -> Expected<HostTensor> {
        if (buffer.kind != Buffer::Kind::Computed)
          return data.get(buffer);
        // Seeding all of a large tensor would take longer than timing its
        // kernel. No stride lines up with a prime period.
        constexpr int64_t period = 1'000'003;
        TensorSpec pattern{buffer.spec.dtype,
                           {std::min(buffer.spec.elements(), period)}};
        return seededTensor(pattern, defaultDistribution(pattern.dtype),
                            data.seed(), std::to_string(position));
      });
}

Expected<NodeBuffers> NodeBuffers::create(Device &device,
                                          const Schedule &schedule,
                                          const Node &node, Contents contents) {
  auto fillSlot = [&](const Buffer &buffer,
                      size_t position) -> Expected<GuardedSlot> {
    if (position == 0)
      return GuardedSlot::create(device, buffer.spec.bytes());
    RB_TRY_ASSIGN(HostTensor pattern, contents(buffer, position));
    if (buffer.holdsTf32)
      roundToTf32(pattern);
    return GuardedSlot::tile(device, buffer.spec, pattern.ref());
  };
  Activity activity("loading the inputs of " +
                    schedule.groups[node.group].name);
  NodeBuffers result;
  for (auto [position, index] : llvm::enumerate(node.buffers)) {
    const Buffer &buffer = schedule.buffers[index];
    RB_TRY_ASSIGN(GuardedSlot slot, fillSlot(buffer, position));
    result.tensors.push_back(
        tensorIn(result.slots.emplace_back(std::move(slot)), buffer));
  }
  return result;
}

Expected<ModelRunner> ModelRunner::create(Device &device,
                                          const Schedule &schedule,
                                          const ModelData &data) {
  ModelRunner runner(device, schedule);
  // The plan gives the buffers that are not computed the first slots, in order.
  for (const Buffer &buffer : schedule.buffers) {
    if (buffer.kind == Buffer::Kind::Computed)
      continue;
    Activity activity(buffer.name.empty()
                          ? "loading a constant"
                          : "loading the tensor '" + buffer.name + "'");
    RB_TRY_ASSIGN(HostTensor contents, data.get(buffer));
    RB_TRY_ASSIGN(GuardedSlot slot,
                  GuardedSlot::upload(device, contents.ref()));
    runner.slots.push_back(std::move(slot));
  }
  for (size_t bytes :
       llvm::drop_begin(runner.plan.slotBytes, runner.slots.size())) {
    RB_TRY_ASSIGN(GuardedSlot slot, GuardedSlot::create(device, bytes));
    runner.slots.push_back(std::move(slot));
  }
  return runner;
}

DeviceTensor ModelRunner::tensor(size_t buffer) const {
  return tensorIn(slots[plan.slotOf[buffer]], schedule->buffers[buffer]);
}

Error ModelRunner::run(
    function_ref<Error(const Node &, ArrayRef<DeviceTensor>)> launch) const {
  for (const Node &node : schedule->nodes)
    if (node.kind == Node::Kind::Kernel)
      RB_TRY(launch(node, llvm::map_to_vector(node.buffers, [&](size_t buffer) {
                      return tensor(buffer);
                    })));
  return Error::success();
}

Expected<std::unique_ptr<Program>>
ModelRunner::record(function_ref<Program &(size_t)> programOf) const {
  std::vector<Device::Step> steps;
  RB_TRY(run([&](const Node &node, ArrayRef<DeviceTensor> tensors) {
    steps.push_back(
        {&programOf(node.group), SmallVector<DeviceTensor>(tensors)});
    return Error::success();
  }));
  return device->record(std::move(steps));
}

Error ModelRunner::fillComputed(uint8_t byte) const {
  DeviceSpan last;
  RB_TRY(run([&](const Node &, ArrayRef<DeviceTensor> tensors) {
    last = tensors.front().span;
    return device->fill(last, byte);
  }));
  // A GPU fills in the background, and a read waits for it.
  std::vector<char> staging;
  return last.size == 0 ? Error::success()
                        : device->read(last.slice(0, 1), staging).takeError();
}

Expected<std::vector<HostTensor>> ModelRunner::readOutputs() const {
  std::vector<HostTensor> outputs;
  std::vector<char> staging;
  for (const Schedule::Output &output : schedule->outputs) {
    RB_TRY_ASSIGN(const char *contents,
                  device->read(tensor(output.buffer).span, staging));
    outputs.emplace_back(TensorRef{output.spec, contents});
  }
  return outputs;
}
