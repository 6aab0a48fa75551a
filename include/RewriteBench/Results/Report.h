//===- Report.h -------------------------------------------------*- C++ -*-===//
//
// The result of a run. Its JSON form is the interface in docs/reports.md.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_REPORT_H
#define REWRITEBENCH_RESULTS_REPORT_H

#include "RewriteBench/Results/Growth.h"
#include "RewriteBench/Results/KernelResult.h"
#include "RewriteBench/Results/Suite.h"
#include "RewriteBench/Support/Kinds.h"

namespace mlir::bench {

constexpr int64_t reportSchema = 1;

/// Where several apply, the lowest but `Success` wins.
enum class ExitCode { Success, Mismatch, BadInput, PipelineFailed, OverBudget };

ExitCode combine(ExitCode a, ExitCode b);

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
  std::optional<double> sample, compile, run, compare, profile, blame,
      timeKernels, search, measure;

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
    field("time_kernels", self.timeKernels);
    field("search", self.search);
    field("measure", self.measure);
  }
};

/// Sums over the kernels, each weighted by its count.
struct ArmTotals {
  std::optional<double> lowerNs;
  std::optional<int64_t> ops, rewrites;
  /// The launches of one pass through the model, timed once during the check.
  std::optional<double> modelRunNs;
  /// Null unless every kernel was timed.
  std::optional<double> runNs, codegenNs;
  /// `instructions` is a sum, and `peakBytes` the highest peak of any kernel.
  std::optional<int64_t> instructions, peakBytes;

  static void fields(auto &self, auto field) {
    field("lower_ns", self.lowerNs);
    field("ops", self.ops);
    field("rewrites", self.rewrites);
    field("model_run_ns", self.modelRunNs);
    field("run_ns", self.runNs);
    field("codegen_ns", self.codegenNs);
    field("instructions", self.instructions);
    field("peak_bytes", self.peakBytes);
  }
};

/// Limits that fail a run. Those on counts are for each kernel's candidate.
struct Gates {
  std::optional<double> maxSlowdownPercent, maxTotalSlowdownPercent;
  std::optional<int64_t> maxOps, maxRewrites;
  bool requireCheck = false;
  /// By the name of a metric: how far any kernel's candidate may be above its
  /// baseline.
  std::optional<std::map<std::string, double>> maxGrowthPercent;
  std::optional<bool> requireSameIr;
  std::optional<double> maxExponent;

  bool needTimes() const {
    return maxSlowdownPercent || maxTotalSlowdownPercent;
  }

  static void fields(auto &self, auto field) {
    field("max_slowdown_percent", self.maxSlowdownPercent);
    field("max_total_slowdown_percent", self.maxTotalSlowdownPercent);
    field("max_ops", self.maxOps);
    field("max_rewrites", self.maxRewrites);
    field("require_check", self.requireCheck);
    field("max_growth_percent", self.maxGrowthPercent);
    field("require_same_ir", self.requireSameIr);
    field("max_exponent", self.maxExponent);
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
  std::optional<RunComparison> run;
  /// The kernels' `metrics`, weighted by count.
  std::optional<std::vector<Measurement>> metrics;
  /// The candidate less its idle passes, if that gives the same IR.
  std::optional<std::string> trimmedPipeline;
  /// What happened and what to do next, in one to three lines.
  std::optional<std::string> conclusion;
  /// True if a signal cut the run short.
  std::optional<bool> interrupted;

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
    field("run", self.run);
    field("metrics", self.metrics);
    field("trimmed_pipeline", self.trimmedPipeline);
    field("conclusion", self.conclusion);
    field("interrupted", self.interrupted);
  }
};

struct DeviceRecord {
  DeviceKind kind = DeviceKind::Cpu;
  std::string name;
  /// Why CUDA was not used, where it was tried first.
  std::optional<std::string> note;
  /// As in `DeviceInfo`.
  std::optional<bool> isSimulated;

  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("name", self.name);
    field("note", self.note);
    field("simulated", self.isSimulated);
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
  Tolerance tolerance;
  std::optional<Precision> precision;
  std::optional<bool> tuned;
  /// Null where workers ran the pipelines.
  std::optional<PerArm<std::string>> opts;
  std::optional<std::vector<std::string>> optArguments;
  std::optional<PerArm<std::vector<std::string>>> armPlugins;
  std::optional<std::string> lowerWith;
  std::optional<bool> outlines;
  /// What counted instructions, if anything did.
  std::optional<std::string> instructionCounter;
  std::optional<int64_t> threads;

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
    Tolerance::fields(self.tolerance, field);
    field("precision", self.precision);
    field("tuned", self.tuned);
    field("opt", self.opts);
    field("opt_args", self.optArguments);
    field("arm_plugins", self.armPlugins);
    field("lower_with", self.lowerWith);
    field("outline", self.outlines);
    field("instruction_counter", self.instructionCounter);
    field("threads", self.threads);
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

/// The candidate without one of its parts, as the baseline, and with it.
struct Ablation {
  std::string rule;
  int64_t hits = 0;
  PerArm<ArmTotals> totals;
  Change change;
  int64_t failedKernels = 0;
  std::optional<RunComparison> run;
  /// "family" or "pass", if `rule` names one of those.
  std::optional<std::string> kind;
  /// The candidate without it.
  std::optional<std::string> pipeline;
  /// How the first of `failedKernels` failed.
  std::optional<std::string> error;

  static void fields(auto &self, auto field) {
    field("rule", self.rule);
    field("hits", self.hits);
    field("without", self.totals.baseline);
    field("with", self.totals.candidate);
    Change::fields(self.change, field);
    field("failed_kernels", self.failedKernels);
    field("run", self.run);
    field("kind", self.kind);
    field("pipeline", self.pipeline);
    field("error", self.error);
  }
};

struct TimerRecord {
  ClockRecord clock;
  TimerOptions options;

  static void fields(auto &self, auto field) {
    ClockRecord::fields(self.clock, field);
    TimerOptions::fields(self.options, field);
  }
};

/// A step of the schedule. Nodes of one kernel share its measurement.
struct NodeResult {
  int64_t index = 0;
  /// "kernel", or else "parameter", "copy" or "empty", which take no time.
  std::string kind, layer;
  std::optional<std::string> kernel;
  /// Null if its kernel could not be timed. With both arms, these are the
  /// candidate's, and the baseline's follow.
  std::optional<int64_t> number;
  std::optional<std::vector<double>> repeatsNs, baselineRepeatsNs;

  static void fields(auto &self, auto field) {
    field("index", self.index);
    field("kind", self.kind);
    field("layer", self.layer);
    field("kernel", self.kernel);
    field("number", self.number);
    field("repeats_ns", self.repeatsNs);
    field("baseline_repeats_ns", self.baselineRepeatsNs);
  }
};

/// The command line of a run, from which its conclusion makes the next one.
struct Invocation {
  /// An option's name with its dashes, and then any value.
  using Option = std::vector<std::string>;

  /// As they were typed. The main command has no name.
  std::string program, command;
  std::vector<std::string> inputs;
  /// The options for the model, the pipelines and the device, which every
  /// command that measures takes, and all the others.
  std::vector<Option> common, others;

  static void fields(auto &self, auto field) {
    field("program", self.program);
    field("command", self.command);
    field("inputs", self.inputs);
    field("common_options", self.common);
    field("other_options", self.others);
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
  /// Set if kernels were timed on the device.
  std::optional<TimerRecord> timer;
  /// In the schedule's order, from the `kernels` command.
  std::optional<std::vector<NodeResult>> nodes;
  /// The constants and helpers that several kernels use, by hash. Their IR has
  /// "@HASH" in place of each, as docs/limits.md describes.
  std::optional<std::map<std::string, std::string>> constants;
  /// Set by the `suite` command, whose kernels have pipelines of their own.
  std::optional<SuiteRecord> suite;
  /// From the `growth` command, steepest first.
  std::optional<std::vector<GrowthFit>> growth;
  /// The `Method` by which the report's figures are derived from its samples.
  /// Null in reports that used the first method.
  std::optional<int64_t> method = 2;
  /// The place of `commit` in its history, for dashboards that sort by it.
  std::optional<int64_t> order;
  std::optional<Invocation> invocation;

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
    field("timer", self.timer);
    field("nodes", self.nodes);
    field("constants", self.constants);
    field("suite", self.suite);
    field("growth", self.growth);
    field("method", self.method);
    field("order", self.order);
    field("invocation", self.invocation);
  }
};

std::string renderJson(const Report &report);

std::string currentTimestamp();

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_REPORT_H
