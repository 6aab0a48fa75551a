//===- Digest.h -------------------------------------------------*- C++ -*-===//
//
// What a report says to a reader, before it is laid out in any format.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_DIGEST_H
#define REWRITEBENCH_REPORT_DIGEST_H

#include "RewriteBench/Report/Table.h"
#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

/// A labelled sentence.
struct Line {
  std::string label, text;
  Tone tone = Tone::Plain;
};

/// How the two sides of a comparison differ.
struct Moves {
  struct IrDiff {
    std::string title, hunks;
  };
  static constexpr StringLiteral heading = "What moved";

  std::vector<Line> lines;
  std::vector<IrDiff> diffs;
  /// Follows the diffs, if some are left out.
  std::string note;
};

struct Digest {
  std::string title;
  /// What was compared.
  std::vector<Line> setup;
  std::string caption;
  Table table;
  /// Everything that went wrong, whether or not its kernel is in the table.
  std::vector<Line> problems;
  std::vector<Line> summary;
  /// Follows the first table, if it has rows.
  std::string secondCaption;
  Table secondTable;
  Moves moves;
};

Tone toneOf(std::optional<Verdict> verdict);
Tone toneOf(CheckStatus status);

std::vector<Line> listFindings(ArrayRef<GateFinding> findings);
std::vector<Line> listProblems(const KernelResult &kernel, bool withCheck);
std::vector<Line> listProblems(const Report &report);
/// Those whose result did not say whether they changed the IR.
std::vector<Line> listDishonestPatterns(const Report &report);

/// The arm's pipeline, and any program or plugin of its own.
Line describeArm(const Report &report, Arm arm);

Table tabulatePayback(ArrayRef<KernelResult> kernels);
Table::Cell describeGain(double defaultNs, double bestNs);
Table tabulateTuning(ArrayRef<KernelResult> kernels);
Line summarizeTuning(ArrayRef<KernelResult> kernels);
/// Nothing, unless some kernel has proofs.
std::vector<Line> summarizeProofs(ArrayRef<KernelResult> kernels);
/// For a report that has nodes.
Table tabulateNodes(const Report &report);
std::vector<Line> summarizeRuns(const Report &report);
std::string formatPayback(const std::optional<Payback> &payback);
std::string describeTimer(const TimerRecord &timer);

/// The table has the `top` worst kernels.
Digest digestReport(const Report &report, size_t top);

std::string renderText(ArrayRef<Line> lines, bool color);
std::string renderText(const Digest &digest, bool color);
std::string renderMarkdown(const Digest &digest);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_DIGEST_H
