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

/// Checks that `pipeline`, given for `arm`, parses in `worker`.
Error validatePipeline(LoweringWorker &worker, Arm arm, StringRef pipeline);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_SESSION_H
