//===- Session.h ------------------------------------------------*- C++ -*-===//
//
// What the commands that lower and run a model have in common.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_SESSION_H
#define REWRITEBENCH_LIB_DRIVER_SESSION_H

#include "CommandLine.h"
#include "RewriteBench/Driver/Driver.h"
#include "RewriteBench/Execute/DeviceWorker.h"
#include "RewriteBench/Execute/LoweringWorker.h"
#include "RewriteBench/Report/Report.h"

namespace mlir::bench {

struct SessionOptions {
  explicit SessionOptions(const Environment &environment);

  /// Declares the options that set these fields, in three sections.
  void declare(CommandLine &line);

  /// An arm's pipeline, or else its default for the stage.
  std::string pipeline(Arm arm) const;
  LoweringWorker createWorker(StringRef workerProgram) const;

  std::string program;
  PerArm<std::optional<std::string>> pipelines;
  /// Null picks CUDA where it works.
  std::optional<DeviceKind> device;
  double kernelTimeoutSeconds = 600;
  uint64_t seed = 0;
  std::vector<std::string> inputs;
  CompileOptions compile;
  RunOptions recorded;
};

/// The default pipeline of `arm`, for the stage "all" or "views".
StringRef defaultPipeline(Arm arm, StringRef stage);

/// A model that is parsed and scheduled, and whose data files fit it.
struct LoadedModel {
  /// `name` is a built-in model or a file.
  static Expected<LoadedModel> load(StringRef name,
                                    const SessionOptions &options);

  DeviceJob jobOn(DeviceKind device, const SessionOptions &options) const;

  std::string name;
  /// Of a built-in model.
  std::optional<int64_t> batch;
  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  Schedule schedule;
  DataOptions data;
  /// What building or parsing it, and scheduling it, took.
  double scheduleSeconds = 0;
};

/// Starts `worker`, and checks that `pipeline`, given for `arm`, parses in it.
Error validatePipeline(LoweringWorker &worker, Arm arm, StringRef pipeline);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_SESSION_H
