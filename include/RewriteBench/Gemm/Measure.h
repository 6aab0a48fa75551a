//===- Measure.h ------------------------------------------------*- C++ -*-===//
//
// Timing and checking one GEMM, ours or a vendor's, in a worker.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_GEMM_MEASURE_H
#define REWRITEBENCH_GEMM_MEASURE_H

#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Run/KernelTimes.h"

namespace mlir::bench {

/// A model of one kernel, whose inputs are A and B as `GemmShape` has them.
OwningOpRef<ModuleOp> buildGemm(MLIRContext &context, const GemmShape &shape);

struct GemmJob {
  /// Its model is that of `buildGemm`.
  DeviceJob job;
  GemmShape shape;
  /// Our kernel in index form, if it is to run, and whether the vendor's is.
  std::optional<std::string> kernel;
  bool runsLibrary = false;
  TimerOptions timer;
  Tolerance tolerance;

  static void fields(auto &self, auto field) {
    field("job", self.job);
    field("shape", self.shape);
    field("kernel", self.kernel);
    field("runs_library", self.runsLibrary);
    field("timer", self.timer);
    Tolerance::fields(self.tolerance, field);
  }
};

struct GemmResult {
  /// "ours", or the library and its version.
  std::string implementation;
  Timing timing;
  CheckResult check;
  ClockRecord clock;

  static void fields(auto &self, auto field) {
    field("implementation", self.implementation);
    field("timing", self.timing);
    field("check", self.check);
    ClockRecord::fields(self.clock, field);
  }
};

/// Ours comes first. The operands are seeded and normal.
Expected<std::vector<GemmResult>>
measureGemm(StringRef program, const GemmJob &job, Seconds timeout);

/// The worker's side.
void serveGemm(WorkerServer &server);

} // namespace mlir::bench

#endif // REWRITEBENCH_GEMM_MEASURE_H
