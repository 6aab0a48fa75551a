//===- KernelResult.h -------------------------------------------*- C++ -*-===//
//
// What a report holds for one kernel.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_KERNELRESULT_H
#define REWRITEBENCH_RESULTS_KERNELRESULT_H

#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Results/Ledger.h"
#include "RewriteBench/Results/Metric.h"
#include "RewriteBench/Results/Proofs.h"
#include "RewriteBench/Results/Steps.h"
#include "RewriteBench/Results/Timing.h"
#include "RewriteBench/Support/Failure.h"

namespace mlir::bench {

/// An arm's launches on the device, and what is derived from them.
struct ArmRun {
  Timing timing;
  Distribution times;
  std::optional<double> gflops, gbps;

  static void fields(auto &self, auto field) {
    Timing::fields(self.timing, field);
    Distribution::fields(self.times, field);
    field("gflops", self.gflops);
    field("gbps", self.gbps);
  }
};

enum class PaybackStatus { After, Never, SameCode, Unclear };
constexpr auto enumNames(PaybackStatus) {
  return std::array{"after", "never", "same code", "unclear"};
}

/// When the candidate's run time has made up for its lowering and codegen.
struct Payback {
  PaybackStatus status = PaybackStatus::Unclear;
  std::optional<int64_t> launches;
  std::optional<Interval> launchesCi;

  static void fields(auto &self, auto field) {
    field("status", self.status);
    field("launches", self.launches);
    field("launches_ci", self.launchesCi);
  }
};

/// The two arms on the device. For a model, a launch is one pass through it.
struct RunComparison {
  /// Of one launch.
  double flops = 0, bytes = 0;
  /// These are null unless both arms were timed.
  std::optional<bool> sameCode;
  Change change;
  std::optional<Payback> payback;
  /// Of a function in other dialects: the arguments that it was timed on.
  std::optional<std::string> inputs;

  static void fields(auto &self, auto field) {
    field("flops", self.flops);
    field("bytes", self.bytes);
    field("same_code", self.sameCode);
    Change::fields(self.change, field);
    field("payback", self.payback);
    field("inputs", self.inputs);
  }
};

struct ArmResult {
  std::optional<double> lowerNs;
  std::optional<Interval> lowerNsCi;
  std::optional<int64_t> ops, rewrites;
  std::optional<std::string> ir;
  std::optional<double> runNs, codegenNs;
  std::optional<ArmRun> run;
  /// For one run of the pipeline: what it executes, and the peak of its heap.
  std::optional<int64_t> instructions, peakBytes;
  /// The samples of which `codegenNs` is the median.
  std::optional<std::vector<double>> codegenSamplesNs;

  static void fields(auto &self, auto field) {
    field("lower_ns", self.lowerNs);
    field("lower_ns_ci", self.lowerNsCi);
    field("ops", self.ops);
    field("rewrites", self.rewrites);
    field("ir", self.ir);
    field("run_ns", self.runNs);
    field("codegen_ns", self.codegenNs);
    field("run", self.run);
    field("instructions", self.instructions);
    field("peak_bytes", self.peakBytes);
    field("codegen_samples_ns", self.codegenSamplesNs);
  }
};

/// The default pipelines, stopped at the view form.
struct ViewStage {
  Samples samples;
  Change change;

  static void fields(auto &self, auto field) {
    field("samples", self.samples);
    Change::fields(self.change, field);
  }
};

/// What `tune` found for a kernel.
struct Tuning {
  double defaultNs = 0, bestNs = 0;
  /// How many candidates this run compiled.
  int64_t candidates = 0;
  bool wasCached = false;

  static void fields(auto &self, auto field) {
    field("default_ns", self.defaultNs);
    field("best_ns", self.bestNs);
    field("candidates", self.candidates);
    field("cached", self.wasCached);
  }
};

struct KernelResult {
  std::string name, key;
  /// Its place among the model's distinct kernels.
  int64_t index = 0;
  int64_t count = 0;
  std::vector<std::string> layers, fusedLayers;
  /// The kernel's IR before any pipeline.
  std::string ir;
  PerArm<ArmResult> arms;
  std::optional<Samples> samples;
  Change change;
  std::optional<ViewStage> viewStage;
  /// Why a pipeline failed on it.
  std::optional<std::string> error;
  CheckResult check;
  std::optional<std::string> plan, planFallback;
  /// Of the candidate.
  std::optional<Ledger> ledger;
  std::optional<std::vector<Step>> steps;
  std::optional<Blame> blame;
  /// The path of a lit test that fails as this kernel did.
  std::optional<std::string> reproducer;
  /// Set if an arm's output differs from one process to the next.
  std::optional<std::string> instability;
  /// In a run of several models, its count in each that has it.
  std::optional<std::map<std::string, int64_t>> uses;
  std::optional<RunComparison> run;
  /// The tuning actions that both arms were compiled with, separated by commas.
  std::optional<std::string> actions;
  std::optional<Tuning> tuning;
  /// Of the candidate's integer rewrites, with --prove.
  std::optional<Proofs> proofs;
  /// The kind of its `error`, or of what kept it from being timed.
  std::optional<Failure> failure;
  /// The metrics that have no field of their own in `arms`.
  std::optional<std::vector<Measurement>> metrics;
  /// Whether `reproducer` failed in the same way when it was run.
  std::optional<bool> reproducerFails;
  /// The path of a file beside the reproducer, which shows the fault without
  /// this tool.
  std::optional<std::string> bugReport;
  /// Whether the two commands in that file gave different outputs.
  std::optional<bool> bugReportDiffers;
  /// In a suite: the tests that have it, and what it was measured under.
  std::optional<std::vector<std::string>> tests;
  std::optional<PerArm<std::string>> pipelines;
  /// Set where instructions are counted, so that their growth can be attributed
  /// to a pattern.
  std::optional<Ledger> baselineLedger;
  /// Why a function in other dialects could not be timed.
  std::optional<std::string> whyUntimed;

  bool hasGoneWrong() const {
    return error || check.status == CheckStatus::Mismatch;
  }

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("key", self.key);
    field("index", self.index);
    field("count", self.count);
    field("layers", self.layers);
    field("fused_layers", self.fusedLayers);
    field("ir", self.ir);
    PerArm<ArmResult>::fields(self.arms, field);
    field("samples", self.samples);
    Change::fields(self.change, field);
    field("view_stage", self.viewStage);
    field("error", self.error);
    field("check", self.check);
    field("plan", self.plan);
    field("plan_fallback", self.planFallback);
    field("ledger", self.ledger);
    field("steps", self.steps);
    field("blame", self.blame);
    field("reproducer", self.reproducer);
    field("reproducer_fails", self.reproducerFails);
    field("bug_report", self.bugReport);
    field("bug_report_differs", self.bugReportDiffers);
    field("instability", self.instability);
    field("uses", self.uses);
    field("run", self.run);
    field("actions", self.actions);
    field("tuning", self.tuning);
    field("proofs", self.proofs);
    field("failure", self.failure);
    field("metrics", self.metrics);
    field("tests", self.tests);
    field("pipelines", self.pipelines);
    field("baseline_ledger", self.baselineLedger);
    field("why_untimed", self.whyUntimed);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_KERNELRESULT_H
