#include "PartialReport.h"

#include "LoadedModel.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Analysis.h"
#include "Split.h"

using namespace mlir;
using namespace mlir::bench;

bool bench::markIfCutShort(Report &report) {
  Error cause = checkNotCutShort();
  if (!cause)
    return false;
  Summary &summary = report.summary;
  summary.error = toString(std::move(cause));
  if (interruptingSignal() != 0)
    summary.interrupted = true;
  if (!report.options.verify)
    return true;
  auto explain = [&](CheckResult &check) {
    if (check.reason == unmadeCheckReason)
      check.reason = summary.error;
  };
  explain(summary.modelCheck);
  for (KernelResult &kernel : report.kernels)
    explain(kernel.check);
  if (report.models)
    for (ModelSummary &model : *report.models)
      explain(model.modelCheck);
  return true;
}

Report bench::describeUnstarted(ArrayRef<std::string> names,
                                const LoadOptions &loading,
                                const CompareOptions &comparing) {
  std::vector<LoadedModel> models(1);
  models.front().name = nameOfInputs(names);
  Report report = Workload(std::move(models), loading).describe(comparing);
  // The defaults depend on what the input holds.
  report.pipelines = {comparing.arms.baseline.value_or("(the default)"),
                      comparing.arms.candidate.value_or("(the default)")};
  markIfCutShort(report);
  analyze(report);
  return report;
}
