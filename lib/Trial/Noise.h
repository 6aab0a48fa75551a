//===- Noise.h --------------------------------------------------*- C++ -*-===//
//
// How far rounding could move a function's results.
//
// The original is run again with each float op disturbed by as much as its
// meaning allows. An op that IEEE 754 defines is rounded the other way, and
// only where it is inexact. An op whose order or fusion is left open, and a
// math function, may be off by a rounding of its operands.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_NOISE_H
#define REWRITEBENCH_LIB_TRIAL_NOISE_H

#include "Random.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::bench::trial {

class Noise {
public:
  /// What the code says of one op.
  struct Site {
    enum class Op : uint8_t {
      Add,
      Multiply,
      Divide,
      MultiplyAdd,
      Root,
      Narrow,
      /// A minimum or maximum that may return either zero.
      Choose,
      /// The argument of a math function, and its result.
      Argument,
      Function,
      /// An op whose only freedom is in its flags and in the bits of a NaN.
      Other
    };
    Op op;
    /// Whether it may be fused or reordered, whether it may also be rewritten
    /// algebraically, and whether the sign of a zero is free.
    bool isLoose, isAlgebraic, ignoresZeroSign;
    int16_t precision, maxExponent;
  };

  /// No noise.
  Noise() = default;
  /// Run 0 pushes everything up and run 1 down. The others are random.
  Noise(uint64_t seed, int run) : run(run), random{seed, uint64_t(run)} {}

  bool isOn() const { return run >= 0; }
  int number() const { return run; }
  /// A result may be this many times as far off as the ordinary runs moved it.
  static constexpr double margin = 4;
  /// Some runs push by the whole margin, to find the comparisons that it flips.
  double strength() const { return run >= 4 && run % 2 ? margin : 1; }

  /// What stands for `result`, given the op's operands.
  double disturb(Site site, double a, double b, double c, double result);

  /// The direction and the strength of the next disturbance.
  double push();

private:
  double disturbInGeneral(Site site, double a, double b, double c,
                          double result);

  int run = -1;
  Random random;
};

/// Passes the result of each float op through "rb.disturb". The flag `contract`
/// marks an op as loose.
void addNoise(llvm::Module &module);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_NOISE_H
