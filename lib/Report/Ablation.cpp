#include "Ablation.h"

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Support/Printable.h"

using namespace mlir;
using namespace mlir::bench;

static Table::Cell describeRun(const Ablation &trial) {
  if (!trial.run)
    return {"-"};
  const Change &change = trial.run->change;
  if (trial.run->sameCode == true)
    return {"same code"};
  return {formatChange(change.ratio) + " " +
              formatChangeInterval(change.ratioCi),
          toneOf(change.verdict)};
}

static Table::Cell describeVerdict(const Ablation &trial) {
  if (trial.failedKernels > 0)
    return {"needed", Tone::Doubtful};
  const std::optional<Verdict> &verdict = trial.change.verdict;
  return {verdict ? nameOf(*verdict).str() : "-", toneOf(verdict)};
}

static std::string renderKind(ArrayRef<Ablation> trials, StringRef kind,
                              bool color) {
  Table table{{{kind.str()},
               {"hits", true},
               {"without", true},
               {"with", true},
               {"change", true},
               {"95% interval", true},
               {"verdict"},
               {"ops without", true},
               {"ops with", true},
               {"run time"}}};
  std::vector<Line> needs;
  bool hasPayback = false;
  for (const Ablation &trial : trials) {
    if (trial.kind.value_or("rule") != kind)
      continue;
    table.rows.push_back(
        {{trial.rule},
         {formatCount(trial.hits)},
         {formatDuration(trial.totals.baseline.lowerNs)},
         {formatDuration(trial.totals.candidate.lowerNs)},
         {formatChange(trial.change.ratio)},
         {formatChangeInterval(trial.change.ratioCi)},
         describeVerdict(trial),
         {formatCount(trial.totals.baseline.ops)},
         {formatCount(trial.totals.candidate.ops)},
         describeRun(trial),
         {formatPayback(trial.run ? trial.run->payback : std::nullopt)}});
    hasPayback |= trial.kind && trial.run;
    if (trial.error)
      needs.push_back(
          {"needed",
           formatStr("without {0}, the pipeline fails on {1}, such as {2}",
                     trial.rule, plural(trial.failedKernels, "kernel"),
                     firstLineOf(*trial.error)),
           Tone::Doubtful});
  }
  if (table.rows.empty())
    return "";
  if (hasPayback)
    table.columns.push_back({"pays back"});
  for (std::vector<Table::Cell> &row : table.rows) {
    row.resize(table.columns.size());
    if (kind == "pass")
      row.erase(row.begin() + 1);
  }
  if (kind == "pass")
    table.columns.erase(table.columns.begin() + 1);
  return formatStr("\nWhat adding each {0} to the others does. A negative "
                   "change is slower.\n",
                   kind) +
         table.renderText(color) + renderText(needs, color);
}

std::string bench::renderAblation(ArrayRef<Ablation> trials, bool color) {
  if (trials.empty())
    return "\nThere is nothing to ablate.\n";
  std::string text;
  for (StringRef kind : {"rule", "family", "pass"})
    text += renderKind(trials, kind, color);
  return text;
}
