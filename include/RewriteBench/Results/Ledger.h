//===- Ledger.h -------------------------------------------------*- C++ -*-===//
//
// What each pass and rule of a pipeline did to one kernel.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_LEDGER_H
#define REWRITEBENCH_RESULTS_LEDGER_H

#include "RewriteBench/Support/Json.h"

#include <map>

namespace mlir::bench {

/// The pass of the row that has the time outside every pass.
constexpr StringLiteral passManagerRow = "(pass manager)";

struct LedgerRow {
  std::string pass;
  /// A pattern, "fold OP" or "simplify regions". Null for what the pass does
  /// outside those: its driver's overhead, removing dead ops, and any work of
  /// its own.
  std::optional<std::string> rule;
  /// How often the rule was tried, or the pass was run.
  int64_t attempts = 0;
  /// Null where the compiler does not report them. A pass's row has no hits.
  std::optional<int64_t> hits, opsRemoved;
  /// The time in failed matches, and in rewrites or a pass's own work, less the
  /// timer's cost. Null if the pipeline's attempts differ from run to run.
  std::optional<double> failedNs, rewriteNs;
  /// Why a rule of our driver did not match, and how often.
  std::map<std::string, int64_t> reasons;
  /// How often a pattern reported success and changed nothing, and how often it
  /// changed the IR and reported failure. Null stands for never.
  std::optional<int64_t> falseSuccesses, falseFailures;
  /// The instructions in one run of the pipeline, without those of nested rows.
  std::optional<int64_t> instructions;

  double totalNs() const {
    return failedNs.value_or(0) + rewriteNs.value_or(0);
  }

  static void fields(auto &self, auto field) {
    field("pass", self.pass);
    field("rule", self.rule);
    field("attempts", self.attempts);
    field("hits", self.hits);
    field("ops_removed", self.opsRemoved);
    field("failed_ns", self.failedNs);
    field("rewrite_ns", self.rewriteNs);
    field("reasons", self.reasons);
    field("false_successes", self.falseSuccesses);
    field("false_failures", self.falseFailures);
    field("instructions", self.instructions);
  }
};

/// A rule that our driver could run.
struct RuleInfo {
  std::string name, equation, family;
  bool isOptIn = false;

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("equation", self.equation);
    field("family", self.family);
    field("opt_in", self.isOptIn);
  }
};

/// One pass at its place in the pipeline. The same pass at another place is
/// another run.
struct PassRun {
  std::string pass;
  /// Among all the passes of the pipeline, counted from 0.
  int64_t position = 0;
  /// On how many kernels it changed the IR.
  int64_t changed = 0;
  /// Its time, including its patterns and folds.
  std::optional<double> ns;

  static void fields(auto &self, auto field) {
    field("pass", self.pass);
    field("position", self.position);
    field("changed", self.changed);
    field("ns", self.ns);
  }
};

struct Ledger {
  std::vector<LedgerRow> rows;
  /// The pipeline's time with no timers in it, from runs between the timed
  /// ones.
  double unprofiledNs = 0;
  /// In the pipeline's order.
  std::optional<std::vector<PassRun>> passes;

  static void fields(auto &self, auto field) {
    field("rows", self.rows);
    field("unprofiled_ns", self.unprofiledNs);
    field("passes", self.passes);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_LEDGER_H
