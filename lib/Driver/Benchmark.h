//===- Benchmark.h ----------------------------------------------*- C++ -*-===//
//
// One whole comparison: lower, sample, check.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_BENCHMARK_H
#define REWRITEBENCH_LIB_DRIVER_BENCHMARK_H

#include "LoadedModel.h"
#include "RewriteBench/Support/Progress.h"

namespace mlir::bench {

struct BenchmarkOptions : SessionOptions {
  Gates gates;
  std::optional<Shard> shard;
  std::optional<std::string> commit, label;
  bool takesSamples = true;
  /// Whether to record the candidate's ledger and steps, and for how long to
  /// profile all the kernels.
  bool explainsRules = true;
  double ledgerSeconds = 0.25;
  /// The arms whose kernels are timed on the device.
  SmallVector<Arm, 2> timedArms;
  bool timesCodegen = false;
  /// If set, these groups are taken in place of those that --kernel matches.
  std::optional<std::vector<size_t>> groups;

  /// Declares `--time-kernels`, and the timer's options.
  void declareTimeKernels(CommandLine &line);

  /// Only the first shard runs the whole model with the candidate's kernels.
  bool comparesModel() const { return !shard || shard->index == 1; }
};

/// An error means that nothing was measured. What goes wrong after that point
/// is in the report.
Expected<Report> runBenchmark(ArrayRef<LoadedModel> models,
                              const BenchmarkOptions &options,
                              Progress &progress);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_BENCHMARK_H
