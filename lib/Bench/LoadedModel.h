//===- LoadedModel.h --------------------------------------------*- C++ -*-===//
//
// One model of a workload.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_LOADEDMODEL_H
#define REWRITEBENCH_LIB_BENCH_LOADEDMODEL_H

#include "KernelFamily.h"
#include "RewriteBench/Bench/Bench.h"
#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Dialect/Text.h"

namespace mlir::bench {

/// A model that is parsed and scheduled, and whose data files fit it.
struct LoadedModel {
  DeviceJob jobOn(DeviceKind device, const Setup &setup) const;
  /// Fails if some of `groups` need a library that `device` lacks.
  Error checkLibraries(ArrayRef<size_t> groups, DeviceKind device,
                       const Setup &setup) const;

  std::string name;
  /// Of a built-in model, or as given for an ONNX one.
  std::optional<int64_t> batch;
  /// Whether --batch applies to it, and the names that --dim and --input do.
  bool takesBatch = false;
  std::vector<std::string> dimensions, inputs;
  const KernelFamily *family = &KernelFamily::uopGroups();
  std::unique_ptr<MLIRContext> context = createContext();
  /// Null for the kernels of a saved report, and for a file that a worker read.
  OwningOpRef<ModuleOp> module;
  /// Such a file, as that worker printed it.
  std::optional<std::string> printed;
  /// In place of that, a file of functions as it was read. Few runs need it
  /// printed.
  std::optional<std::string> source;
  /// The pipelines that a report's kernels were measured under, or that of a
  /// crash reproducer as the candidate.
  std::optional<PerArm<std::string>> savedPipelines;
  Schedule schedule;
  DataOptions data;
  /// The tuned actions of its groups, by key, and the device that they are for.
  std::map<std::string, std::string> actions;
  std::optional<DeviceKind> tunedFor;
  /// What building or parsing it, and scheduling it, took.
  double scheduleSeconds = 0;
  /// What its groups' IR refers to, until a workload takes them.
  SharedConstants constants;
  /// As in `PretrainedModel`.
  std::vector<std::string> unusedWeights, warnings;
};

/// Loads the uop model that `build` makes.
Expected<Workload>
loadBuilt(StringRef name,
          function_ref<OwningOpRef<ModuleOp>(MLIRContext &)> build,
          const LoadOptions &options, Observer &observer);

/// Reads and cuts MLIR. One `worker` can serve many calls.
Expected<LoadedModel> loadIR(StringRef name, StringRef text,
                             const LoadOptions &options,
                             LoweringWorker &worker);

/// Loads groups that were cut before.
Expected<Workload> loadGroups(StringRef name, const KernelFamily &family,
                              std::vector<Group> groups,
                              const SharedConstants &constants,
                              const LoadOptions &options);

/// Gives each model the actions that the tuning cache has for it.
Error findTunedActions(Workload &workload, Observer &observer);

/// Fails if the `selected` groups cannot be checked on `device`.
Error checkRunsOn(const Workload &workload, ArrayRef<size_t> selected,
                  const DeviceInfo &device);
/// The device on which they can.
Expected<DeviceChoice> chooseDevice(const Workload &workload,
                                    ArrayRef<size_t> selected);

CompileOptions compileOptionsOf(const Setup &setup);
void warnIfUncached(const Setup &setup, Observer &observer);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_LOADEDMODEL_H
