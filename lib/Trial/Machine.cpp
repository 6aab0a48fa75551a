#include "Machine.h"

#include "RewriteBench/Support/MemoryLimits.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CrashRecoveryContext.h"

#include <cstring>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

static Machine *running = nullptr;
int64_t Machine::stepsLeft = 0;

Machine::Machine(Memory &memory, Role role, int64_t budget, const Noise &noise)
    : memory(memory), noise(noise), budget(budget) {
  // Fill fresh memory with 0x7B, which is huge and finite as a float of any
  // width. Runs with noise use another byte, so that reading it shows.
  memory.reset(noise.isOn() ? 0x3C : 0x7B,
               Memory::ordinary |
                   (role == Role::Reference ? Memory::Undefined : 0));
  running = this;
}

Machine::~Machine() { running = nullptr; }

void Machine::run(void (*entry)(Address), Address frame) {
  stepsLeft = budget;
  stackStart = llvm::bit_cast<Address>(__builtin_frame_address(0));
  [[maybe_unused]] static const bool isEnabled =
      (llvm::CrashRecoveryContext::Enable(), true);
  llvm::CrashRecoveryContext recovery;
  if (!recovery.RunSafely([&] { entry(frame); }) && !outcome.fault) {
    // A library's own `malloc` may have failed.
    exitIfPastMemoryLimit();
    outcome.fault = {Fault::Kind::Undefined, "crashes"};
  }
  outcome.steps = budget - stepsLeft + 64 * launchedThreads;
}

void Machine::stop(Fault::Kind kind, StringRef text) {
  if (!outcome.fault)
    outcome.fault = {kind, text.str()};
  llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

void Machine::spend(int64_t steps) {
  stepsLeft -= steps;
  if (stepsLeft < 0)
    stop(Fault::Kind::TooLong, "does not finish");
}

/// Returns the shadow of these bytes, or null if they are a library's.
static uint8_t *checkAccess(Address address, uint64_t size,
                            Memory::State access) {
  const Memory &memory = running->memory;
  if (size > 0 && memory.allows(address, size, access))
    return Memory::shadowOf(address);
  if (size == 0 || (running->isOpen && !memory.contains(address, 1)))
    return nullptr;
  running->stop(Fault::Kind::Undefined,
                access == Memory::Readable ? "reads out of bounds"
                : memory.allows(address, size, Memory::Readable)
                    ? "writes to a constant"
                    : "writes out of bounds");
}

static Address checkRoom(Address address, uint64_t size) {
  if (!address) {
    // Stopping destroys nothing on this stack.
    running->outcome.fault = {Fault::Kind::TooLarge,
                              running->memory.describeLack()};
    running->stop(Fault::Kind::TooLarge, "");
  }
  running->spend(int64_t(size / 64));
  return address;
}

namespace mlir::bench::trial::routines {

static void require(uint64_t holds, const char *text) {
  if (!holds)
    running->stop(Fault::Kind::Undefined, text);
}

static void requireDefined(uint64_t holds, const char *text) {
  if (!holds)
    running->stop(Fault::Kind::UsesPoison, text);
}

static void step() { running->spend(1); }

/// Returns whether what is there is undefined.
static uint64_t read(Address address, uint64_t size) {
  const uint8_t *shadow = checkAccess(address, size, Memory::Readable);
  return shadow && llvm::any_of(ArrayRef(shadow, size), [](uint8_t state) {
           return state & Memory::Undefined;
         });
}

static void write(Address address, uint64_t size, uint64_t isUndefined) {
  if (uint8_t *shadow = checkAccess(address, size, Memory::Writable))
    std::memset(shadow,
                Memory::ordinary | (isUndefined ? Memory::Undefined : 0), size);
}

/// A vector may hang over the end of its buffer, and those lanes are undefined.
static void readLanes(Address address, uint64_t size, uint64_t lanes,
                      uint8_t *isUndefined) {
  for (uint64_t lane = 0; lane < lanes; ++lane, address += size) {
    bool isOver = lane > 0 && running->memory.contains(address, size) &&
                  !running->memory.allows(address, size, Memory::Readable);
    isUndefined[lane] = isOver || read(address, size);
  }
}

static void writeLanes(Address address, uint64_t size, uint64_t lanes,
                       const uint8_t *isUndefined) {
  for (uint64_t lane = 0; lane < lanes; ++lane)
    write(address + lane * size, size, isUndefined[lane]);
}

static Address move(Address to, Address from, uint64_t size) {
  const uint8_t *source = checkAccess(from, size, Memory::Readable);
  uint8_t *target = checkAccess(to, size, Memory::Writable);
  running->spend(int64_t(size / 64));
  if (size > 0)
    std::memmove(Memory::at(to), Memory::at(from), size);
  if (target && source) {
    std::memmove(target, source, size);
    for (uint8_t &state : MutableArrayRef(target, size))
      state |= Memory::Writable;
  } else if (target) {
    std::memset(target, Memory::ordinary, size);
  }
  return to;
}

static Address set(Address to, int byte, uint64_t size) {
  write(to, size, /*isUndefined=*/false);
  running->spend(int64_t(size / 64));
  if (size > 0)
    std::memset(Memory::at(to), byte, size);
  return to;
}

/// `memrefCopy` of the runner utilities. Each side is an unranked descriptor.
static void copyStrided(int64_t cellBytes, const int64_t *from,
                        const int64_t *to) {
  int64_t rank = from[0];
  const auto *source = llvm::bit_cast<const int64_t *>(from[1]),
             *target = llvm::bit_cast<const int64_t *>(to[1]);
  auto copy = [&](auto &self, int64_t axis, int64_t a, int64_t b) -> void {
    if (axis == rank) {
      step();
      move(target[1] + b * cellBytes, source[1] + a * cellBytes, cellBytes);
      return;
    }
    for (int64_t i = 0; i < source[3 + axis]; ++i)
      self(self, axis + 1, a + i * source[3 + rank + axis],
           b + i * target[3 + rank + axis]);
  };
  if (!llvm::is_contained(ArrayRef(source + 3, rank), 0))
    copy(copy, 0, source[2], target[2]);
}

static Address allocateAligned(uint64_t alignment, uint64_t size) {
  return checkRoom(running->memory.allocate(size, alignment), size);
}

static Address allocate(uint64_t size) { return allocateAligned(1, size); }

static Address allocateZeros(uint64_t count, uint64_t size) {
  uint64_t bytes = llvm::SaturatingMultiply(count, size);
  return set(allocate(bytes), 0, bytes);
}

static void release(Address address) {
  Memory &memory = running->memory;
  bool isLibrarys = running->isOpen && !memory.contains(address, 1);
  require(!address || isLibrarys || memory.release(address),
          "frees what is not allocated");
}

static Address push(uint64_t count, uint64_t size, uint64_t alignment) {
  uint64_t bytes = llvm::SaturatingMultiply(count, size);
  return checkRoom(running->memory.push(bytes, alignment), bytes);
}

static Address mark() {
  constexpr uint64_t mostHostStack = 2 << 20;
  auto here = llvm::bit_cast<Address>(__builtin_frame_address(0));
  if (running->stackStart - here > mostHostStack)
    running->stop(Fault::Kind::TooLong, "recurses without end");
  step();
  return running->memory.stackMark();
}

static void pop(Address mark) { running->memory.popTo(mark); }

static void abort() { running->stop(Fault::Kind::Undefined, "aborts"); }

static void external(uint64_t number, Address frame) {
  running->onExternal(number, frame);
  if (running->outcome.fault)
    running->stop(Fault::Kind::Undefined, "");
  running->spend(8);
}

static double disturb(uint64_t site, double a, double b, double c,
                      double result) {
  return running->noise.disturb(llvm::bit_cast<Noise::Site>(site), a, b, c,
                                result);
}

} // namespace mlir::bench::trial::routines

void *Machine::findRoutine(StringRef name) {
  auto any = [](auto *routine) { return reinterpret_cast<void *>(routine); };
  static const llvm::StringMap<void *> table{
      {"rb.require", any(routines::require)},
      {"rb.require_defined", any(routines::requireDefined)},
      {"rb.step", any(routines::step)},
      {"rb.read", any(routines::read)},
      {"rb.write", any(routines::write)},
      {"rb.read_lanes", any(routines::readLanes)},
      {"rb.write_lanes", any(routines::writeLanes)},
      {"rb.push", any(routines::push)},
      {"rb.mark", any(routines::mark)},
      {"rb.pop", any(routines::pop)},
      {"rb.external", any(routines::external)},
      {"rb.disturb", any(routines::disturb)},
      {"memcpy", any(routines::move)},
      {"memmove", any(routines::move)},
      {"memset", any(routines::set)},
      {"memrefCopy", any(routines::copyStrided)},
      {"malloc", any(routines::allocate)},
      {"calloc", any(routines::allocateZeros)},
      {"aligned_alloc", any(routines::allocateAligned)},
      {"free", any(routines::release)},
      {"_mlir_memref_to_llvm_alloc", any(routines::allocate)},
      {"_mlir_memref_to_llvm_aligned_alloc", any(routines::allocateAligned)},
      {"_mlir_memref_to_llvm_free", any(routines::release)},
      {"abort", any(routines::abort)}};
  return table.lookup(name);
}
