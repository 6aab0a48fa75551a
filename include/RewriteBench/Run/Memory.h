//===- Memory.h -------------------------------------------------*- C++ -*-===//
//
// Where a schedule's buffers live, and the guard bands around them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUN_MEMORY_H
#define REWRITEBENCH_RUN_MEMORY_H

#include "RewriteBench/Runtime/Device.h"
#include "RewriteBench/Schedule/Schedule.h"

namespace mlir::bench {

/// Buffers in slots. A computed buffer takes over the slot of a dead one.
struct MemoryPlan {
  explicit MemoryPlan(const Schedule &schedule);

  /// Saturates.
  uint64_t totalBytes() const;

  std::vector<size_t> slotBytes;
  /// For each buffer.
  std::vector<size_t> slotOf;
};

/// Room for one tensor at a time, with a guard band on each side.
class GuardedSlot {
public:
  static Expected<GuardedSlot> create(Device &device, size_t capacity);
  /// A slot that holds a copy of `contents`, with its guard bands filled.
  static Expected<GuardedSlot> upload(Device &device,
                                      const TensorRef &contents);

  /// As `upload`, of a tensor of `spec` that repeats `pattern`.
  static Expected<GuardedSlot> tile(Device &device, const TensorSpec &spec,
                                    const TensorRef &pattern);

  DeviceTensor tensor(const TensorSpec &spec) const;

private:
  explicit GuardedSlot(Allocation memory) : memory(std::move(memory)) {}
  Allocation memory;
};

/// Fills the bands next to a tensor from a `GuardedSlot` with NaNs, so that
/// reading past its ends spoils the result.
Error raiseGuards(Device &device, const DeviceTensor &tensor);

/// Fails if something has written to those bands since.
Error checkGuards(Device &device, const DeviceTensor &tensor);

} // namespace mlir::bench

#endif // REWRITEBENCH_RUN_MEMORY_H
