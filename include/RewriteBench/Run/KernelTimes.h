//===- KernelTimes.h --------------------------------------------*- C++ -*-===//
//
// Timing a model's kernels on the device, in a worker.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUN_KERNELTIMES_H
#define REWRITEBENCH_RUN_KERNELTIMES_H

#include "RewriteBench/Measure/Timer.h"
#include "RewriteBench/Run/DeviceWorker.h"
#include "RewriteBench/Support/KeepAlive.h"

namespace mlir::bench {

/// How often each arm's code generation is timed. Each arm goes first in half
/// of those.
constexpr int64_t codegenSamples = 6;

struct TimingJob {
  struct Kernel {
    uint64_t group = 0;
    /// The index form of each arm to time.
    std::vector<std::string> arms;

    static void fields(auto &self, auto field) {
      field("group", self.group);
      field("arms", self.arms);
    }
  };

  DeviceJob job;
  std::vector<Kernel> kernels;
  TimerOptions timer;
  /// Whether to compile and load each arm several times, bypassing the caches.
  bool timesCodegen = false;

  static void fields(auto &self, auto field) {
    field("job", self.job);
    field("kernels", self.kernels);
    field("timer", self.timer);
    field("times_codegen", self.timesCodegen);
  }
};

struct KernelTimes {
  uint64_t group = 0;
  /// One for each arm, or else why there are none.
  std::vector<Timing> arms;
  std::optional<std::string> error;
  /// For each arm, the median of its `codegenSamplesNs`.
  std::vector<double> codegenNs;
  /// Whether every arm compiled to the same bytes.
  bool sameCode = false;
  double flops = 0, bytes = 0;
  std::string plan, actions;
  std::optional<std::string> fallback;
  ClockRecord clock;
  /// The kind of `error`.
  std::optional<Failure> failure;
  /// For each arm, and paired between them.
  std::optional<std::vector<std::vector<double>>> codegenSamplesNs;
  /// As in `RunComparison`.
  std::optional<std::string> inputs;

  static void fields(auto &self, auto field) {
    field("group", self.group);
    field("arms", self.arms);
    field("error", self.error);
    field("codegen_ns", self.codegenNs);
    field("same_code", self.sameCode);
    field("flops", self.flops);
    field("bytes", self.bytes);
    field("plan", self.plan);
    field("actions", self.actions);
    field("fallback", self.fallback);
    ClockRecord::fields(self.clock, field);
    field("failure", self.failure);
    field("codegen_samples_ns", self.codegenSamplesNs);
    field("inputs", self.inputs);
  }
};

/// A kernel that faults, or is silent for `timeout`, gets an error, and a new
/// worker times the rest.
Expected<std::vector<KernelTimes>>
timeKernels(StringRef program, TimingJob job, Seconds timeout,
            function_ref<void(double)> onProgress);

/// `program` on `tensors`. Between launches, it tells the main process that the
/// worker is alive. Our kernels overwrite their output, so nothing else is
/// reset.
Timeable makeTimeable(WorkerServer &server, Program &program,
                      ArrayRef<DeviceTensor> tensors);

/// The worker's side.
void serveTiming(WorkerServer &server);

} // namespace mlir::bench

#endif // REWRITEBENCH_RUN_KERNELTIMES_H
