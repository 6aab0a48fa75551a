#include "Preload.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <tuple>
#include <unistd.h>
#include <utility>

using namespace mlir::bench;

//===----------------------------------------------------------------------===//
// The heaps
//===----------------------------------------------------------------------===//

// A block's size is rounded up to that of a bin: a multiple of 16 up to 1024,
// and then a power of two up to 1 MiB. Each bin of each heap has a strip of
// addresses. A block that fits in none is mapped by itself.
static constexpr size_t grain = 16, smallBins = 64, binCount = 75;
static constexpr size_t heapCount = size_t(HeapName::Run) + 1;
static constexpr size_t stripBytes = size_t(1) << 30,
                        allStripsBytes = heapCount * binCount * stripBytes;
/// Above all that Valgrind hands out, and below all that Linux does.
static constexpr uintptr_t firstAddress = uintptr_t(1) << 37;

namespace {
/// Precedes each block.
struct alignas(grain) Header {
  size_t size;
  /// Its place in its strip. For a mapped block, the bytes beyond its size.
  uint32_t place;
  /// How far it was moved up to align the block.
  uint32_t shift;
};

/// The start of a strip, which says which of its places are taken. The lowest
/// free one is taken next, so blocks that came and went leave no trace.
class Places {
public:
  static constexpr size_t count = size_t(1) << 24;

  /// `count` or more if there is none.
  size_t findFree() const {
    if (full[0] == ~uint64_t())
      return count;
    size_t place = 0;
    for (size_t start : levels)
      place = place * 64 + std::countr_one(full[start + place]);
    return place;
  }
  void take(size_t place) {
    for (size_t level = levels.size(); level-- > 0; place /= 64) {
      uint64_t &word = full[levels[level] + place / 64];
      word |= uint64_t(1) << (place % 64);
      if (word != ~uint64_t())
        break;
    }
  }
  void release(size_t place) {
    for (size_t level = levels.size(); level-- > 0; place /= 64)
      full[levels[level] + place / 64] &= ~(uint64_t(1) << place % 64);
  }

private:
  /// A tree of words, by level. A bit is set if all places below it are taken.
  static constexpr std::array<size_t, 4> levels{0, 1, 65, 4161};
  std::array<uint64_t, levels.back() + count / 64> full;
};

class HeapLock {
public:
  HeapLock() {
    while (isTaken.test_and_set(std::memory_order_acquire))
      sched_yield();
  }
  HeapLock(const HeapLock &) = delete;
  HeapLock &operator=(const HeapLock &) = delete;
  ~HeapLock() { isTaken.clear(std::memory_order_release); }

private:
  static inline std::atomic_flag isTaken;
};
} // namespace

static char *firstStrip;
static size_t currentHeap;
static int64_t heldBytes, peakBytes, startBytes;

static size_t binOf(size_t size) {
  constexpr size_t largest = smallBins * grain;
  return size <= largest ? (size + grain - 1) / grain
                         : smallBins + std::bit_width((size - 1) / largest);
}

static size_t capacityOf(size_t bin) {
  return bin <= smallBins ? bin * grain
                          : (smallBins * grain) << (bin - smallBins);
}

static char *mapZeros(uintptr_t address, size_t bytes, int flags) {
  void *start =
      mmap(std::bit_cast<void *>(address), bytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | flags, /*fd=*/-1, /*offset=*/0);
  return start == MAP_FAILED ? nullptr : static_cast<char *>(start);
}

static void mapStrips() {
  firstStrip =
      mapZeros(firstAddress, allStripsBytes, MAP_NORESERVE | MAP_FIXED);
  if (firstStrip)
    return;
  const char *message = "rewrite-bench: --measure cannot reserve 375 GiB of "
                        "addresses; see ulimit and vm.overcommit_memory\n";
  std::ignore = write(STDERR_FILENO, message, std::strlen(message));
  _exit(EXIT_FAILURE);
}

/// Room for a header and `size` bytes. Null if no strip has it.
static char *takeFromStrips(size_t size, uint32_t &place) {
  if (!firstStrip)
    mapStrips();
  for (size_t bin = binOf(size); bin < binCount; ++bin) {
    char *strip = firstStrip + (currentHeap * binCount + bin) * stripBytes;
    auto &places = *reinterpret_cast<Places *>(strip);
    size_t lowest = places.findFree(), bytes = sizeof(Header) + capacityOf(bin);
    // The strips are staggered, so as not to collide in tables of pointers.
    size_t offset =
        (sizeof(Places) / grain + 1 + 331 * bin) * grain + lowest * bytes;
    if (lowest < Places::count && offset + bytes <= stripBytes) {
      places.take(lowest);
      place = uint32_t(lowest);
      return strip + offset;
    }
  }
  return nullptr;
}

static void *allocate(size_t size, size_t alignment) {
  constexpr size_t mostBytes = size_t(1) << 46, mostAlignment = 1 << 30;
  HeapLock lock;
  size_t slack = alignment > grain ? alignment : 0;
  auto place = uint32_t(sizeof(Header) + slack);
  char *room = nullptr;
  if (size <= mostBytes && alignment <= mostAlignment) {
    room = takeFromStrips(size + slack, place);
    room = room ? room : mapZeros(0, size + place, 0);
  }
  if (!room) {
    errno = ENOMEM;
    return nullptr;
  }
  size_t shift = -(std::bit_cast<uintptr_t>(room) + sizeof(Header)) &
                 (std::max(alignment, grain) - 1);
  auto *header = reinterpret_cast<Header *>(room + shift);
  *header = {size, place, uint32_t(shift)};
  heldBytes += int64_t(size);
  peakBytes = std::max(peakBytes, heldBytes);
  return header + 1;
}

static Header &headerOf(void *block) {
  return static_cast<Header *>(block)[-1];
}

// NOLINTBEGIN(readability-identifier-naming): these are the C library's names.
extern "C" {
void *malloc(size_t size) noexcept { return allocate(size, grain); }

void free(void *block) noexcept {
  if (!block)
    return;
  HeapLock lock;
  auto [size, place, shift] = headerOf(block);
  heldBytes -= int64_t(size);
  char *room = static_cast<char *>(block) - sizeof(Header) - shift;
  size_t offset = std::bit_cast<uintptr_t>(room) - firstAddress;
  if (offset < allStripsBytes)
    reinterpret_cast<Places *>(room - offset % stripBytes)->release(place);
  else
    munmap(room, size + place);
}

size_t malloc_usable_size(void *block) noexcept {
  return block ? headerOf(block).size : 0;
}

void *calloc(size_t count, size_t size) noexcept {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes))
    bytes = SIZE_MAX;
  void *block = allocate(bytes, grain);
  return block ? std::memset(block, 0, bytes) : nullptr;
}

void *realloc(void *old, size_t size) noexcept {
  void *block = allocate(size, grain);
  if (block && old) {
    std::memcpy(block, old, std::min(size, headerOf(old).size));
    free(old);
  }
  return block;
}

void *aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocate(size, alignment);
}
void *memalign(size_t alignment, size_t size) noexcept {
  return allocate(size, alignment);
}
void *valloc(size_t size) noexcept { return allocate(size, getpagesize()); }
void *pvalloc(size_t size) noexcept {
  return valloc(size + -size % getpagesize());
}
int posix_memalign(void **block, size_t alignment, size_t size) noexcept {
  *block = allocate(size, alignment);
  return *block ? 0 : ENOMEM;
}
}
// NOLINTEND(readability-identifier-naming)

//===----------------------------------------------------------------------===//
// The entry points
//===----------------------------------------------------------------------===//

static void useHeap(HeapName name) {
  HeapLock lock;
  currentHeap = size_t(name);
}

static int64_t takePeakBytes() {
  HeapLock lock;
  return std::exchange(peakBytes, heldBytes) -
         std::exchange(startBytes, heldBytes);
}

// The assembly keeps each of these a function of its own, with a real call.
static void rewriteBenchCollect(void (*work)(void *), void *argument) {
  work(argument);
  asm volatile("");
}

template <int Number>
static void rewriteBenchSlot(void (*work)(void *), void *argument) {
  work(argument);
  asm volatile("" ::"i"(Number));
}

template <int... Numbers>
static constexpr std::array<Preload::Caller, sizeof...(Numbers)>
listSlots(std::integer_sequence<int, Numbers...>) {
  return {rewriteBenchSlot<Numbers>...};
}

extern "C" constinit const Preload rewriteBenchPreload1{
    useHeap, takePeakBytes, rewriteBenchCollect,
    listSlots(std::make_integer_sequence<int, Preload::slotCount>())};
