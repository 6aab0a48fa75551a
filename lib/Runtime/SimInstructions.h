//===- SimInstructions.h ----------------------------------------*- C++ -*-===//
//
// What the PTX instructions of tensor-core kernels do, as the PTX manual says.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMINSTRUCTIONS_H
#define REWRITEBENCH_LIB_RUNTIME_SIMINSTRUCTIONS_H

#include "SimMemory.h"

#include <deque>

namespace mlir::bench {

/// A thread, as those instructions see it.
struct SimLane {
  struct Copy {
    int64_t word;
    std::array<uint32_t, 4> data;
  };

  /// The instruction that it waits at, with its operands, and then the results.
  std::optional<SimInstruction> instruction;
  std::vector<uint64_t> operands;
  std::deque<uint64_t> results;
  /// Asynchronous copies that have not landed, in groups. The last is still
  /// open.
  std::deque<std::vector<Copy>> copies = std::deque<std::vector<Copy>>(1);
  /// Whether it has written shared memory since its last proxy fence.
  bool isUnfenced = false;
};

/// How many threads execute it together: one, a warp, or four warps.
size_t lanesOf(SimInstruction instruction);

struct SimBlock {
  /// Executes the instruction that all of `lanes` wait at. The first of them is
  /// `now.thread`. Returns what is wrong, or null.
  const char *execute(MutableArrayRef<SimLane> lanes);

  SimShared &shared;
  MutableArrayRef<SimGlobal> globals;
  SimMoment now;
  /// Whether some thread reached the last barrier with writes that it had not
  /// fenced.
  bool hasUnfencedWrites;

private:
  const char *access(uint64_t address, int64_t words, bool isWrite,
                     int32_t thread, uint32_t *&data);
  const char *storeShared(SimLane &lane);
  const char *copyAsync(SimLane &lane);
  const char *waitForCopies(SimLane &lane);
  const char *loadMatrices(MutableArrayRef<SimLane> warp);
  const char *readRow(uint64_t descriptor, int64_t row, SimInstruction type,
                      MutableArrayRef<double> values);
  const char *multiplyInWarpgroup(MutableArrayRef<SimLane> lanes,
                                  SimInstruction type);
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_RUNTIME_SIMINSTRUCTIONS_H
