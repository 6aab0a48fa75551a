//===- ReportDiff.h ---------------------------------------------*- C++ -*-===//
//
// How a saved report differs from an earlier one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_REPORTDIFF_H
#define REWRITEBENCH_REPORT_REPORTDIFF_H

#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Report/Stored.h"
#include "RewriteBench/Report/TextStyle.h"

namespace mlir::bench {

/// An exact figure that both reports have.
struct OldAndNew {
  int64_t before = 0, now = 0;

  static void fields(auto &self, auto field) {
    field("old", self.before);
    field("new", self.now);
  }
};

/// One arm, new against old.
struct ArmDiff {
  std::optional<double> oldNs, newNs;
  std::optional<int64_t> oldOps, newOps;
  Change change;
  /// With --require-same-ir, for the first few kernels whose IR moved.
  std::optional<std::string> irDiff;
  std::optional<OldAndNew> instructions, peakBytes;

  static void fields(auto &self, auto field) {
    field("old_lower_ns", self.oldNs);
    field("new_lower_ns", self.newNs);
    field("old_ops", self.oldOps);
    field("new_ops", self.newOps);
    Change::fields(self.change, field);
    field("ir_diff", self.irDiff);
    field("instructions", self.instructions);
    field("peak_bytes", self.peakBytes);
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

/// One arm's instructions and memory, over the kernels in common.
struct ReadingsTotal {
  std::optional<OldAndNew> instructions, peakBytes;
  /// The rows that gained the most instructions.
  std::vector<GrownRow> grown;

  static void fields(auto &self, auto field) {
    field("instructions", self.instructions);
    field("peak_bytes", self.peakBytes);
    field("grown", self.grown);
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
  PerArm<ReadingsTotal> readings;
  /// As in `Summary`.
  std::optional<std::string> conclusion;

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
    field("readings", self.readings);
    field("conclusion", self.conclusion);
  }
};

/// Matches kernels by key, then by layer. Gates on time, instructions, memory
/// and the same IR apply to each arm's own change, and the others to the new
/// report. Fails if no kernel is in common.
Expected<Diff> diffReports(const NamedReport &before, const NamedReport &now,
                           const Gates &gates);

std::string renderTerminal(const Diff &diff, size_t top, TextStyle style);
std::string renderMarkdown(const Diff &diff, size_t top);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_REPORTDIFF_H
