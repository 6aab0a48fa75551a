//===- Report.h -------------------------------------------------*- C++ -*-===//
//
// The result of a run. Its JSON form is the interface in docs/reports.md.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_REPORT_H
#define REWRITEBENCH_REPORT_REPORT_H

#include "RewriteBench/Check/CheckResult.h"
#include "RewriteBench/Execute/Ledger.h"
#include "RewriteBench/Execute/Steps.h"
#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Runtime/Binary.h"

namespace mlir::bench {

constexpr int64_t reportSchema = 1;

/// Where several apply, the lowest but `Success` wins.
enum class ExitCode { Success, Mismatch, BadInput, PipelineFailed, OverBudget };

ExitCode combine(ExitCode a, ExitCode b);

json::Value toJSON(const Interval &interval);
bool fromJSON(const json::Value &value, Interval &interval, json::Path path);

/// Candidate over baseline. All of it is null where nothing was timed.
struct Change {
  std::optional<double> ratio;
  std::optional<Interval> ratioCi;
  /// (baseline - candidate) / baseline * 100, so negative is slower.
  std::optional<double> pctChange;
  std::optional<Verdict> verdict;

  static void fields(auto &self, auto field) {
    field("ratio", self.ratio);
    field("ratio_ci", self.ratioCi);
    field("pct_change", self.pctChange);
    field("verdict", self.verdict);
  }
};

struct ArmResult {
  std::optional<double> lowerNs;
  std::optional<Interval> lowerNsCi;
  std::optional<int64_t> ops, rewrites;
  std::optional<std::string> ir;

  static void fields(auto &self, auto field) {
    field("lower_ns", self.lowerNs);
    field("lower_ns_ci", self.lowerNsCi);
    field("ops", self.ops);
    field("rewrites", self.rewrites);
    field("ir", self.ir);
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

struct KernelResult {
  std::string name, key;
  /// Its place among the model's distinct kernels.
  int64_t index = 0;
  int64_t count = 0;
  std::vector<std::string> layers, fusedLayers;
  /// The group, in graph form.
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
    field("instability", self.instability);
    field("uses", self.uses);
  }
};

/// What the scheduler made of the whole model.
struct ScheduleCounts {
  int64_t kernels = 0, distinct = 0, parameters = 0, copies = 0, empty = 0;

  static void fields(auto &self, auto field) {
    field("kernels", self.kernels);
    field("distinct", self.distinct);
    field("parameters", self.parameters);
    field("copies", self.copies);
    field("empty", self.empty);
  }
};

/// Where the run's time went, in seconds.
struct PhaseTimes {
  double total = 0, schedule = 0, lower = 0;
  std::optional<double> sample, compile, run, compare, profile, blame;

  static void fields(auto &self, auto field) {
    field("total", self.total);
    field("schedule", self.schedule);
    field("lower", self.lower);
    field("sample", self.sample);
    field("compile", self.compile);
    field("run", self.run);
    field("compare", self.compare);
    field("profile", self.profile);
    field("blame", self.blame);
  }
};

/// Sums over the kernels, each weighted by its count.
struct ArmTotals {
  std::optional<double> lowerNs;
  std::optional<int64_t> ops, rewrites;
  /// The launches of one pass through the model, timed once during the check.
  std::optional<double> modelRunNs;

  static void fields(auto &self, auto field) {
    field("lower_ns", self.lowerNs);
    field("ops", self.ops);
    field("rewrites", self.rewrites);
    field("model_run_ns", self.modelRunNs);
  }
};

/// Limits that fail a run. Those on counts are for each kernel's candidate.
struct Gates {
  std::optional<double> maxSlowdownPercent, maxTotalSlowdownPercent;
  std::optional<int64_t> maxOps, maxRewrites;
  bool requireCheck = false;

  bool needTimes() const {
    return maxSlowdownPercent || maxTotalSlowdownPercent;
  }

  static void fields(auto &self, auto field) {
    field("max_slowdown_percent", self.maxSlowdownPercent);
    field("max_total_slowdown_percent", self.maxTotalSlowdownPercent);
    field("max_ops", self.maxOps);
    field("max_rewrites", self.maxRewrites);
    field("require_check", self.requireCheck);
  }
};

enum class GateStatus { Exceeded, Unclear };
constexpr auto enumNames(GateStatus) {
  return std::array{"exceeded", "unclear"};
}

/// A gate that was not clearly passed.
struct GateFinding {
  /// The option's name, such as "max-ops".
  std::string gate;
  /// Null for the model as a whole.
  std::optional<std::string> kernel;
  GateStatus status = GateStatus::Exceeded;
  std::string message;

  static void fields(auto &self, auto field) {
    field("gate", self.gate);
    field("kernel", self.kernel);
    field("status", self.status);
    field("message", self.message);
  }
};

using Tally = std::map<std::string, int64_t>;

/// One of several models in a run.
struct ModelSummary {
  std::string name;
  std::optional<int64_t> batch;
  ScheduleCounts schedule;
  CheckResult modelCheck;
  PerArm<ArmTotals> totals;
  /// Of the total times.
  Change change;

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("batch", self.batch);
    field("schedule", self.schedule);
    field("model_check", self.modelCheck);
    PerArm<ArmTotals>::fields(self.totals, field);
    Change::fields(self.change, field);
  }
};

struct Summary {
  ScheduleCounts schedule;
  PerArm<ArmTotals> totals;
  /// Of the total times.
  Change change;
  /// The geometric mean over the distinct kernels.
  Change geomean;
  /// The distinct kernels with each verdict, and with each check status.
  Tally verdicts, checks;
  CheckResult modelCheck;
  /// The worst of the kernels' checks, and of the model's if that was made.
  CheckStatus check = CheckStatus::Skipped;
  std::vector<GateFinding> gates;
  /// The kernels' ledgers, weighted by count, costliest row first.
  std::optional<Ledger> ledger;
  PhaseTimes seconds;
  /// What cut the run short, if that was no kernel's fault.
  std::optional<std::string> error;
  int64_t exitCode = 0;

  static void fields(auto &self, auto field) {
    field("schedule", self.schedule);
    PerArm<ArmTotals>::fields(self.totals, field);
    Change::fields(self.change, field);
    field("geomean", self.geomean);
    field("ledger", self.ledger);
    field("gates", self.gates);
    field("verdicts", self.verdicts);
    field("checks", self.checks);
    field("model_check", self.modelCheck);
    field("check", self.check);
    field("seconds", self.seconds);
    field("error", self.error);
    field("exit_code", self.exitCode);
  }
};

struct DeviceRecord {
  DeviceKind kind = DeviceKind::Cpu;
  std::string name;
  /// Why CUDA was not used, where it was tried first.
  std::optional<std::string> note;

  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("name", self.name);
    field("note", self.note);
  }
};

struct HostRecord {
  std::string name, cpu, triple;
  int64_t threads = 0;

  static HostRecord current();
  bool operator==(const HostRecord &) const = default;

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("cpu", self.cpu);
    field("triple", self.triple);
    field("threads", self.threads);
  }
};

/// The options that shaped the results.
struct RunOptions {
  std::optional<int64_t> batch;
  std::optional<std::string> weights, against;
  std::vector<std::string> kernelGlobs, passPlugins, dialectPlugins;
  std::string stage = "all";
  double samplingSeconds = 10, timeoutSeconds = 10, minEffectPercent = 2;
  bool cold = false, verify = true, countsOnly = false;
  std::optional<std::map<std::string, int64_t>> dimensions;

  static void fields(auto &self, auto field) {
    field("batch", self.batch);
    field("weights", self.weights);
    field("kernel", self.kernelGlobs);
    field("pass_plugins", self.passPlugins);
    field("dialect_plugins", self.dialectPlugins);
    field("stage", self.stage);
    field("sampling_seconds", self.samplingSeconds);
    field("timeout_seconds", self.timeoutSeconds);
    field("min_effect_percent", self.minEffectPercent);
    field("cold", self.cold);
    field("verify", self.verify);
    field("counts", self.countsOnly);
    field("against", self.against);
    field("dim", self.dimensions);
  }
};

/// One of `count` parts of a run, counted from 1.
struct Shard {
  int64_t index = 1, count = 1;

  /// Whether this part has the run's `position`th kernel.
  bool owns(size_t position) const {
    return int64_t(position) % count == index - 1;
  }

  static void fields(auto &self, auto field) {
    field("index", self.index);
    field("count", self.count);
  }
};

/// The candidate without one rule, as the baseline, and with it.
struct Ablation {
  std::string rule;
  int64_t hits = 0;
  PerArm<ArmTotals> totals;
  Change change;
  int64_t failedKernels = 0;

  static void fields(auto &self, auto field) {
    field("rule", self.rule);
    field("hits", self.hits);
    field("without", self.totals.baseline);
    field("with", self.totals.candidate);
    Change::fields(self.change, field);
    field("failed_kernels", self.failedKernels);
  }
};

struct Report {
  int64_t schema = reportSchema;
  std::string version, model;
  /// A hash of every group's key and count.
  std::string modelKey;
  /// When the run began, in UTC, as in "2026-01-31T12:00:00Z".
  std::string timestamp;
  std::optional<std::string> commit, label;
  std::optional<Shard> shard;
  Gates gates;
  HostRecord host;
  /// Null if no kernel was run.
  std::optional<DeviceRecord> device;
  PerArm<std::string> pipelines;
  uint64_t seed = 0;
  RunOptions options;
  /// Worst first.
  std::vector<KernelResult> kernels;
  Summary summary;
  /// The rules that the candidate has and the baseline lacks, with --try-rule.
  std::optional<std::vector<std::string>> triedRules;
  std::optional<std::vector<Ablation>> ablation;
  /// Null unless there are several.
  std::optional<std::vector<ModelSummary>> models;

  static void fields(auto &self, auto field) {
    field("schema", self.schema);
    field("version", self.version);
    field("model", self.model);
    field("model_key", self.modelKey);
    field("timestamp", self.timestamp);
    field("commit", self.commit);
    field("label", self.label);
    field("shard", self.shard);
    field("gates", self.gates);
    field("host", self.host);
    field("device", self.device);
    PerArm<std::string>::fields(self.pipelines, field);
    field("seed", self.seed);
    field("options", self.options);
    field("kernels", self.kernels);
    field("summary", self.summary);
    field("tried_rules", self.triedRules);
    field("ablation", self.ablation);
    field("models", self.models);
  }
};

std::string renderJson(const Report &report);

std::string currentTimestamp();

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_REPORT_H
