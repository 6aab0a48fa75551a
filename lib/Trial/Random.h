//===- Random.h -------------------------------------------------*- C++ -*-===//
//
// A small generator that is cheap to start, and the same on every platform.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_RANDOM_H
#define REWRITEBENCH_LIB_TRIAL_RANDOM_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"

namespace mlir::bench::trial {

/// SplitMix64. The standard engines take longer to seed than a trial takes.
class Random {
public:
  Random() = default;
  /// Different lists give unrelated sequences.
  Random(std::initializer_list<uint64_t> seeds) {
    for (uint64_t seed : seeds)
      state = next() ^ seed;
  }

  uint64_t next() {
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }
  /// From `least` to `most`, both included.
  int64_t between(int64_t least, int64_t most) {
    return least + int64_t(next() % (uint64_t(most - least) + 1));
  }
  bool oneIn(uint64_t count) { return next() % count == 0; }
  /// In [0, 1).
  double fraction() { return double(next() >> 11) * 0x1p-53; }
  template <typename Range>
  auto among(const Range &choices) {
    return *(std::begin(choices) + next() % std::size(choices));
  }

private:
  uint64_t state = 0;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_RANDOM_H
