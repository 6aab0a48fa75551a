//===- ModelRunner.h --------------------------------------------*- C++ -*-===//
//
// Running a whole schedule on a device.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUN_MODELRUNNER_H
#define REWRITEBENCH_RUN_MODELRUNNER_H

#include "RewriteBench/Run/Memory.h"
#include "RewriteBench/Run/ModelData.h"

namespace mlir::bench {

/// Runs `program`, whose output is the first of `tensors`, and fails if it
/// writes outside that.
Error runGuarded(Device &device, Program &program,
                 ArrayRef<DeviceTensor> tensors);

/// Buffers for one node alone, the output first.
struct NodeBuffers {
  /// Inputs that a kernel would compute are seeded, and the others are the
  /// model's.
  static Expected<NodeBuffers> create(Device &device, const Schedule &schedule,
                                      const Node &node, const ModelData &data);
  /// Each input repeats what `contents` gives for it, and for its place in the
  /// node.
  using Contents =
      function_ref<Expected<HostTensor>(const Buffer &, size_t position)>;
  static Expected<NodeBuffers> create(Device &device, const Schedule &schedule,
                                      const Node &node, Contents contents);

  std::vector<GuardedSlot> slots;
  SmallVector<DeviceTensor> tensors;
};

class ModelRunner {
public:
  /// Allocates every buffer, and uploads those that are not computed.
  static Expected<ModelRunner> create(Device &device, const Schedule &schedule,
                                      const ModelData &data);

  /// Has `launch` fill the output of each kernel in turn.
  Error
  run(function_ref<Error(const Node &, ArrayRef<DeviceTensor>)> launch) const;

  /// The whole model as one program, from that of each group.
  Expected<std::unique_ptr<Program>>
  record(function_ref<Program &(size_t group)> programOf) const;

  /// Fills every buffer that a kernel writes, and waits for that.
  Error fillComputed(uint8_t byte) const;
  Expected<std::vector<HostTensor>> readOutputs() const;

private:
  ModelRunner(Device &device, const Schedule &schedule)
      : device(&device), schedule(&schedule), plan(schedule) {}

  DeviceTensor tensor(size_t buffer) const;

  Device *device;
  const Schedule *schedule;
  MemoryPlan plan;
  std::vector<GuardedSlot> slots;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RUN_MODELRUNNER_H
