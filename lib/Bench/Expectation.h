//===- Expectation.h --------------------------------------------*- C++ -*-===//
//
// Holding a model's outputs against the files of `--expect`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_EXPECTATION_H
#define REWRITEBENCH_LIB_BENCH_EXPECTATION_H

#include "RewriteBench/Bench/Commands.h"

namespace mlir::bench {

struct Expectation {
  /// Reads each FILE or NAME=FILE, and checks that it fits its output. Files
  /// with no name go, in order, to the outputs that no other one names.
  static Expected<std::vector<Expectation>>
  readAll(ArrayRef<std::string> given, ArrayRef<RunOutcome::Output> outputs);

  /// Integers, infinities and NaNs must be the same. Without a `tolerance`,
  /// floats are held to what the coarsest type in `schedule` allows.
  Agreement compare(const TensorRef &actual, const Schedule &schedule,
                    const Tolerance &tolerance) const;

  size_t output;
  std::string path;
  HostTensor contents;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_EXPECTATION_H
