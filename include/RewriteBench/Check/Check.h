//===- Check.h --------------------------------------------------*- C++ -*-===//
//
// Compiling and running both arms' kernels in a worker, and comparing them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CHECK_CHECK_H
#define REWRITEBENCH_CHECK_CHECK_H

#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Run/DeviceWorker.h"
#include "RewriteBench/Support/Arm.h"

namespace mlir::bench {

struct KernelPair {
  /// Its place among the schedule's groups.
  uint64_t group = 0;
  /// In index form.
  PerArm<std::string> ir;
  /// False if it only runs to feed other kernels.
  bool compare = true;

  static void fields(auto &self, auto field) {
    field("group", self.group);
    field("ir", self.ir);
    field("compare", self.compare);
  }
};

struct CheckJob {
  DeviceJob job;
  /// With every group of the model, the kernels get the model's activations.
  /// Otherwise they get seeded inputs.
  std::vector<KernelPair> kernels;
  /// Whether to run the model with the candidate's kernels too, if it can be.
  bool compareModel = true;
  Tolerance tolerance;

  static void fields(auto &self, auto field) {
    field("job", self.job);
    field("kernels", self.kernels);
    field("compare_model", self.compareModel);
    Tolerance::fields(self.tolerance, field);
  }
};

struct KernelCheck {
  CheckResult result;
  /// As in `BuiltGroup`.
  std::optional<std::string> plan, fallback, actions;

  static void fields(auto &self, auto field) {
    field("result", self.result);
    field("plan", self.plan);
    field("fallback", self.fallback);
    field("actions", self.actions);
  }
};

/// Seconds spent on each part of a check.
struct CheckTimes {
  double compile = 0, compare = 0;
  /// The time spent within kernels, over all the runs.
  double run = 0;
  /// Of that, what the launches of one pass through the model took.
  PerArm<std::optional<double>> model;

  static void fields(auto &self, auto field) {
    field("compile", self.compile);
    field("compare", self.compare);
    field("run", self.run);
    field("model", self.model);
  }
};

struct CheckOutcome {
  /// By group, for each that got as far as a result.
  std::map<uint64_t, KernelCheck> kernels;
  CheckResult model;
  CheckTimes times;
  /// What stopped the check, if that was no kernel's fault.
  std::optional<std::string> error;
};

/// The bytes that checking `groups` takes on a device.
uint64_t bytesToCheck(const Schedule &schedule, ArrayRef<size_t> groups);

/// Runs `job` in workers of `program`. A kernel that faults, or is silent for
/// `timeout`, is a mismatch, and a new worker checks the rest.
CheckOutcome runCheck(StringRef program, CheckJob job, Seconds timeout,
                      function_ref<void(double)> onProgress);

/// The worker's side.
void serveCheck(WorkerServer &server);

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_CHECK_H
