#include "Verify.h"

#include "LoadedModel.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Run/KernelTimes.h"
#include "RewriteBench/Support/Interruption.h"

using namespace mlir;
using namespace mlir::bench;

/// Those of `kernels` that the model with these `places` has, numbered as
/// there.
static std::vector<KernelPair> narrowToModel(ArrayRef<KernelPair> kernels,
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
      kernel.actions = found->second.actions;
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

void bench::verifyModels(Comparison &comparison) {
  const Workload &workload = comparison.workload;
  const Setup &setup = workload.options.setup;
  Report &report = comparison.report;
  std::vector<KernelPair> lowered = comparison.lowered;
  Summary &summary = report.summary;
  for (auto [index, model, places] :
       llvm::enumerate(workload.models, workload.places)) {
    if (isCutShort())
      break;
    comparison.observer.onProgress("compiling", 0);
    CheckOutcome outcome =
        runCheck(setup.program,
                 {model.jobOn(report.device->kind, setup),
                  narrowToModel(lowered, places), comparison.comparesModel(),
                  comparison.options.tolerance},
                 Seconds(setup.kernelTimeoutSeconds), [&](double fraction) {
                   comparison.observer.onProgress("checking", fraction);
                 });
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

void bench::recordTimes(KernelTimes times, ArrayRef<Arm> arms,
                        KernelResult &kernel) {
  kernel.run = {.flops = times.flops,
                .bytes = times.bytes,
                .sameCode = arms.size() > 1 ? std::optional(times.sameCode)
                                            : std::nullopt,
                .inputs = times.inputs};
  for (auto [arm, timing] : llvm::zip_equal(arms, times.arms))
    kernel.arms[arm].run = {std::move(timing)};
  for (auto [arm, time] : llvm::zip(arms, times.codegenNs))
    kernel.arms[arm].codegenNs = time;
  if (times.codegenSamplesNs)
    for (auto [arm, samples] : llvm::zip_equal(arms, *times.codegenSamplesNs))
      kernel.arms[arm].codegenSamplesNs = std::move(samples);
}

static void recordGroupTimes(KernelTimes times, ArrayRef<Arm> arms,
                             KernelResult &kernel) {
  if (times.error) {
    bool faulted =
        times.failure.value_or(Failure()).kind != FailureKind::Uncompilable;
    kernel.failure = times.failure;
    kernel.check = {faulted ? CheckStatus::Mismatch : CheckStatus::Skipped,
                    "while it was timed, it " + *times.error};
    return;
  }
  kernel.plan = times.plan;
  kernel.planFallback = times.fallback;
  kernel.actions = times.actions;
  recordTimes(std::move(times), arms, kernel);
}

void bench::timeModels(Comparison &comparison) {
  const Workload &workload = comparison.workload;
  const Setup &setup = workload.options.setup;
  Report &report = comparison.report;
  TimerRecord &timer = report.timer.emplace(
      TimerRecord{{}, comparison.options.launches.on(report.device->kind)});
  std::map<size_t, KernelResult *> waiting;
  for (KernelResult &kernel : report.kernels)
    if (!kernel.hasGoneWrong())
      waiting[kernel.index] = &kernel;
  for (auto [model, places] :
       llvm::zip_equal(workload.models, workload.places)) {
    if (isCutShort())
      break;
    TimingJob job{model.jobOn(report.device->kind, setup),
                  {},
                  timer.options,
                  comparison.phases.timesCodegen};
    for (const KernelPair &pair : narrowToModel(comparison.lowered, places)) {
      if (!waiting.contains(places[pair.group]))
        continue;
      job.kernels.push_back({pair.group});
      for (Arm arm : comparison.phases.timedArms)
        job.kernels.back().arms.push_back(pair.ir[arm]);
    }
    Expected<std::vector<KernelTimes>> results =
        timeKernels(setup.program, std::move(job),
                    Seconds(setup.kernelTimeoutSeconds), [&](double fraction) {
                      comparison.observer.onProgress("timing", fraction);
                    });
    if (!results) {
      report.summary.error = toString(results.takeError());
      return;
    }
    for (KernelTimes &times : *results) {
      if (!times.error)
        timer.clock = times.clock;
      KernelResult &kernel = *waiting.extract(places[times.group]).mapped();
      recordGroupTimes(std::move(times), comparison.phases.timedArms, kernel);
    }
  }
}
