//===- DiffTable.cpp ------------------------------------------------------===//
//
// What the difference of two reports says to a reader.
//
//===----------------------------------------------------------------------===//

#include "ReadingsDiff.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/ReportDiff.h"

using namespace mlir;
using namespace mlir::bench;

static Table tabulate(ArrayRef<KernelDiff> kernels, bool hasTimes) {
  Table table{{{"kernel"}, {"layer"}}};
  for (Arm arm : bothArms) {
    std::string name = nameOf(arm).str();
    Need need = arm == Arm::Candidate ? Need::Vital : Need::High;
    table.columns.insert(
        table.columns.end(),
        {{name, true, hasTimes ? need : Need::Extra},
         {"change", true, Need::Paired},
         {name + " interval", true, Need::Extra},
         {name + " ops", true, hasTimes ? Need::Extra : need}});
  }
  table.columns.push_back({"check", false, Need::Vital});
  for (const KernelDiff &kernel : kernels) {
    std::string name = kernel.now.name;
    if (kernel.now.key != kernel.before.key)
      name += " (was " +
              (kernel.before.name == name ? "other IR" : kernel.before.name) +
              ")";
    std::vector<Table::Cell> row{{name}, {kernel.now.layer}};
    for (Arm arm : bothArms) {
      const ArmDiff &own = kernel.arms[arm];
      row.insert(row.end(), {{formatDurations(own.oldNs, own.newNs)},
                             {formatChange(own.change.ratio, own.oldNs),
                              toneOf(own.change.verdict)},
                             {formatChangeInterval(own.change.ratioCi)},
                             {formatCount(own.oldOps) + " -> " +
                              formatCount(own.newOps)}});
    }
    std::string was = kernel.oldCheck == kernel.newCheck
                          ? ""
                          : nameOf(kernel.oldCheck).str() + " -> ";
    row.push_back(
        {was + nameOf(kernel.newCheck).str(), toneOf(kernel.newCheck)});
    table.rows.push_back(std::move(row));
  }
  return table;
}

static Digest digestDiff(const Diff &diff, size_t top) {
  ArrayRef<KernelDiff> shown = ArrayRef(diff.kernels).take_front(top);
  std::string title =
      plural(int64_t(diff.kernels.size()), "kernel") + " in common";
  if (!diff.added.empty() || !diff.removed.empty())
    title += formatStr(", {0} added, {1} removed", diff.added.size(),
                       diff.removed.size());
  Digest digest{title,
                {{"old", diff.oldPath}, {"new", diff.newPath}},
                formatStr("Each arm's own lowering time, old to new: the {0} "
                          "worst. A negative percentage is slower.",
                          shown.size()),
                tabulate(shown, diff.total.candidate.ratio.has_value()),
                listFindings(diff.gates)};
  for (const std::string &problem : diff.problems)
    digest.problems.push_back({"new", problem, Tone::Bad});
  for (auto [label, kernels] : {std::pair("added", ArrayRef(diff.added)),
                                std::pair("removed", ArrayRef(diff.removed))})
    for (const KernelName &kernel : kernels)
      digest.summary.push_back(
          {label, formatStr("{0} ({1})", kernel.name, kernel.layer)});
  for (Arm arm : bothArms)
    if (const Change &total = diff.total[arm]; total.verdict)
      digest.summary.push_back(
          {nameOf(arm).str(),
           formatStr("{0} in total: {1}", formatChange(total),
                     nameOf(*total.verdict)),
           toneOf(total.verdict)});
  addReadingsToDigest(diff, top, digest);
  for (const RuleDiff &row :
       ArrayRef(diff.ledger).take_front(std::min<size_t>(top, 5)))
    digest.summary.push_back(
        {"ledger",
         formatStr("{0} -> {1}, hits {2} -> {3}: {4}{5}",
                   formatDuration(row.oldNs), formatDuration(row.newNs),
                   formatCount(row.oldHits), formatCount(row.newHits),
                   row.rule ? *row.rule + " in " : "", row.pass)});
  for (const std::string &warning : diff.warnings)
    digest.summary.push_back({"warning", warning, Tone::Doubtful});
  for (const KernelDiff &kernel : diff.kernels)
    for (Arm arm : bothArms)
      if (const std::optional<std::string> &hunks = kernel.arms[arm].irDiff)
        digest.moves.diffs.push_back(
            {formatStr("The {0}'s IR of {1} ({2}), old to new", nameOf(arm),
                       kernel.now.name, kernel.now.layer),
             *hunks});
  digest.conclusion = diff.conclusion.value_or("");
  return digest;
}

std::string bench::renderTerminal(const Diff &diff, size_t top,
                                  TextStyle style) {
  Digest digest = digestDiff(diff, top);
  return renderText(digest, style) + renderConclusion(digest.conclusion, style);
}

std::string bench::renderMarkdown(const Diff &diff, size_t top) {
  return renderMarkdown(digestDiff(diff, top));
}
