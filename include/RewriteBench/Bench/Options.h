//===- Options.h ------------------------------------------------*- C++ -*-===//
//
// What the entry points of Bench.h take. These are plain data, and each field
// has the meaning and the default of the flag with its name in
// docs/commands.md.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_OPTIONS_H
#define REWRITEBENCH_BENCH_OPTIONS_H

#include "RewriteBench/Results/Report.h"
#include "RewriteBench/Support/Config.h"
#include <functional>

namespace mlir::bench {

class Compiler;
struct Group;

/// Where passes and kernels run, and under what limits.
struct Setup {
  /// The program whose processes run them: rewrite-bench, or one whose main is
  /// `RewriteBenchMain`. A name without a slash is looked up on the PATH.
  std::string program = "rewrite-bench";
  std::vector<std::string> passPlugins, dialectPlugins;
  /// Null picks CUDA where it works.
  std::optional<DeviceKind> device;
  /// If this is empty, nothing is kept.
  std::string cacheDir;
  std::string cudaRoot = REWRITE_BENCH_CUDA_ROOT;
  /// By default, both are in `cacheDir`.
  std::optional<std::string> tuningCache, reproducerDir;
  double timeoutSeconds = 10, kernelTimeoutSeconds = 600;
  uint64_t memoryLimitMiB = 4096;
  bool allowsUnregisteredDialects = false;
  /// Where PDLL files look for what they include.
  std::vector<std::string> includeDirs;
  /// Whether a broken kernel is blamed, shrunk and written as a test.
  bool blames = true;
  /// An `*-opt` program that runs the pipelines in place of `program`. An arm's
  /// own, in `armOpts`, takes precedence.
  std::optional<std::string> opt;
  PerArm<std::optional<std::string>> armOpts;
  std::vector<std::string> optArguments;
  /// Pass or dialect plugins that only one arm loads.
  PerArm<std::vector<std::string>> armPlugins;
  /// For kernels on the CPU. By default there is one for each core.
  std::optional<int64_t> threads;

  std::optional<std::string> optOf(Arm arm) const {
    return armOpts[arm] ? armOpts[arm] : opt;
  }
  std::string tuningCachePath() const {
    return tuningCache.value_or(cacheDir + "/tuning.sqlite");
  }
};

struct LoadOptions {
  Setup setup;
  std::optional<int64_t> batch;
  std::map<std::string, int64_t> dimensions;
  std::optional<std::string> weights;
  /// A file for some inputs, by name.
  std::map<std::string, std::string> inputs;
  uint64_t seed = 0;
  std::optional<Precision> precision;
  /// If there are any, only kernels whose name or layer matches one are taken.
  std::vector<std::string> kernelGlobs;
  bool tuned = false;
  /// These three are for functions in other dialects than uop.
  std::optional<int64_t> trials;
  std::optional<std::string> lowerWith;
  std::vector<std::string> sharedLibraries;
  /// Whether functions on tensors are cut into kernels.
  bool outlines = false;
  /// Whether a model's outputs are the gradients of a loss for its weights.
  bool backward = false;
};

/// What makes the two arms. The options on rules apply to the candidate.
struct ArmOptions {
  std::optional<std::string> baseline, candidate;
  /// "views" stops both default pipelines at the view form.
  std::optional<std::string> stage;
  /// Another build, which runs the candidate's pipeline as the baseline.
  std::optional<std::string> against;
  std::vector<std::string> ruleFiles, disabledRules, enabledRules;
  std::optional<std::string> triedRule;
};

/// How kernels are timed on a device.
struct LaunchOptions {
  TimerOptions timer;
  /// By default, caches are evicted on a GPU and not on the CPU.
  std::optional<bool> clearsCaches;

  TimerOptions on(DeviceKind device) const {
    TimerOptions result = timer;
    result.clearsCaches = clearsCaches.value_or(device == DeviceKind::Cuda);
    return result;
  }
};

/// Measures a metric of one arm on one kernel. An exact metric is measured
/// once. Any other is sampled in pairs like lowering time, and needs a unit in
/// which its values are well above 1.
struct Measurer {
  Metric metric;
  std::function<Expected<double>(Compiler &compiler, StringRef pipeline,
                                 const Group &kernel)>
      measure;
};

struct CompareOptions {
  ArmOptions arms;
  double samplingSeconds = 10, minEffectPercent = 2;
  bool cold = false, verify = true, countsOnly = false, timesKernels = false;
  LaunchOptions launches;
  /// Metrics besides lowering time, run time, ops and rewrites.
  std::vector<Measurer> measurers;
  Tolerance tolerance;
  bool proves = false;
  double proveSeconds = 5;
  Gates gates;
  std::optional<Shard> shard;
  std::optional<std::string> commit, label;
  bool measuresInstructions = false, measuresMemory = false;
  /// "hardware" or "callgrind". By default it is the first that works.
  std::optional<std::string> instructionCounter;
  /// Stands for the host's name in the report.
  std::optional<std::string> machine;
  /// As in `Report`.
  std::optional<int64_t> order;
  std::optional<Invocation> invocation;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_OPTIONS_H
