#include "RewriteBench/Execute/ModelRunner.h"

using namespace mlir;
using namespace mlir::bench;

Error bench::runGuarded(Device &device, Program &program,
                        ArrayRef<DeviceTensor> tensors) {
  RB_TRY(raiseGuards(device, tensors.front()));
  RB_TRY(program.run(tensors));
  return checkGuards(device, tensors.front());
}

Expected<ModelRunner> ModelRunner::create(Device &device,
                                          const Schedule &schedule,
                                          const ModelData &data) {
  ModelRunner runner(device, schedule);
  // The plan gives the buffers that are not computed the first slots, in order.
  for (const Buffer &buffer : schedule.buffers) {
    if (buffer.kind == Buffer::Kind::Computed)
      continue;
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

Error ModelRunner::run(
    function_ref<Error(const Node &, ArrayRef<DeviceTensor>)> launch) const {
  for (const Node &node : schedule->nodes)
    if (node.kind == Node::Kind::Kernel)
      RB_TRY(launch(node, llvm::map_to_vector(node.buffers, [&](size_t buffer) {
                      return tensor(buffer);
                    })));
  return Error::success();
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
