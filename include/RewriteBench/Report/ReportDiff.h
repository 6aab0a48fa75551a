//===- ReportDiff.h ---------------------------------------------*- C++ -*-===//
//
// How a saved report differs from an earlier one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_REPORTDIFF_H
#define REWRITEBENCH_REPORT_REPORTDIFF_H

#include "RewriteBench/Report/Stored.h"

namespace mlir::bench {

/// One arm, new against old.
struct ArmDiff {
  std::optional<double> oldNs, newNs;
  std::optional<int64_t> oldOps, newOps;
  Change change;
  /// With --require-same-ir, for the first few kernels whose IR moved.
  std::optional<std::string> irDiff;

  static void fields(auto &self, auto field) {
    field("old_lower_ns", self.oldNs);
    field("new_lower_ns", self.newNs);
    field("old_ops", self.oldOps);
    field("new_ops", self.newOps);
    Change::fields(self.change, field);
    field("ir_diff", self.irDiff);
  }
};

/// A kernel of one report.
struct KernelName {
  std::string name, key, layer;

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("key", self.key);
    field("layer", self.layer);
  }
};

struct KernelDiff {
  KernelName now, before;
  PerArm<ArmDiff> arms;
  CheckStatus oldCheck = CheckStatus::Skipped, newCheck = CheckStatus::Skipped;

  static void fields(auto &self, auto field) {
    KernelName::fields(self.now, field);
    field("old_name", self.before.name);
    field("old_key", self.before.key);
    PerArm<ArmDiff>::fields(self.arms, field);
    field("old_check", self.oldCheck);
    field("new_check", self.newCheck);
  }
};

/// A row of the candidate's ledger, over the kernels in common.
struct RuleDiff {
  std::string pass;
  std::optional<std::string> rule;
  /// Null where the report has no such row.
  std::optional<double> oldNs, newNs;
  std::optional<int64_t> oldHits, newHits;

  static void fields(auto &self, auto field) {
    field("pass", self.pass);
    field("rule", self.rule);
    field("old_ns", self.oldNs);
    field("new_ns", self.newNs);
    field("old_hits", self.oldHits);
    field("new_hits", self.newHits);
  }
};

struct Diff {
  int64_t schema = reportSchema;
  std::string oldPath, newPath;
  /// Worst first, by whichever arm slowed more.
  std::vector<KernelDiff> kernels;
  std::vector<KernelName> added, removed;
  /// Over the kernels in common, weighted by their new counts.
  PerArm<Change> total;
  /// The largest change in time first.
  std::vector<RuleDiff> ledger;
  std::vector<std::string> warnings;
  /// The new report's mismatches and failed pipelines.
  std::vector<std::string> problems;
  std::vector<GateFinding> gates;
  int64_t exitCode = 0;

  static void fields(auto &self, auto field) {
    field("schema", self.schema);
    field("old", self.oldPath);
    field("new", self.newPath);
    field("kernels", self.kernels);
    field("added", self.added);
    field("removed", self.removed);
    field("total", self.total);
    field("ledger", self.ledger);
    field("warnings", self.warnings);
    field("problems", self.problems);
    field("gates", self.gates);
    field("exit_code", self.exitCode);
  }
};

/// Matches kernels by key, then by layer. Gates on time and on the same IR
/// apply to each arm's own change, and the others to the new report. Fails if
/// no kernel is in common.
Expected<Diff> diffReports(const NamedReport &before, const NamedReport &now,
                           const Gates &gates);

std::string renderTerminal(const Diff &diff, size_t top, bool color);
std::string renderMarkdown(const Diff &diff, size_t top);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_REPORTDIFF_H
