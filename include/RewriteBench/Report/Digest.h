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
  /// Stands for `text`, on one line, unless the style is verbose. If it is
  /// empty, there is no line.
  std::optional<std::string> brief;
  /// A path or a pipeline to be copied, which is never broken.
  bool isVerbatim = false;

  /// A line that only a verbose style shows.
  static Line detail(std::string label, std::string text) {
    return {std::move(label), std::move(text), Tone::Plain, ""};
  }
  static Line verbatim(std::string label, std::string text) {
    return {std::move(label), std::move(text), Tone::Plain, std::nullopt, true};
  }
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
  /// Empty if there is none.
  std::string conclusion;
};

Tone toneOf(std::optional<Verdict> verdict);
Tone toneOf(CheckStatus status);
Table::Cell describeVerdict(std::optional<Verdict> verdict);
Table::Cell describeCheck(CheckStatus status);

std::vector<Line> listFindings(ArrayRef<GateFinding> findings);
std::vector<Line> listProblems(const KernelResult &kernel, bool withCheck);
std::vector<Line> listProblems(const Report &report);
/// Those whose result did not say whether they changed the IR.
std::vector<Line> listDishonestPatterns(const Report &report);

/// The rule that takes most time, or a pass if that takes far more, or null.
const LedgerRow *findCostliestRow(const std::optional<Ledger> &ledger);
double sumTimes(ArrayRef<LedgerRow> rows);

/// The totals, the checks, and where the run's own time went.
std::vector<Line> summarizeReport(const Report &report);

/// The arm's pipeline, and any program or plugin of its own.
Line describeArm(const Report &report, Arm arm);

Table tabulatePayback(ArrayRef<KernelResult> kernels);
Table::Cell describeGain(double defaultNs, double bestNs);
Table tabulateTuning(ArrayRef<KernelResult> kernels);
/// The times are weighted by count.
Tuning sumTunings(ArrayRef<KernelResult> kernels);
Line summarizeTuning(ArrayRef<KernelResult> kernels);
/// Nothing, unless some kernel has proofs.
std::vector<Line> summarizeProofs(ArrayRef<KernelResult> kernels);
/// For a report that has nodes.
Table tabulateNodes(const Report &report);
std::vector<Line> summarizeRuns(const Report &report);
std::string formatPayback(const std::optional<Payback> &payback);
std::string describeTimer(const TimerRecord &timer);

/// GitHub takes 65,536 for a comment, to which a script may add a few lines.
constexpr size_t maxMarkdownBytes = 60'000;

/// The table has the `top` worst kernels.
Digest digestReport(const Report &report, size_t top);

std::string renderText(ArrayRef<Line> lines, TextStyle style);
/// Without the conclusion, before which a caller may have more to say.
std::string renderText(const Digest &digest, TextStyle style);
std::string renderConclusion(StringRef conclusion, TextStyle style);
/// At most `maxMarkdownBytes`, and it says what was left out for that.
std::string renderMarkdown(const Digest &digest);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_DIGEST_H
