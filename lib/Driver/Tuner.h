//===- Tuner.h --------------------------------------------------*- C++ -*-===//
//
// Searching each kernel of a model, within a time limit.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_TUNER_H
#define REWRITEBENCH_LIB_DRIVER_TUNER_H

#include "Benchmark.h"

namespace mlir::bench {

struct TuneOptions : BenchmarkOptions {
  SearchOptions search;
  /// Takes the place of that in `search`. Without it, the backend chooses.
  std::optional<int64_t> maxOps;
  std::optional<double> timeLimit;
  bool pads = false, ignoresCache = false, isVerbose = false;
};

/// Stores each kernel's winner as it is found, and sets the model's actions.
/// Returns what it found, by key. A kernel whose default fails is left out.
Expected<std::map<std::string, Tuning>> tuneModel(LoadedModel &model,
                                                  const TuneOptions &options);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_TUNER_H
