//===- Marshal.h ------------------------------------------------*- C++ -*-===//
//
// Moving arrays into the machine's memory and out of it, as MLIR's lowering to
// LLVM passes them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_MARSHAL_H
#define REWRITEBENCH_LIB_TRIAL_MARSHAL_H

#include "Frame.h"
#include "Memory.h"
#include "Port.h"

namespace mlir::bench::trial {

/// What a memref's descriptor says. The unit is the port's cell.
struct Descriptor {
  Address base = 0;
  int64_t offset = 0;
  Shape sizes, strides;
};

/// The layout that `port` has with these extents. Dynamic strides and offsets
/// leave gaps of `padding` cells.
Descriptor layOut(const Port &port, ArrayRef<int64_t> sizes, int64_t padding);

/// Allocates such a buffer, whose gaps nothing may touch. Null if there is no
/// room.
std::optional<Descriptor> allocateBuffer(Memory &memory, const Port &port,
                                         ArrayRef<int64_t> sizes,
                                         int64_t padding = 0);
void scatter(const Array &array, const Port &port, const Descriptor &buffer);
/// As `scatter`, for code that has no shadows.
void overwrite(const Array &array, const Port &port, const Descriptor &buffer);
/// Null unless all of the buffer has `state`. With `isOpen`, a library's memory
/// has every state.
std::optional<Array> gather(const Memory &memory, const Port &port,
                            const Descriptor &buffer, bool isOpen,
                            uint8_t state = Memory::Readable);

/// If `slots` start with those of `port`, drops them and returns true. A bare
/// buffer is only a pointer.
bool consumeSlots(ArrayRef<Slot> &slots, const Port &port, bool isBare);

/// Reads or writes the ports of a frame in order. They must fit its slots.
class FrameCursor {
public:
  FrameCursor(Memory &memory, Address frame, ArrayRef<Slot> slots, bool isBare)
      : memory(memory), frame(frame), slots(slots), isBare(isBare) {}

  void putValue(const Array &value);
  void putBuffer(const Port &port, const Descriptor &buffer);
  Array takeValue(const Port &port);
  /// Null if any of the descriptor is undefined.
  std::optional<Descriptor> takeBuffer(const Port &port);

private:
  Address next();

  Memory &memory;
  Address frame;
  ArrayRef<Slot> slots;
  bool isBare;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_MARSHAL_H
