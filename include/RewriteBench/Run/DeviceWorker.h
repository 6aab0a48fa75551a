//===- DeviceWorker.h -------------------------------------------*- C++ -*-===//
//
// The worker that owns the device, so that a faulting kernel kills only that
// process.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUN_DEVICEWORKER_H
#define REWRITEBENCH_RUN_DEVICEWORKER_H

#include "RewriteBench/Run/Build.h"
#include "RewriteBench/Run/ModelRunner.h"
#include "RewriteBench/Support/Worker.h"

namespace mlir::bench {

struct DeviceChoice {
  DeviceInfo info;
  /// Why it is not CUDA, where that was tried first.
  std::optional<std::string> note;

  static void fields(auto &self, auto field) {
    field("info", self.info);
    field("note", self.note);
  }
};

/// What every job on a device starts from.
struct DeviceJob {
  DeviceKind device = DeviceKind::Cpu;
  /// The model's text. The worker schedules it again, to the same groups.
  std::optional<std::string> model;
  /// Without a model, the groups' own text.
  std::vector<std::string> savedGroups;
  DataOptions data;
  CompileOptions compile;
  Precision precision = Precision::F32;
  /// As for `openDevice`.
  std::optional<int64_t> threads;
  /// Those of `savedGroups`.
  std::optional<std::vector<std::string>> savedNames;

  static void fields(auto &self, auto field) {
    field("device", self.device);
    field("model", self.model);
    field("saved_groups", self.savedGroups);
    field("data", self.data);
    field("cache_dir", self.compile.cacheDir);
    field("cuda_root", self.compile.cudaRoot);
    field("actions", self.compile.actions);
    field("precision", self.precision);
    field("threads", self.threads);
    field("saved_names", self.savedNames);
  }
};

/// A job's model and device, opened in the worker.
struct OpenJob {
  static Expected<OpenJob> open(const DeviceJob &job);

  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> model;
  Schedule schedule;
  ModelData data;
  std::unique_ptr<Device> device;
};

/// Opens `kind`, or else CUDA if it works and the CPU if not, in a worker.
Expected<DeviceChoice> probeDevice(StringRef program,
                                   std::optional<DeviceKind> kind);
/// Likewise, but a device is passed over if `canRun` returns an error for it.
using DeviceTest = function_ref<Error(const DeviceInfo &)>;
Expected<DeviceChoice> probeDevice(StringRef program,
                                   std::optional<DeviceKind> kind,
                                   DeviceTest canRun,
                                   std::optional<int64_t> threads = {});

/// Fails, with the bytes needed, unless `bytes` are free on the device.
Error checkFits(uint64_t bytes, const DeviceInfo &device);

/// Runs the model once, and writes each output to its file as .npy.
struct RunJob {
  DeviceJob job;
  /// The index form of each group.
  std::vector<std::string> kernels;
  std::vector<std::string> outputPaths;

  static void fields(auto &self, auto field) {
    field("job", self.job);
    field("kernels", self.kernels);
    field("output_paths", self.outputPaths);
  }
};

/// Runs `job` in a worker. A kernel that faults or cannot be compiled is named
/// in the result; any other problem is an error.
Expected<std::optional<std::string>>
runModel(StringRef program, const RunJob &job, Seconds timeout);

/// The worker's side.
void serveDevice(WorkerServer &server);

} // namespace mlir::bench

#endif // REWRITEBENCH_RUN_DEVICEWORKER_H
