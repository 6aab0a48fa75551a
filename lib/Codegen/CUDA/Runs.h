//===- Runs.h ---------------------------------------------------*- C++ -*-===//
//
// Loading and storing neighbouring elements with one instruction.
//
// A run is some consecutive positions of a set of ranges. Its length is a power
// of two that divides its first position.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CUDA_RUNS_H
#define REWRITEBENCH_LIB_CODEGEN_CUDA_RUNS_H

#include "../Point.h"

namespace mlir::bench {

/// The longest run, of at most `limit` elements and 16 bytes, that `kernel` is
/// proved to store as one aligned piece.
int64_t longestStore(const IndexKernel &kernel, const RangeSet &set,
                     int64_t limit);

class RunEmitter {
public:
  /// It loads what `value` needs, or else what the stored value does, outside
  /// any reduction.
  RunEmitter(KernelBuilder &b, const IndexKernel &kernel, const RangeSet &set,
             Value value = nullptr);

  /// The points of the run from `first`. Past the end of the set, it is the
  /// last run.
  SmallVector<Point> pointsFrom(const Point &origin, Value first,
                                int64_t length) const;
  /// Emits at each of `points` the loads that depend on none of `unbound`.
  void load(MutableArrayRef<Point> points,
            ArrayRef<uop::RangeOp> unbound = {}) const;
  /// Has each of `points` take its loads from the run that it lies in, where it
  /// is at a constant place in that. The run's length divides `limit`, and the
  /// set is one range. CSE merges the loads of points that share a run.
  void loadWithin(MutableArrayRef<Point> points, int64_t limit) const;
  /// Stores a run that `longestStore` allows, if `condition` is null or holds.
  /// `totals` are those of the kernel's one reduction, or empty.
  void store(MutableArrayRef<Point> points, ValueRange totals,
             Value condition) const;

private:
  KernelBuilder &b;
  const IndexKernel &kernel;
  const RangeSet &set;
  SmallVector<uop::LoadAtOp> loads;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CUDA_RUNS_H
