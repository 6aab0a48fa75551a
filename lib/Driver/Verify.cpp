#include "Verify.h"

#include "RewriteBench/Report/Analyze.h"

using namespace mlir;
using namespace mlir::bench;

std::vector<KernelPair> bench::narrowToModel(ArrayRef<KernelPair> kernels,
                                             ArrayRef<size_t> places) {
  std::vector<KernelPair> own;
  for (const KernelPair &kernel : kernels)
    if (const size_t *found = llvm::find(places, kernel.group);
        found != places.end())
      own.push_back(
          {uint64_t(found - places.begin()), kernel.ir, kernel.compare});
  return own;
}

static void recordKernels(const CheckOutcome &outcome, ArrayRef<size_t> places,
                          Report &report) {
  for (KernelResult &kernel : report.kernels) {
    auto found = outcome.kernels.find(llvm::find(places, size_t(kernel.index)) -
                                      places.begin());
    if (found != outcome.kernels.end() &&
        kernel.check.status != CheckStatus::Mismatch) {
      kernel.check = found->second.result;
      kernel.plan = found->second.plan;
      kernel.planFallback = found->second.fallback;
    } else if (outcome.error && !kernel.error &&
               kernel.check.status == CheckStatus::Skipped) {
      kernel.check.reason = outcome.error;
    }
  }
}

static void addTimes(const CheckTimes &times, PerArm<ArmTotals> &totals) {
  for (Arm arm : bothArms)
    addWeighted(totals[arm].modelRunNs, times.model[arm], 1'000'000'000);
}

/// The check of most concern, under its model's name.
static CheckResult findWorst(ArrayRef<ModelSummary> models) {
  const ModelSummary &worst = *llvm::max_element(
      models, [](const ModelSummary &a, const ModelSummary &b) {
        return std::tie(a.modelCheck.status, a.modelCheck.maxError) <
               std::tie(b.modelCheck.status, b.modelCheck.maxError);
      });
  CheckResult result = worst.modelCheck;
  if (result.reason)
    result.reason = worst.name + ": " + *result.reason;
  return result;
}

void bench::verifyModels(const Workload &workload,
                         std::vector<KernelPair> lowered,
                         const BenchmarkOptions &options, Report &report,
                         Progress &progress) {
  Summary &summary = report.summary;
  for (auto [index, model, places] :
       llvm::enumerate(workload.models, workload.places)) {
    progress.show("compiling", 0);
    CheckOutcome outcome =
        runCheck(options.program,
                 {model.jobOn(report.device->kind, options),
                  narrowToModel(lowered, places), options.comparesModel()},
                 Seconds(options.kernelTimeoutSeconds),
                 [&](double fraction) { progress.show("checking", fraction); });
    recordKernels(outcome, places, report);
    for (KernelPair &pair : lowered)
      pair.compare &= !llvm::is_contained(places, pair.group);
    (report.models ? (*report.models)[index].modelCheck : summary.modelCheck) =
        outcome.model;
    if (outcome.error) {
      summary.error = outcome.error;
      continue;
    }
    addWeighted<double>(summary.seconds.compile, outcome.times.compile, 1);
    addWeighted<double>(summary.seconds.run, outcome.times.run, 1);
    addWeighted<double>(summary.seconds.compare, outcome.times.compare, 1);
    addTimes(outcome.times, summary.totals);
    if (report.models)
      addTimes(outcome.times, (*report.models)[index].totals);
  }
  if (report.models)
    summary.modelCheck = findWorst(*report.models);
}
