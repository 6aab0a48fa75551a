//===- Memory.h -------------------------------------------------*- C++ -*-===//
//
// The simulator's three kinds of memory, which check every access. Their
// functions return what is wrong, or null.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMULATOR_MEMORY_H
#define REWRITEBENCH_LIB_RUNTIME_SIMULATOR_MEMORY_H

#include "Module.h"

namespace mlir::bench::sim {

/// Where shared memory, local memory and a module's own global variables lie
/// among generic addresses. Buffers must lie below all three.
constexpr uint64_t sharedWindow = uint64_t(1) << 62,
                   localWindow = sharedWindow + (uint64_t(1) << 32),
                   moduleWindow = sharedWindow + (uint64_t(1) << 40);

enum class Access { Read, Write };

class GlobalMemory {
public:
  enum class Role {
    /// It is only read.
    Input,
    /// Each byte is written at most once, and read only by a later launch.
    Output,
    /// Only its bounds are known.
    Any
  };
  struct Buffer {
    std::string name;
    uint64_t address;
    MutableArrayRef<char> contents;
    Role role;
    /// For messages.
    size_t elementBytes = 1;
  };

  void add(Buffer buffer);
  void remove(uint64_t address);
  void beginLaunch() { ++launch; }

  /// Sets `data` to the `size` bytes at `address`, unless something is wrong.
  const char *access(uint64_t address, size_t size, Access access, char *&data);
  /// Names `address` by the buffer that is nearest to it.
  std::string describe(uint64_t address) const;

private:
  struct Entry : Buffer {
    /// For each byte of an output, the launch that wrote it, counted from 1.
    std::vector<uint8_t> writtenIn;
  };

  std::map<uint64_t, Entry> buffers;
  Entry *last = nullptr;
  uint8_t launch = 0;
};

/// Two accesses race if they touch one byte between the same two barriers, from
/// different threads, and one of them writes.
class SharedMemory {
public:
  /// Stands for the tensor cores, and for more than one reader.
  static constexpr int16_t severalThreads = -1;

  /// Lays out the shared variables of `kernel`, each no better aligned than it
  /// asks to be.
  SharedMemory(const Module &module, const Function &kernel,
               uint64_t dynamicBytes);
  /// 0 for a variable that the kernel does not use.
  uint32_t addressOf(const Variable &variable) const;

  void beginBlock();
  void passBarrier() { ++phase; }

  const char *access(uint32_t address, size_t size, Access access,
                     int16_t thread, char *&data);
  /// Marks checked bytes as those that an asynchronous copy is, or no longer
  /// is, writing.
  void setInFlight(uint32_t address, size_t size, bool isInFlight);
  /// Shows what `thread` has written to `wgmma`, from the next barrier on.
  void fenceProxy(int16_t thread);
  bool isFenced(uint32_t address, size_t size) const;
  std::string describe(uint32_t address) const;

private:
  static constexpr uint32_t never = ~0U;

  /// What is known of `Module::sharedGrain` bytes. A phase is the time between
  /// two barriers, and phases are counted through the whole launch.
  struct Cell {
    uint32_t writePhase = 0, readPhase = 0, fencePhase = never;
    int16_t writer = 0, reader = 0;
    bool isDeclared = false, isInFlight = false;
  };
  struct Region {
    const Variable *variable;
    uint32_t address;
  };

  const char *touch(Cell &cell, Access access, int16_t thread) const;

  SmallVector<Region> regions;
  std::vector<char> bytes;
  std::vector<Cell> cells;
  unsigned grainShift;
  uint32_t phase = 0, firstPhaseOfBlock = 0;
  /// For each thread, the cells that it has written since its last proxy fence.
  /// Empty in a module that needs no such fences.
  std::vector<std::vector<uint32_t>> unfenced;
};

/// The local variables and parameters of one thread.
class LocalMemory {
public:
  explicit LocalMemory(const Module &module);

  const char *access(uint32_t address, size_t size, Access access, char *&data);
  void assign(const Variable &to, const void *from);
  /// Bytes that were never written stay so.
  void copy(const Variable &to, const Variable &from);

private:
  enum class State : uint8_t { Undeclared, Unwritten, Written };

  std::vector<char> bytes;
  std::vector<State> states;
};

} // namespace mlir::bench::sim

#endif // REWRITEBENCH_LIB_RUNTIME_SIMULATOR_MEMORY_H
