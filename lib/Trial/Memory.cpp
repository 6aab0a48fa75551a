#include "Memory.h"

#include "RewriteBench/Support/MemoryLimits.h"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

static constexpr uint64_t mebibyte = 1 << 20, fullCapacity = 2048 * mebibyte,
                          redZone = 256;
/// Until this much is allocated, no address is reused, so that any use after
/// free is detected.
static constexpr uint64_t quarantineBytes = 64 * mebibyte;

// With the shadow, this is at most half of the address space.
const uint64_t Memory::capacity = fitAddressSpace(fullCapacity, 4);
const uint64_t Memory::shadowOffset = capacity + (uint64_t(5) << 16);

/// Pages that cannot be written do not count against the worker's limit.
static void *reserve(Address address, uint64_t size) {
  return mmap(Memory::at(address), size, PROT_READ,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
                  (address ? MAP_FIXED : 0),
              -1, 0);
}

Expected<Memory *> Memory::get() {
  static Memory memory;
  if (memory.base())
    return &memory;
  void *start = reserve(0, shadowOffset + capacity);
  if (start == MAP_FAILED)
    return makeError(
        FailureKind::OutOfMemory, "cannot reserve {0} MiB of addresses{1}",
        2 * capacity / mebibyte, adviseOnMemory(/*hasMemoryLimit=*/false));
  auto base = llvm::bit_cast<Address>(start);
  Address middle = base + capacity / 8;
  memory.stack = {base, base, base, middle};
  memory.heap = {middle, middle, middle, base + capacity};
  return &memory;
}

bool Memory::allows(Address address, uint64_t size, uint8_t state) const {
  if (!contains(address, size))
    return size == 0;
  uint8_t common = state;
  for (uint8_t byte : ArrayRef(shadowOf(address), size))
    common &= byte;
  return common == state;
}

uint64_t Memory::reachOf(Address address) const {
  uint64_t size = 0;
  while (allows(address + size, 1, Readable))
    ++size;
  return size;
}

void Memory::reset(uint8_t newFill, uint8_t state) {
  for (Region *region : {&stack, &heap}) {
    if (uint64_t held = region->committed - region->begin;
        held > quarantineBytes) {
      reserve(region->begin, held);
      reserve(region->begin + shadowOffset, held);
      region->committed = region->begin;
    } else {
      std::memset(shadowOf(region->begin), 0, region->top - region->begin);
    }
    region->top = region->begin;
  }
  sizes.clear();
  released.clear();
  fill = newFill;
  freshState = state;
}

Address Memory::extend(Region &region, uint64_t size, uint64_t alignment) {
  wasRefused = false;
  if (size > capacity || alignment > capacity)
    return 0;
  Address start =
      llvm::alignTo(region.top + redZone, std::max(alignment, leastAlignment));
  Address needed = llvm::alignTo(start + size + redZone, 1 << 16);
  if (needed > region.end)
    return 0;
  if (needed > region.committed) {
    for (uint8_t *pages : {at(region.committed), shadowOf(region.committed)})
      wasRefused |= mprotect(pages, needed - region.committed,
                             PROT_READ | PROT_WRITE) != 0;
    if (wasRefused) {
      // What was granted would still count against the limit.
      reserve(region.committed, needed - region.committed);
      reserve(region.committed + shadowOffset, needed - region.committed);
      // This is dealt with, and must not be taken for the cause of a crash.
      errno = 0;
      return 0;
    }
    region.committed = needed;
  }
  region.top = start + size;
  return start;
}

void Memory::prepare(Address address, uint64_t size) const {
  std::memset(at(address), fill, size);
  std::memset(shadowOf(address), freshState, size);
}

Address Memory::allocate(uint64_t size, uint64_t alignment) {
  // The map reserves the two highest keys.
  auto spare = size > capacity ? released.end() : released.find(size);
  bool reuses = heap.top - heap.begin > quarantineBytes &&
                alignment <= leastAlignment && spare != released.end() &&
                !spare->second.empty();
  Address address =
      reuses ? spare->second.pop_back_val() : extend(heap, size, alignment);
  if (address) {
    prepare(address, size);
    sizes[address] = size;
  }
  return address;
}

Address Memory::push(uint64_t size, uint64_t alignment) {
  Address address = extend(stack, size, alignment);
  if (address)
    prepare(address, size);
  return address;
}

std::string Memory::describeLack() const {
  bool isLimited = wasRefused || capacity < fullCapacity;
  return "runs out of memory" + (isLimited ? adviseOnMemory(wasRefused) : "");
}

bool Memory::release(Address address) {
  auto block = contains(address, 0) ? sizes.find(address) : sizes.end();
  if (block == sizes.end())
    return false;
  std::memset(shadowOf(address), 0, block->second);
  released[block->second].push_back(address);
  sizes.erase(block);
  return true;
}

void Memory::popTo(Address mark) {
  if (mark < stack.begin || mark > stack.top)
    return;
  std::memset(shadowOf(mark), 0, stack.top - mark);
  stack.top = mark;
}
