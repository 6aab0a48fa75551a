//===- Bench.h --------------------------------------------------*- C++ -*-===//
//
// The library's entry points: plain options in, results out, and progress to an
// observer. docs/library.md has an example.
//
// An error means that nothing was measured. What goes wrong after that point,
// such as a pass that crashes on one kernel, is in the result.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_BENCH_H
#define REWRITEBENCH_BENCH_BENCH_H

#include "RewriteBench/Bench/Observer.h"
#include "RewriteBench/Bench/Options.h"
#include "RewriteBench/Bench/Workload.h"
#include "RewriteBench/Tune/TuningCache.h"

namespace mlir::bench {

/// Each name is a built-in model, a .mlir or .onnx file, a saved report, or
/// "-". An option about shapes or inputs must apply to at least one of them.
Expected<Workload> load(ArrayRef<std::string> names,
                        const LoadOptions &options = {},
                        Observer &observer = Observer::none());

/// Loads MLIR or a report from `text`. Locations say that it came from `name`.
Expected<Workload> loadText(StringRef name, StringRef text,
                            const LoadOptions &options = {},
                            Observer &observer = Observer::none());

/// The parts of `text` between "// -----" lines, less those with only comments.
/// Each starts with enough empty lines to keep its line numbers.
std::vector<std::string> splitInput(StringRef text);

/// Fails if `options` contradict each other, or need a library that this build
/// lacks. `compare` does this first.
Error checkOptions(const CompareOptions &options);

/// Lowers each kernel in both arms, measures that, checks the results, and
/// blames what went wrong.
Expected<Report> compare(const Workload &workload,
                         const CompareOptions &options = {},
                         Observer &observer = Observer::none());

struct ProfileOptions {
  /// Its sampling time is for the ledger, and again for each ablation.
  CompareOptions comparing{.samplingSeconds = 1};
  /// Whether to time the candidate without each rule that fires.
  bool ablates = false;
};

/// What each pass and rule of the candidate costs and gives. Nothing is
/// checked.
Expected<Report> profile(const Workload &workload,
                         const ProfileOptions &options = {},
                         Observer &observer = Observer::none());

/// The built-in rules, then those of `files`.
Expected<std::vector<RuleInfo>>
listRules(const Setup &setup, const std::vector<std::string> &files);

struct FuzzOptions {
  /// Its seed is the first graph's.
  LoadOptions loading;
  CompareOptions comparing;
  uint64_t count = 1000;
  /// A model to check in place of random graphs.
  std::optional<std::string> file;
  /// Whether kernels run on the device. Otherwise they are interpreted.
  bool compiles = false;
};

struct FuzzResult {
  /// Of the kernels before any failure.
  int64_t matches = 0, inconclusive = 0;
  Proofs proofs;
  /// The first kernel to go wrong, shrunk and blamed.
  std::optional<KernelResult> failure;
};

/// Checks both arms against the reference, on seeded random graphs.
Expected<FuzzResult> fuzz(const FuzzOptions &options,
                          Observer &observer = Observer::none());

struct TuneOptions {
  /// The timer takes only the finalists.
  CompareOptions comparing{.launches = {.timer = {.warmup = 1, .number = 8}}};
  SearchOptions search;
  /// Takes the place of that in `search`. Without it, the backend chooses.
  std::optional<int64_t> maxOps;
  std::optional<double> timeLimit;
  bool pads = false, ignoresCache = false;
};

/// Searches for each kernel's fastest actions, stores them in the tuning cache,
/// and checks the model with them. `workload`, of one model, then keeps them.
Expected<Report> tune(Workload &workload, const TuneOptions &options = {},
                      Observer &observer = Observer::none());

/// Warns if it had to set a damaged one aside.
Expected<TuningCache> openTuningCache(const Setup &setup,
                                      Observer &observer = Observer::none());

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_BENCH_H
