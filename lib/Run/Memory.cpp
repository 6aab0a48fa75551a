#include "RewriteBench/Run/Memory.h"

#include <map>

using namespace mlir;
using namespace mlir::bench;

static constexpr size_t guardBytes = 4096;

MemoryPlan::MemoryPlan(const Schedule &schedule)
    : slotOf(schedule.buffers.size()) {
  // A buffer without a last reader lives to the end.
  std::vector<const Node *> lastReader(schedule.buffers.size());
  for (const Node &node : schedule.nodes)
    for (size_t buffer : llvm::drop_begin(node.buffers))
      if (schedule.buffers[buffer].kind == Buffer::Kind::Computed)
        lastReader[buffer] = &node;
  for (const Schedule::Output &output : schedule.outputs)
    lastReader[output.buffer] = nullptr;

  std::multimap<size_t, size_t> freeSlots;
  auto place = [&](size_t buffer) {
    size_t bytes = schedule.buffers[buffer].spec.bytes(),
           slot = slotBytes.size();
    if (freeSlots.empty()) {
      slotBytes.push_back(bytes);
    } else {
      // The tightest slot that fits, or else the largest, which then grows.
      auto best =
          freeSlots.lower_bound(std::min(bytes, freeSlots.rbegin()->first));
      slot = freeSlots.extract(best).mapped();
      slotBytes[slot] = std::max(slotBytes[slot], bytes);
    }
    slotOf[buffer] = slot;
  };
  for (auto [index, buffer] : llvm::enumerate(schedule.buffers))
    if (buffer.kind != Buffer::Kind::Computed)
      place(index);
  for (const Node &node : schedule.nodes) {
    if (node.kind == Node::Kind::Kernel || node.kind == Node::Kind::Empty)
      place(node.buffers.front());
    for (size_t buffer : llvm::drop_begin(node.buffers))
      if (lastReader[buffer] == &node)
        freeSlots.emplace(slotBytes[slotOf[buffer]], slotOf[buffer]);
  }
}

uint64_t MemoryPlan::totalBytes() const {
  uint64_t total = 0;
  for (size_t bytes : slotBytes)
    total = llvm::SaturatingAdd<uint64_t>(total, bytes + 2 * guardBytes);
  return total;
}

Expected<GuardedSlot> GuardedSlot::create(Device &device, size_t capacity) {
  RB_TRY_ASSIGN(Allocation memory, device.allocate(capacity + 2 * guardBytes));
  return GuardedSlot(std::move(memory));
}

Expected<GuardedSlot> GuardedSlot::upload(Device &device,
                                          const TensorRef &contents) {
  return tile(device, contents.spec, contents);
}

Expected<GuardedSlot> GuardedSlot::tile(Device &device, const TensorSpec &spec,
                                        const TensorRef &pattern) {
  RB_TRY_ASSIGN(GuardedSlot slot, create(device, spec.bytes()));
  DeviceTensor tensor = slot.tensor(spec);
  for (size_t at = 0, period = pattern.spec.bytes(); at < spec.bytes();
       at += period)
    RB_TRY(
        device.write(tensor.span.slice(at, std::min(period, spec.bytes() - at)),
                     pattern.data));
  RB_TRY(raiseGuards(device, tensor));
  return slot;
}

DeviceTensor GuardedSlot::tensor(const TensorSpec &spec) const {
  assert(spec.bytes() + 2 * guardBytes <= memory.span().size &&
         "slot too small");
  return {memory.span().slice(guardBytes, spec.bytes()), spec};
}

static std::array<DeviceSpan, 2> guardsOf(const DeviceTensor &tensor) {
  return {{{tensor.span.address - guardBytes, guardBytes},
           {tensor.span.address + tensor.span.size, guardBytes}}};
}

/// A NaN in every float type. Its payload varies with the tensor, so that
/// copying one tensor's guard over another's is noticed.
static std::string guardPattern(const DeviceTensor &tensor) {
  std::string pattern(guardBytes, '\x7F');
  for (size_t i = 0; i < guardBytes; i += 2)
    pattern[i] = char(0x81 + tensor.span.address / guardBytes % 127);
  return pattern;
}

Error bench::raiseGuards(Device &device, const DeviceTensor &tensor) {
  for (DeviceSpan guard : guardsOf(tensor))
    RB_TRY(device.write(guard, guardPattern(tensor).data()));
  return Error::success();
}

Error bench::checkGuards(Device &device, const DeviceTensor &tensor) {
  std::vector<char> staging;
  for (DeviceSpan guard : guardsOf(tensor)) {
    RB_TRY_ASSIGN(const char *contents, device.read(guard, staging));
    if (StringRef(contents, guardBytes) != guardPattern(tensor))
      return makeError("it wrote {0} of its output",
                       guard.address < tensor.span.address ? "before the start"
                                                           : "past the end");
  }
  return Error::success();
}
