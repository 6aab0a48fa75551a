#include "Comparison.h"
#include "Diagnose.h"
#include "LoadedModel.h"
#include "Meters.h"
#include "PartialReport.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Support/Progress.h"
#include "RewriteBench/Support/Timeouts.h"
#include "SharedOutputs.h"
#include "Stability.h"

using namespace mlir;
using namespace mlir::bench;

void Comparison::forEachKernel(
    StringRef phase, function_ref<void(KernelResult &, const Group &)> visit) {
  for (auto [position, kernel] : llvm::enumerate(report.kernels)) {
    observer.onProgress(phase,
                        double(position) / double(report.kernels.size()));
    if (isCutShort())
      return;
    KernelResult before = kernel;
    visit(kernel, workload.groups[kernel.index]);
    if (isCutShort())
      kernel = std::move(before);
  }
}

Error Comparison::prepareDevice(ArrayRef<size_t> selected) {
  const Setup &setup = workload.options.setup;
  RB_TRY(workload.family().deviceFor(setup.device).takeError());
  if (!phases.timedArms.empty()) {
    RB_TRY(workload.family().require(KernelFamily::Feature::Timing));
    if (setup.device == DeviceKind::Sim)
      return makeError("kernels can be timed only on the CPU or a GPU");
  }
  // A GPU that was asked for by name must exist, even if nothing will run.
  if (!options.verify && phases.timedArms.empty())
    return setup.device == DeviceKind::Cuda
               ? chooseDevice(workload, {}).takeError()
               : Error::success();
  RB_TRY_ASSIGN(DeviceChoice device, chooseDevice(workload, selected));
  warnIfUncached(setup, observer);
  report.device = {device.info.kind, device.info.name, device.note,
                   device.info.isSimulated};
  return Error::success();
}

void Comparison::lowerKernel(KernelResult &kernel, const Group &group) {
  KernelPair pair{uint64_t(kernel.index)};
  for (Arm arm : bothArms) {
    Expected<Lowered> result =
        arms.lower(arm, group, arm == Arm::Candidate && phases.ledgerSeconds);
    if (!result) {
      recordFailure(result.takeError(), kernel);
      kernel.check.reason = "a pipeline failed";
      return;
    }
    kernel.arms[arm] = {
        .ops = result->ops, .rewrites = result->rewrites, .ir = result->ir};
    pair.ir[arm] = result->indexIr;
    kernel.steps = std::move(result->steps);
    if (arm == Arm::Candidate && options.countsOnly)
      kernel.ledger = std::move(result->ledger);
  }
  if (options.proves)
    proveCandidate(arms, group, options.proveSeconds, kernel);
  if (!workload.family().runsAlone())
    lowered.push_back(std::move(pair));
}

// With these, a shard's kernels get the activations that one whole run gives.
void Comparison::lowerOtherShards(ArrayRef<size_t> selected) {
  bool runsModels = options.verify &&
                    selected.size() == workload.groups.size() &&
                    llvm::any_of(workload.models, [](const LoadedModel &model) {
                      return model.schedule.isWholeModel();
                    });
  if (!options.shard || !runsModels)
    return;
  for (size_t index : selected) {
    if (options.shard->owns(index))
      continue;
    auto lowerArm = [&](Arm arm) {
      return expectedToOptional(arms.lower(arm, workload.groups[index]));
    };
    std::optional<Lowered> baseline = lowerArm(Arm::Baseline);
    std::optional<Lowered> candidate =
        comparesModel() ? lowerArm(Arm::Candidate) : baseline;
    // Its own shard reports the failure.
    if (!baseline || !candidate)
      return;
    lowered.push_back(
        {index, {baseline->indexIr, candidate->indexIr}, /*compare=*/false});
  }
}

void Comparison::profileKernel(KernelResult &kernel, const Group &group) {
  if (kernel.error)
    return;
  double seconds = *phases.ledgerSeconds / double(report.kernels.size());
  if (Error error = arms.compiler(Arm::Candidate)
                        .profile(arms.pipelines.candidate, group, seconds)
                        .moveInto(kernel.ledger))
    recordFailure(
        inArm(Arm::Candidate, underTimeout(whileDoing("profiling " + group.name,
                                                      std::move(error)))),
        kernel);
}

static double timePhase(function_ref<void()> phase) {
  Stopwatch stopwatch;
  phase();
  return stopwatch.seconds();
}

Error Comparison::run(ArrayRef<size_t> selected) {
  RB_TRY(prepareDevice(selected));
  report.pipelines = arms.pipelines;
  report.triedRules = arms.triedRules;
  for (auto [position, index] : llvm::enumerate(selected))
    if (options.shard.value_or(Shard()).owns(position))
      report.kernels.push_back(workload.describeKernel(index));

  PhaseTimes &seconds = report.summary.seconds;
  if (phases.meters && !phases.meters->empty()) {
    Stopwatch stopwatch;
    RB_TRY(unlessCutShort(phases.meters->start(*this)));
    seconds.measure = stopwatch.seconds();
    phases.meters->describe(report.options);
  }
  seconds.lower = timePhase([&] {
    std::optional<StabilityCheck> stability;
    if (phases.ledgerSeconds)
      stability.emplace(*this);
    TextSharer sharer;
    forEachKernel("lowering", [&](KernelResult &kernel, const Group &group) {
      lowerKernel(kernel, group);
      if (workload.family().runsAlone())
        shareOutputs(sharer, kernel, report);
    });
    // A run that is cut short lists only the kernels that it got to.
    llvm::erase_if(report.kernels, [](const KernelResult &kernel) {
      return !kernel.error && !kernel.arms.candidate.ir;
    });
    lowerOtherShards(selected);
    if (stability)
      stability->finish();
    measureExactMetrics(*this);
  });
  if (phases.ledgerSeconds && (!options.countsOnly || report.triedRules))
    seconds.profile = timePhase([&] {
      forEachKernel("profiling",
                    std::bind_front(&Comparison::profileKernel, this));
    });
  if (phases.takesSamples)
    seconds.sample = timePhase([&] { sampleMetrics(*this); });
  arms.stop();
  if (seconds.measure && !isCutShort())
    *seconds.measure += timePhase([&] { phases.meters->measure(*this); });
  if (options.verify && !isCutShort())
    workload.family().check(*this);
  llvm::for_each(report.kernels, recordRefutation);
  if (!phases.timedArms.empty() && !report.summary.error && !isCutShort())
    seconds.timeKernels = timePhase([&] { workload.family().time(*this); });
  if (phases.blames &&
      llvm::any_of(report.kernels, std::mem_fn(&KernelResult::hasGoneWrong)))
    seconds.blame = timePhase([&] {
      Diagnoser diagnoser(workload, arms, options, observer);
      // A blame is kept even if its shrinking is cut short.
      for (auto [position, kernel] : llvm::enumerate(report.kernels)) {
        observer.onProgress("blaming",
                            double(position) / double(report.kernels.size()));
        diagnoser.diagnose(kernel, workload.groups[kernel.index]);
      }
    });
  return Error::success();
}

Expected<Report> bench::runComparison(const Workload &workload,
                                      const CompareOptions &options,
                                      const Phases &phases,
                                      Observer &observer) {
  RunScope scope;
  Stopwatch stopwatch;
  RB_TRY_ASSIGN(std::vector<size_t> selected,
                phases.groups ? *phases.groups : workload.select());
  LoadOptions loading = workload.options;
  loading.setup = phases.setup.value_or(loading.setup);
  auto run = [&]() -> Expected<Report> {
    RB_TRY_ASSIGN(Arms arms,
                  Arms::create(loading, workload.family(), options.arms,
                               options.cold, workload.constants));
    Comparison comparison(workload, options, phases, std::move(arms), observer);
    RB_TRY(comparison.run(selected));
    return std::move(comparison.report);
  };
  std::optional<Report> made;
  RB_TRY(unlessCutShort(run().moveInto(made)));
  Report report = made ? std::move(*made) : workload.describe(options);
  markIfCutShort(report);
  PhaseTimes &seconds = report.summary.seconds;
  seconds.total = seconds.schedule + stopwatch.seconds();
  analyze(report);
  return report;
}
