//===- KernelFamily.h -------------------------------------------*- C++ -*-===//
//
// What differs between kinds of kernel: how an input is cut into them, and how
// they are run, checked, timed and shrunk.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_KERNELFAMILY_H
#define REWRITEBENCH_LIB_BENCH_KERNELFAMILY_H

#include "RewriteBench/Run/DeviceWorker.h"

namespace mlir::bench {

class Comparison;
class LoweringWorker;
struct LoadedModel;
struct LoadOptions;
struct Setup;
struct Workload;

class KernelFamily {
public:
  /// Groups of the uop dialect, which our code generator compiles.
  static const KernelFamily &uopGroups();
  /// Functions in other dialects, which upstream's passes lower.
  static const KernelFamily &functions();

  virtual ~KernelFamily() = default;

  virtual StringRef name() const = 0;
  /// `stage` is "all" or "views".
  virtual StringRef defaultPipeline(Arm arm, StringRef stage) const = 0;

  /// What not every family can do.
  enum class Feature { Timing, Tuning, WholeRuns, Code };
  virtual Error require(Feature feature) const = 0;

  virtual Expected<Schedule> cut(ModuleOp module,
                                 Precision precision) const = 0;
  /// The schedule of groups that were cut elsewhere.
  virtual Expected<Schedule> restore(MLIRContext &context,
                                     std::vector<Group> groups) const = 0;

  /// Records what --input and --dim can name in one of the models. Fails if
  /// the workload's options do not fit it.
  virtual Error openInputs(Workload &workload, size_t model) const = 0;

  /// The device for a user who asked for `asked`. Null picks CUDA where it
  /// works.
  virtual Expected<std::optional<DeviceKind>>
  deviceFor(std::optional<DeviceKind> asked) const = 0;
  /// Fails if `device` lacks a library or the memory to check these `groups`.
  virtual Error checkRunsOn(const LoadedModel &model, ArrayRef<size_t> groups,
                            const DeviceInfo &device,
                            const Setup &setup) const = 0;

  /// Both record what they find in the comparison's report. Only a family with
  /// `Feature::Timing` is asked to time.
  virtual void check(Comparison &comparison) const = 0;
  virtual void time(Comparison &) const {}

  /// The smallest group found within `limit` that `stillFails`, and that
  /// `options` still apply to. `worker` knows the user's dialects.
  virtual Group shrink(const Group &group, LoweringWorker &worker,
                       const LoadOptions &options,
                       function_ref<bool(const Group &)> stillFails,
                       Seconds limit) const = 0;

  /// Whether a kernel is a program of its own, which --input and --dim apply to
  /// and upstream's tools can run.
  virtual bool runsAlone() const { return false; }

  struct Reproduction {
    /// An input that has the kernel.
    std::string ir;
    /// Whether `fuzz` should check it too, for its special values.
    bool isFuzzed = false;
  };
  virtual Expected<Reproduction> reproduce(const Group &group) const = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_KERNELFAMILY_H
