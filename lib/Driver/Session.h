//===- Session.h ------------------------------------------------*- C++ -*-===//
//
// What the commands that lower and run a model have in common.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_SESSION_H
#define REWRITEBENCH_LIB_DRIVER_SESSION_H

#include "CommandLine.h"
#include "Prove.h"
#include "RewriteBench/Driver/Driver.h"
#include "RewriteBench/Execute/DeviceWorker.h"
#include "RewriteBench/Execute/LoweringWorker.h"
#include "RewriteBench/Report/Report.h"
#include "RewriteBench/Tune/TuningCache.h"

namespace mlir::bench {

struct ChosenPipelines {
  PerArm<std::string> text;
  /// What --try-rule adds to the candidate.
  std::optional<std::vector<std::string>> triedRules;
};

struct SessionOptions {
  explicit SessionOptions(const Environment &environment);

  /// Declares the options that set these fields, in four sections.
  void declare(CommandLine &line);
  /// Declares the options of the device timer, in a section of their own.
  void declareTimer(CommandLine &line);
  /// Caches are evicted on a GPU, and on the CPU only on request.
  TimerOptions timerFor(DeviceKind kind) const;

  void declareTuningCache(CommandLine &line);
  std::string tuningCachePath() const {
    return tuningCache.value_or(compile.cacheDir + "/tuning.sqlite");
  }
  /// Warns if it had to set a damaged one aside.
  Expected<TuningCache> openTuningCache() const;

  Error setDimension(StringRef name, StringRef extent);
  std::map<std::string, int64_t> dimensions() const {
    return recorded.dimensions.value_or(std::map<std::string, int64_t>());
  }

  /// The given or default pipelines, with the rule options applied. Checks that
  /// they parse in `worker`, and that the rules exist.
  Expected<ChosenPipelines> choosePipelines(LoweringWorker &worker,
                                            bool isForeign) const;
  LoweringWorker createWorker(StringRef workerProgram) const;
  /// As `probeDevice`, for a command that will compile kernels. Warns if they
  /// cannot be cached.
  Expected<DeviceChoice> prepareDevice(std::optional<DeviceKind> kind,
                                       DeviceTest canRun) const;

  std::string program;
  PerArm<std::optional<std::string>> pipelines;
  std::vector<std::string> ruleFiles, disabledRules, enabledRules;
  std::optional<std::string> triedRule, reproducerDir, tuningCache;
  uint64_t memoryLimitMiB = 4096;
  /// Null picks CUDA where it works.
  std::optional<DeviceKind> device;
  double kernelTimeoutSeconds = 600;
  uint64_t seed = 0;
  std::vector<std::string> inputs;
  CompileOptions compile;
  RunOptions recorded;
  TimerOptions timer;
  ProveOptions proving;
  bool clearsCaches = false, keepsCaches = false;
};

/// The default pipeline of `arm`, for the stage "all" or "views".
StringRef defaultPipeline(Arm arm, StringRef stage);

/// What happened to an arm's pipeline, as a kernel's `error`.
std::string describeFailure(Arm arm, Error error);

/// Prints that, for a command that cannot go on without the kernel.
ExitCode failLowering(const Group &group, Arm arm, Error error);

/// Declares `--shard`.
void declareShard(CommandLine &line, std::optional<Shard> &shard);

/// Declares `--arm`.
void declareArm(CommandLine &line, StringRef help, Arm &arm);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_SESSION_H
