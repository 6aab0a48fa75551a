//===- Meters.h -------------------------------------------------*- C++ -*-===//
//
// The phase of a comparison that `--measure` asks for.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_METERS_H
#define REWRITEBENCH_LIB_BENCH_METERS_H

#include "RewriteBench/Bench/Options.h"
#include "RewriteBench/Trace/Meter.h"

namespace mlir::bench {

class Comparison;

/// The meters of one run. They are slow to start, so the comparisons of a suite
/// share them.
class Meters {
public:
  /// Takes what `options` ask for, or set a gate on. Fails if that cannot be
  /// measured here. Nothing is started yet.
  static Expected<Meters> create(const Setup &setup,
                                 const CompareOptions &options);

  bool empty() const { return !counter && !readsMemory; }
  /// Records the counter.
  void describe(RunOptions &options) const {
    if (counter)
      options.instructionCounter = nameOf(*counter).str();
  }

  /// Starts the arms' meters. Fails if a compiler cannot be measured.
  Error start(const Comparison &comparison);
  /// Fills in the figures and the ledgers of each kernel that has not failed.
  void measure(Comparison &comparison);

  /// Those that `measure` reads.
  SmallVector<Arm, 2> arms{Arm::Baseline, Arm::Candidate};

private:
  Expected<std::unique_ptr<Meter>> createMeter(const Comparison &comparison,
                                               Arm arm) const;

  /// Null if instructions are not counted.
  std::optional<InstructionCounter> counter;
  bool readsMemory = false;
  /// The running meters, by whether they allow unregistered dialects. Nothing
  /// else differs between the comparisons of a suite.
  std::map<bool, PerArm<std::shared_ptr<Meter>>> started;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_METERS_H
