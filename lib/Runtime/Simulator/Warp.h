//===- Warp.h ---------------------------------------------------*- C++ -*-===//
//
// The state of 32 threads, which execute each instruction together.
//
// Threads that branch apart take turns. Those furthest behind go first, so that
// they meet again where the branches join.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMULATOR_WARP_H
#define REWRITEBENCH_LIB_RUNTIME_SIMULATOR_WARP_H

#include "Launch.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

#include <deque>

namespace mlir::bench::sim {

/// A set of lanes, with a bit for each.
using Mask = uint32_t;
constexpr Mask allLanes = ~Mask(0);

/// What the warps of a block share.
struct ThreadBlock {
  const Module &module;
  const LaunchOptions &options;
  GlobalMemory &global;
  SharedMemory shared;
  uint64_t number = 0;
  /// The first thing that went wrong.
  std::string fault;
};

/// Asynchronous work, in the groups in which it was committed.
template <typename Work>
class AsyncGroups {
public:
  void add(Work work) { pending.emplace_back(committed, std::move(work)); }
  void commit() { ++committed; }
  void clear() { pending.clear(); }
  bool empty() const { return pending.empty(); }
  /// Calls `finish` on the work of all groups but the last `allowed`.
  void wait(uint64_t allowed, function_ref<void(Work &)> finish) {
    for (; !pending.empty() && pending.front().first + allowed < committed;
         pending.pop_front())
      finish(pending.front().second);
  }

private:
  std::deque<std::pair<uint64_t, Work>> pending;
  uint64_t committed = 0;
};

/// A `cp.async` that has read its source, and has not yet landed.
struct AsyncCopy {
  uint32_t address, size;
  std::array<char, 16> data;
};

/// A warp's share of the `wgmma` instructions that are under way.
struct AsyncProducts {
  AsyncGroups<Effect> groups;
  /// The sums that are in flight, by their rows. The registers themselves hold
  /// NaNs until every instruction that `owners` counts has been waited for.
  struct Sum {
    Lanes<float> values;
    unsigned owners = 0;
  };
  DenseMap<uint32_t, Sum> sums;
  bool isFenced = false;
  /// The instructions and descriptors issued since the last barrier.
  std::vector<uint64_t> log;
};

class Warp {
public:
  Warp(ThreadBlock &block, unsigned firstThread, unsigned threads);

  /// Begins the current block.
  void start(const Function &kernel, const LocalMemory &parameters);
  /// Returns how many threads wait at a barrier, which is 0 if all have ended.
  unsigned runToBarrier();

  /// The low bits of a register, or a narrower one extended with zeros.
  template <typename T>
  Lanes<T> read(Register source) const;
  /// Writes only the active lanes.
  template <typename T>
  void write(Register result, const Lanes<T> &values);
  /// Stops at a fault.
  template <typename Visit>
  void forEachActive(Visit visit) const {
    for (Mask left = active; left != 0 && block.fault.empty(); left &= left - 1)
      visit(unsigned(llvm::countr_zero(left)));
  }

  /// The instruction that follows the current one.
  uint32_t nextInstruction() const { return paths.back().next; }
  void jump(Mask lanes, uint32_t target);
  void exit();
  void waitAtBarrier() { isAtBarrier = true; }
  /// Whether all of `lanes` execute the current instruction. It is a fault if
  /// they do not.
  bool requireLanes(Mask lanes);
  /// The lanes whose threads have not ended.
  Mask liveLanes() const;

  /// The `size` bytes at `address`, for `lane`. Null after a fault.
  char *access(Space space, uint64_t address, size_t size, Access access,
               unsigned lane);
  int16_t thread(unsigned lane) const { return int16_t(firstThread + lane); }
  void fail(const Twine &problem, unsigned lane);

  ThreadBlock &block;
  /// The lanes that execute the current instruction.
  Mask active = 0;
  std::vector<LocalMemory> locals;
  Lanes<AsyncGroups<AsyncCopy>> copies;
  AsyncProducts products;

private:
  /// Threads that are at the same instruction.
  struct Path {
    uint32_t next;
    Mask lanes;
  };

  void setUniform(Register target, uint64_t value);
  void writeRow(uint32_t row, const Lanes<uint32_t> &words);
  Mask evaluateGuard(const Instruction &instruction) const;
  /// Joins the paths that have met, and puts the one to run last.
  void choosePath();

  unsigned firstThread, threads;
  std::vector<Lanes<uint32_t>> rows;
  SmallVector<Path> paths;
  const Instruction *current = nullptr;
  bool isAtBarrier = false;
};

template <typename T>
Lanes<T> Warp::read(Register source) const {
  const Lanes<uint32_t> &low = rows[source.row];
  Lanes<T> values;
  if constexpr (sizeof(T) == 8) {
    static constexpr Lanes<uint32_t> zeros{};
    const Lanes<uint32_t> &high =
        source.bits == 64 ? rows[source.row + 1] : zeros;
    for (unsigned lane = 0; lane < warpSize; ++lane)
      values[lane] = llvm::bit_cast<T>(uint64_t(high[lane]) << 32 | low[lane]);
  } else if constexpr (sizeof(T) == 4) {
    values = llvm::bit_cast<Lanes<T>>(low);
  } else {
    for (unsigned lane = 0; lane < warpSize; ++lane)
      values[lane] = T(low[lane]);
  }
  return values;
}

template <typename T>
void Warp::write(Register result, const Lanes<T> &values) {
  Lanes<uint32_t> low;
  if constexpr (sizeof(T) == 8) {
    Lanes<uint32_t> high;
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      auto bits = llvm::bit_cast<uint64_t>(values[lane]);
      low[lane] = uint32_t(bits);
      high[lane] = uint32_t(bits >> 32);
    }
    if (result.bits == 64)
      writeRow(result.row + 1, high);
  } else if constexpr (sizeof(T) == 4) {
    low = llvm::bit_cast<Lanes<uint32_t>>(values);
  } else {
    for (unsigned lane = 0; lane < warpSize; ++lane)
      low[lane] = uint32_t(values[lane]);
  }
  writeRow(result.row, low);
}

inline void Warp::writeRow(uint32_t row, const Lanes<uint32_t> &words) {
  if (active == allLanes)
    rows[row] = words;
  else
    forEachActive([&](unsigned lane) { rows[row][lane] = words[lane]; });
}

} // namespace mlir::bench::sim

#endif // REWRITEBENCH_LIB_RUNTIME_SIMULATOR_WARP_H
