#include "Ablation.h"

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"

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

std::string bench::renderAblation(ArrayRef<Ablation> trials, bool color) {
  Table table{{{"rule"},
               {"hits", true},
               {"without", true},
               {"with", true},
               {"change", true},
               {"95% interval", true},
               {"verdict"},
               {"ops without", true},
               {"ops with", true},
               {"run time"}}};
  for (const Ablation &trial : trials) {
    std::optional<Verdict> verdict =
        trial.failedKernels > 0 ? Verdict::Failed : trial.change.verdict;
    table.rows.push_back(
        {{trial.rule},
         {formatCount(trial.hits)},
         {formatDuration(trial.totals.baseline.lowerNs)},
         {formatDuration(trial.totals.candidate.lowerNs)},
         {formatChange(trial.change.ratio)},
         {formatChangeInterval(trial.change.ratioCi)},
         {verdict ? nameOf(*verdict).str() : "-", toneOf(verdict)},
         {formatCount(trial.totals.baseline.ops)},
         {formatCount(trial.totals.candidate.ops)},
         describeRun(trial)});
  }
  return "\nWhat adding each rule to the others does. A negative change is "
         "slower.\n" +
         table.renderText(color);
}
