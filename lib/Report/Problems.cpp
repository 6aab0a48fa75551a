//===- Problems.cpp -------------------------------------------------------===//
//
// What a report says went wrong. These lines are also those of --counts.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

std::vector<Line> bench::listFindings(ArrayRef<GateFinding> findings) {
  std::vector<Line> lines;
  for (const GateFinding &finding : findings)
    lines.push_back(
        {nameOf(finding.status).str(),
         formatStr("--{0}: {1}", finding.gate, finding.message),
         finding.status == GateStatus::Exceeded ? Tone::Bad : Tone::Doubtful});
  return lines;
}

std::vector<Line> bench::listProblems(const KernelResult &kernel,
                                      bool withCheck) {
  std::vector<Line> lines;
  auto add = [&](StringRef label, StringRef text, Tone tone) {
    lines.push_back(
        {label.str(),
         formatStr("{0} ({1}): {2}", kernel.name, firstLayer(kernel), text),
         tone});
  };
  if (kernel.error)
    add("failed", *kernel.error, Tone::Bad);
  else if (kernel.check.reason && withCheck)
    add(nameOf(kernel.check.status), *kernel.check.reason,
        toneOf(kernel.check.status));
  if (const std::optional<Blame> &blame = kernel.blame)
    add("blame",
        formatStr("{0}pass '{1}' of the {2}{3}",
                  blame->rule ? "rule '" + *blame->rule + "' in " : "",
                  blame->pass, nameOf(blame->arm),
                  blame->uncheckedPasses
                      ? ", or else '" +
                            llvm::join(*blame->uncheckedPasses, "' or '") +
                            "', whose output cannot be run"
                      : ""),
        Tone::Bad);
  if (kernel.reproducer)
    lines.push_back(Line::verbatim("test", *kernel.reproducer));
  if (kernel.reproducerFails == false)
    lines.push_back({"",
                     "This test did not fail in the same way when it was run.",
                     Tone::Doubtful});
  if (kernel.bugReport)
    lines.push_back(Line::verbatim("report", *kernel.bugReport));
  if (kernel.bugReportDiffers == false)
    lines.push_back({"",
                     "Its commands did not show the fault when they were run.",
                     Tone::Doubtful});
  if (kernel.whyUntimed)
    add("untimed", *kernel.whyUntimed, Tone::Doubtful);
  if (kernel.instability)
    add("unstable", *kernel.instability, Tone::Doubtful);
  if (kernel.planFallback)
    add("fallback", *kernel.planFallback, Tone::Doubtful);
  return lines;
}

/// Whether the kernel's check says something that is not true of the whole run.
static bool hasOwnCheck(const Report &report, const KernelResult &kernel) {
  if (report.summary.error && kernel.check.reason == report.summary.error)
    return false;
  bool failedWhenTimed = report.timer && !kernel.run && !kernel.whyUntimed &&
                         !report.summary.error;
  return report.options.verify || failedWhenTimed ||
         kernel.check.status != CheckStatus::Skipped;
}

std::vector<Line> bench::listProblems(const Report &report) {
  std::vector<Line> lines;
  for (const KernelResult &kernel : report.kernels)
    llvm::append_range(lines,
                       listProblems(kernel, hasOwnCheck(report, kernel)));
  for (const std::string &rule :
       report.triedRules.value_or(std::vector<std::string>())) {
    int64_t hits = countHits(report, rule);
    if (!areHitsCounted(report, rule)) {
      lines.push_back(
          {"tried",
           formatStr("the hits of rule '{0}' could not be counted", rule),
           Tone::Doubtful});
      continue;
    }
    StringRef scope = report.summary.verdicts.at("failed") > 0
                          ? " in the kernels that did not fail"
                          : "";
    lines.push_back(
        {"tried",
         formatStr("rule '{0}' {1}{2}", rule,
                   hits == 0 ? "never fired" : "fired " + plural(hits, "time"),
                   scope),
         hits == 0 ? Tone::Doubtful : Tone::Plain});
  }
  llvm::append_range(lines, listFindings(report.summary.gates));
  if (report.summary.error)
    lines.push_back({"error", *report.summary.error, Tone::Bad});
  return lines;
}
