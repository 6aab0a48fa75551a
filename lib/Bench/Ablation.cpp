#include "Ablation.h"

#include "Comparison.h"
#include "RewriteBench/Report/Analysis.h"

using namespace mlir;
using namespace mlir::bench;

Error bench::ablate(const Workload &workload, CompareOptions options,
                    Report &report, Observer &observer) {
  RB_TRY_ASSIGN(std::vector<RuleInfo> ours,
                listRules(workload.options.setup, options.arms.ruleFiles));
  Phases phases{.takesSamples = true};
  if (options.timesKernels)
    phases.timedArms = {Arm::Baseline, Arm::Candidate};
  WarningsOnly warnings(observer);
  report.ablation.emplace();
  for (auto [index, rule] : llvm::enumerate(ours)) {
    observer.onProgress("ablating", double(index) / double(ours.size()));
    int64_t hits = countHits(report, rule.name);
    if (hits == 0)
      continue;
    options.arms.triedRule = rule.name;
    RB_TRY_ASSIGN(Report trial,
                  runComparison(workload, options, phases, warnings));
    report.ablation->push_back(
        {rule.name, hits, trial.summary.totals, trial.summary.change,
         trial.summary.verdicts.at("failed"), trial.summary.run});
  }
  return Error::success();
}
