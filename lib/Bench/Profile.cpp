//===- Profile.cpp --------------------------------------------------------===//
//
// What each rule costs and gives.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "RewriteBench/Report/Analysis.h"

using namespace mlir;
using namespace mlir::bench;

Expected<std::vector<RuleInfo>>
bench::listRules(const Setup &setup, const std::vector<std::string> &files) {
  return createWorker(setup, setup.program).listRules(files);
}

/// Times the candidate without each rule that fires, against the candidate.
static Error ablate(const Workload &workload, CompareOptions options,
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

Expected<Report> bench::profile(const Workload &workload,
                                const ProfileOptions &options,
                                Observer &observer) {
  CompareOptions comparing = options.comparing;
  comparing.verify = false;
  comparing.arms = withSavedPipelines(comparing.arms, workload);
  if (comparing.timesKernels && !options.ablates)
    return makeError("--time-kernels goes with --ablate");
  RB_TRY_ASSIGN(Report report,
                runComparison(workload, comparing,
                              {.ledgerSeconds = comparing.samplingSeconds},
                              observer));
  if (options.ablates)
    RB_TRY(ablate(workload, comparing, report, observer));
  return report;
}
