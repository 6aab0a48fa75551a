//===- Profile.cpp --------------------------------------------------------===//
//
// What each rule costs and gives.
//
//===----------------------------------------------------------------------===//

#include "Ablation.h"
#include "Comparison.h"
#include "IdlePasses.h"
#include "Meters.h"
#include "PartialReport.h"
#include "RewriteBench/Report/Analysis.h"

using namespace mlir;
using namespace mlir::bench;

Expected<std::vector<RuleInfo>>
bench::listRules(const Setup &setup, const std::vector<std::string> &files) {
  return createWorker(setup, setup.program).listRules(files);
}

Expected<Report> bench::profile(const Workload &workload,
                                const ProfileOptions &options,
                                Observer &observer) {
  RunScope scope;
  CompareOptions comparing = options.comparing;
  comparing.verify = false;
  comparing.arms = withSavedPipelines(comparing.arms, workload);
  if (comparing.timesKernels && !options.ablates)
    return makeError("--time-kernels goes with --ablate");
  RB_TRY_ASSIGN(Meters meters,
                Meters::create(workload.options.setup, comparing));
  meters.arms = {Arm::Candidate};
  RB_TRY_ASSIGN(Report report,
                runComparison(workload, comparing,
                              {.ledgerSeconds = comparing.samplingSeconds,
                               .meters = &meters},
                              observer));
  RB_TRY(unlessCutShort(trimIdlePasses(workload, comparing, report, observer)));
  if (options.ablates)
    RB_TRY(unlessCutShort(
        ablate(workload, comparing, options.ablationGlobs, report, observer)));
  markIfCutShort(report);
  analyze(report);
  return report;
}
