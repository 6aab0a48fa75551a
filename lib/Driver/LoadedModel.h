//===- LoadedModel.h --------------------------------------------*- C++ -*-===//
//
// From what the user called MODEL to a schedule.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_LOADEDMODEL_H
#define REWRITEBENCH_LIB_DRIVER_LOADEDMODEL_H

#include "RewriteBench/Dialect/Text.h"
#include "Session.h"

namespace mlir::bench {

/// A model that is parsed and scheduled, and whose data files fit it.
struct LoadedModel {
  DeviceJob jobOn(DeviceKind device, const SessionOptions &options) const;
  /// Fails if `device` lacks a library that some of `groups` need, or has fewer
  /// than `bytes` free.
  Error checkRunsOn(const DeviceInfo &device, const SessionOptions &options,
                    ArrayRef<size_t> groups, uint64_t bytes) const;
  /// Likewise, for checking the kernels that `options` select.
  Error checkRunsOn(const DeviceInfo &device,
                    const SessionOptions &options) const;

  std::string name;
  /// Of a built-in model, or as given for an ONNX one.
  std::optional<int64_t> batch;
  /// Whether --batch applies to it, and the names that --dim does.
  bool takesBatch = false;
  std::vector<std::string> dimensions;
  std::unique_ptr<MLIRContext> context = createContext();
  /// Whether its kernels are functions in other dialects.
  bool isForeign = false;
  /// Null for the kernels of a saved report.
  OwningOpRef<ModuleOp> module;
  /// The pipelines that those were measured under.
  std::optional<PerArm<std::string>> savedPipelines;
  Schedule schedule;
  DataOptions data;
  /// The tuned actions of its groups, by key, and the device that they are for.
  std::map<std::string, std::string> actions;
  std::optional<DeviceKind> tunedFor;
  /// What building or parsing it, and scheduling it, took.
  double scheduleSeconds = 0;
};

/// `name` is a built-in model, a .mlir or .onnx file, a saved report, or "-".
Expected<LoadedModel> loadModel(StringRef name, const SessionOptions &options);

/// An option about shapes or inputs must apply to at least one of them.
Expected<std::vector<LoadedModel>> loadModels(ArrayRef<std::string> names,
                                              const SessionOptions &options);

/// Loads what `build` makes.
Expected<LoadedModel>
loadBuiltModel(StringRef name,
               function_ref<OwningOpRef<ModuleOp>(MLIRContext &)> build,
               const SessionOptions &options);

/// Loads `text`, which is all or part of the file `name`.
Expected<LoadedModel> loadModelText(StringRef name, StringRef text,
                                    const SessionOptions &options);

/// The parts of `text` between "// -----" lines, less those with only comments.
/// Each starts with enough empty lines to keep its line numbers.
std::vector<std::string> splitInput(StringRef text);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_LOADEDMODEL_H
