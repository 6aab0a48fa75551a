//===- Calls.h --------------------------------------------------*- C++ -*-===//
//
// Calling native code repeatedly, and restoring its state between calls.
//
// The arms share their buffers, so that neither is luckier in its addresses. A
// function that is too brief for a clock is called several times in a row, and
// each of those calls has its own copy of what the function writes.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_CALLS_H
#define REWRITEBENCH_LIB_TRIAL_CALLS_H

#include "Native.h"
#include "Ordinary.h"
#include "RewriteBench/Measure/Timer.h"

namespace mlir::bench::trial {

class Calls {
public:
  struct Callee {
    NativeCode code;
    Binding binding;
  };

  /// Takes over the machine's memory. All of these must outlive it.
  Calls(Memory &memory, const Interface &interface, const OrdinaryTrial &inputs,
        ArrayRef<Callee> callees);
  Calls(const Calls &) = delete;
  Calls &operator=(const Calls &) = delete;
  ~Calls();

  /// Calls each callee to see what it writes, and how brief it is.
  Error prepare(LaunchClock &clock);

  /// How many calls one launch makes.
  size_t size() const { return buffers.size(); }
  void launch(size_t callee) const;
  /// Undoes a launch.
  void reset() const;

private:
  /// Those of one call. A result has one if some callee takes it as a
  /// parameter.
  struct Buffers {
    std::vector<Descriptor> arguments, results;
  };
  /// A variable, and what it holds before a call.
  using Snapshot = std::pair<MutableArrayRef<uint8_t>, std::vector<uint8_t>>;

  /// Adds a call. Returns the bytes that it does not share with the first.
  Expected<size_t> addBuffers();
  Error fillFrames();
  std::vector<Snapshot> seedVariables(const NativeCode &code) const;
  void noteWrites(std::vector<Snapshot> variables);

  Memory &memory;
  const Interface &interface;
  const OrdinaryTrial &inputs;
  ArrayRef<Callee> callees;
  std::vector<Buffers> buffers;
  /// For each callee, and then each call.
  std::vector<std::vector<Address>> frames;
  llvm::BitVector writtenArguments;
  std::vector<Snapshot> writtenVariables;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_CALLS_H
