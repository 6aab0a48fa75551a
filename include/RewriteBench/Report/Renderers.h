//===- Renderers.h ----------------------------------------------*- C++ -*-===//
//
// A report as text. Each of these is a pure function of the report.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_RENDERERS_H
#define REWRITEBENCH_REPORT_RENDERERS_H

#include "RewriteBench/Report/TextStyle.h"
#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

/// The `top` worst kernels, every problem, the summary and the conclusion.
std::string renderTerminal(const Report &report, size_t top, TextStyle style);

/// What went wrong with one kernel, and the IR around the step to blame.
std::string renderProblems(const KernelResult &kernel, TextStyle style);

/// The `top` costliest passes and rules, and any ablation.
std::string renderLedger(const Report &report, size_t top, TextStyle style);
/// Why `rule` did not match.
std::string renderReasons(const Report &report, StringRef rule,
                          TextStyle style);
std::string renderRuleReference(ArrayRef<RuleInfo> rules);

/// How many rewrites were proved, and an example for each rule that has others.
std::string renderProofs(const Proofs &proofs, TextStyle style);

/// Only what is exact, one kernel to a line, in the schedule's order.
std::string renderCounts(const Report &report);

/// As on the terminal but with the conclusion first, in GitHub's Markdown. It
/// fits in a comment there.
std::string renderMarkdown(const Report &report, size_t top);

/// One page that needs no network.
std::string renderHtml(const Report &report);

std::string renderCsv(const Report &report);
/// For github-action-benchmark's `customSmallerIsBetter`.
std::string renderGithubActionBenchmark(const Report &report);
/// In the Bencher Metric Format.
std::string renderBencher(const Report &report);
/// In version 2 of LNT's report format, for its `nts` suite.
std::string renderLnt(const Report &report);
/// In Chrome's trace event format, which Perfetto opens.
std::string renderTrace(const Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_RENDERERS_H
