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
  /// Null for what the pass does outside its rules: its driver's overhead,
  /// folds, removing dead ops, and any work of its own.
  std::optional<std::string> rule;
  /// Of a rule, or the runs of a pass.
  int64_t attempts = 0;
  /// Null where the function is too large to tell, and hits for a pass's row.
  std::optional<int64_t> hits, opsRemoved;
  /// In failed matches, and in rewrites or a pass's own work. The timer's cost
  /// is taken off. Null if the pipeline does not repeat itself.
  std::optional<double> failedNs, rewriteNs;
  /// Why a rule of our driver did not match, and how often.
  std::map<std::string, int64_t> reasons;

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

struct Ledger {
  std::vector<LedgerRow> rows;
  /// The pipeline's time with no timers in it, from runs between the timed
  /// ones.
  double unprofiledNs = 0;

  static void fields(auto &self, auto field) {
    field("rows", self.rows);
    field("unprofiled_ns", self.unprofiledNs);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_LEDGER_H
