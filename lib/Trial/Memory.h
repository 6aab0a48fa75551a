//===- Memory.h -------------------------------------------------*- C++ -*-===//
//
// The memory of a function that is being checked. Each byte has a shadow byte,
// which says what may be done with it.
//
// A process has one such memory, at one address, so a run's addresses depend
// only on what it allocates.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_MEMORY_H
#define REWRITEBENCH_LIB_TRIAL_MEMORY_H

#include "RewriteBench/Support/Error.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::bench::trial {

using Address = uint64_t;

class Memory {
public:
  /// The bits of a shadow byte.
  enum State : uint8_t { Readable = 1, Undefined = 2, Writable = 4 };
  static constexpr uint8_t ordinary = Readable | Writable;

  /// 2 GiB, or less under `ulimit -v`.
  static const uint64_t capacity;
  /// The shadow lies this far above the memory, and can always be read. AMD's
  /// first-level caches cannot hold two lines whose addresses differ only in
  /// high bits, so this is no power of two.
  static const uint64_t shadowOffset;

  /// Of every block.
  static constexpr uint64_t leastAlignment = 256;

  static Expected<Memory *> get();

  static uint8_t *at(Address address) {
    return llvm::bit_cast<uint8_t *>(address);
  }
  static uint8_t *shadowOf(Address address) {
    return at(address + shadowOffset);
  }

  Address base() const { return stack.begin; }
  bool contains(Address address, uint64_t size) const {
    return size <= capacity && address - base() <= capacity - size;
  }
  /// Whether each of these bytes has every bit of `state`.
  bool allows(Address address, uint64_t size, uint8_t state) const;
  /// How many bytes from `address` on can be read.
  uint64_t reachOf(Address address) const;

  /// Frees everything. From now on, new memory holds `fill` and has `state`.
  void reset(uint8_t fill, uint8_t state);

  /// These return 0 when there is no room. Blocks are kept apart by bytes that
  /// nothing may touch.
  Address allocate(uint64_t size, uint64_t alignment = 1);
  Address push(uint64_t size, uint64_t alignment);
  /// Why the last of those had no room, as in "runs out of memory".
  std::string describeLack() const;
  /// Returns false unless a live block of `allocate` starts at `address`.
  bool release(Address address);
  Address stackMark() const { return stack.top; }
  void popTo(Address mark);

private:
  struct Region {
    Address begin = 0, top = 0, committed = 0, end = 0;
  };

  Address extend(Region &region, uint64_t size, uint64_t alignment);
  void prepare(Address address, uint64_t size) const;

  Region stack, heap;
  /// Whether the system refused the pages for the last block.
  bool wasRefused = false;
  uint8_t fill = 0, freshState = 0;
  DenseMap<Address, uint64_t> sizes;
  DenseMap<uint64_t, SmallVector<Address>> released;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_MEMORY_H
