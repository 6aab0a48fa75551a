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
  return {formatChange(change), toneOf(change.verdict)};
}

static Table::Cell describeOutcome(const Ablation &trial) {
  if (trial.failedKernels > 0)
    return {"needed", Tone::Doubtful};
  return describeVerdict(trial.change.verdict);
}

static std::string renderKind(ArrayRef<Ablation> trials, StringRef kind,
                              TextStyle style) {
  bool isRunTimed = llvm::any_of(
      trials, [](const Ablation &trial) { return trial.run.has_value(); });
  Table table{{{kind.str()},
               {"hits", true},
               {"without", true, Need::Extra},
               {"with", true, Need::Paired},
               {"change", true, Need::Vital},
               {"95% interval", true},
               {"verdict", false, Need::Vital},
               {"ops without", true},
               {"ops with", true, Need::Paired},
               {"run time", true, isRunTimed ? Need::High : Need::Extra}}};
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
         {formatChange(trial.change.ratio, trial.totals.baseline.lowerNs)},
         {formatChangeInterval(trial.change.ratioCi)},
         describeOutcome(trial),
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
    table.columns.push_back({"pays back", true, Need::High});
  for (std::vector<Table::Cell> &row : table.rows) {
    row.resize(table.columns.size());
    if (kind == "pass")
      row.erase(row.begin() + 1);
  }
  if (kind == "pass")
    table.columns.erase(table.columns.begin() + 1);
  return "\n" +
         paintParagraph(
             formatStr("What adding each {0} to the others does. A negative "
                       "percentage is slower.",
                       kind),
             Tone::Plain, style) +
         table.renderText(style) + renderText(needs, style);
}

std::string bench::renderAblation(ArrayRef<Ablation> trials, TextStyle style) {
  if (trials.empty())
    return "\nThere is nothing to ablate.\n";
  std::string text;
  for (StringRef kind : {"rule", "family", "pass"})
    text += renderKind(trials, kind, style);
  return text;
}
