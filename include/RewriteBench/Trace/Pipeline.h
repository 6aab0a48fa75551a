//===- Pipeline.h -----------------------------------------------*- C++ -*-===//
//
// Running one textual pass pipeline on one group, in this process.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_PIPELINE_H
#define REWRITEBENCH_TRACE_PIPELINE_H

#include "RewriteBench/Results/Ledger.h"
#include "RewriteBench/Results/Proofs.h"
#include "RewriteBench/Results/Steps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::bench {

/// The points of a run between which the IR may have changed. Recording them
/// prints no IR, and a later run can be stopped at any of them to get it.
struct Timeline {
  /// For `TraceOptions::stopAt`.
  std::vector<int64_t> points;
  /// For each point, the ledger row of the event that led up to it.
  std::vector<int64_t> rows;

  static void fields(auto &self, auto field) {
    field("points", self.points);
    field("rows", self.rows);
  }
};

/// What a pipeline makes of a group.
struct Lowered {
  /// The IR as the pipeline left it, and how many ops its function has.
  std::string ir;
  int64_t ops = 0;
  /// How many times a pattern, ours or not, changed it. Null if the compiler
  /// does not tell.
  std::optional<int64_t> rewrites = 0;
  /// `ir`, after the direct passes have finished any tensors left in it.
  std::string indexIr;
  std::optional<std::vector<Step>> steps;
  /// How often each rule of our driver fired, for those that did.
  std::optional<std::map<std::string, int64_t>> ruleHits;
  /// With counts, and no times.
  std::optional<Ledger> ledger;
  /// Set if it was asked for, and some rewrite has no step.
  std::optional<Timeline> timeline;

  static void fields(auto &self, auto field) {
    field("ir", self.ir);
    field("ops", self.ops);
    field("rewrites", self.rewrites);
    field("index_ir", self.indexIr);
    field("steps", self.steps);
    field("rule_hits", self.ruleHits);
    field("ledger", self.ledger);
    field("timeline", self.timeline);
  }
};

class Tracer;
class Whereabouts;

struct TraceOptions {
  bool recordSteps = false;
  /// Told the name of each pass as it begins.
  std::function<void(StringRef)> onPass;
  /// Returns what has been printed to standard output since it was last called.
  std::function<std::string()> takeOutput;
  /// Called after each rewrite by a rule, and with no rule wherever a pass may
  /// have changed the IR by other means. The IR need not be valid then.
  std::function<void(StringRef pass, const std::optional<std::string> &rule)>
      onStep;
  /// Kept up to date, for whoever waits for the pipeline.
  Whereabouts *whereabouts = nullptr;
  bool keepsTimeline = false;
  /// A point of a timeline. The result then has only the IR as it was there.
  std::optional<int64_t> stopAt;
};

class Pipeline {
public:
  /// `text` is the list of passes inside `builtin.module(...)`. One that runs
  /// on another op is nested in that, as mlir-opt's flags are.
  static Expected<Pipeline> parse(MLIRContext &context, StringRef text);

  /// Has the passes check their options, and runs none of them.
  Error initialize();

  /// Lowers a copy of `group`, verifying after each pass. Rules that do not
  /// converge are stopped and named.
  Expected<Lowered> lower(ModuleOp group, const TraceOptions &options = {});

  /// Times each pass and rule, for about `seconds`, or with 0 only counts.
  /// Calls `onRun` between runs.
  Expected<Ledger> profile(ModuleOp group, double seconds,
                           function_ref<void()> onRun,
                           Whereabouts *whereabouts = nullptr);

  /// Has Z3 judge each integer rewrite, for up to `seconds` each, and counts
  /// the other rewrites. Calls `onProof` after each.
  Expected<Proofs> prove(ModuleOp group, double seconds,
                         function_ref<void()> onProof);

  /// The nanoseconds that the passes take on a copy of `group`. Copying and
  /// tearing down are not timed, and nothing is verified or counted.
  Expected<double> time(ModuleOp group);

  /// Runs as `time` does. `around` gets the copy, and must call `passes` once.
  Error run(ModuleOp group,
            function_ref<void(ModuleOp, function_ref<void()> passes)> around);

private:
  /// A copy of `group`, with what earlier runs left in the context cleared.
  static OwningOpRef<ModuleOp> prepareRun(ModuleOp group);

  /// The ledger of a finished run. If some pattern seems to have misreported
  /// its outcome, this runs the pipeline again to confirm that.
  Ledger takeLedger(Tracer &tracer, ModuleOp group, Whereabouts *whereabouts);

  std::unique_ptr<PassManager> passes;
  /// The passes as text, from before the first run regrouped them.
  std::string printed;
};

/// `pipeline` without any `builtin.module(...)` around it, as mlir-opt needs.
StringRef stripAnchor(StringRef pipeline);

/// `pipeline` with its anchor and all its nesting, as `mlir-opt
/// --pass-pipeline` takes it. Its passes must be registered.
std::string spellOutPipeline(StringRef pipeline);

/// Takes whatever tensors are left in `module` to the index form.
Error finishLowering(ModuleOp module);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_PIPELINE_H
