//===- FunctionFamily.cpp -------------------------------------------------===//
//
// Functions in other dialects than uop, as a kernel family.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "LoadedModel.h"
#include "OptInput.h"
#include "RewriteBench/Check/ShrinkFunction.h"
#include "RewriteBench/Check/TimeFunction.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Progress.h"
#include "SharedOutputs.h"
#include "Verify.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct FunctionFamily : KernelFamily {
  StringRef name() const override { return "functions"; }

  StringRef defaultPipeline(Arm arm, StringRef) const override {
    return arm == Arm::Baseline ? "" : "canonicalize,cse";
  }

  Error require(Feature feature) const override {
    constexpr std::array refusals{
        "only uop kernels can be tuned, on the CPU or a GPU",
        "run takes a model in the uop dialect",
        "--emit llvm and --emit ptx take a model in the uop dialect"};
    if (feature == Feature::Timing)
      return Error::success();
    return makeError("{0}",
                     refusals[size_t(feature) - size_t(Feature::Tuning)]);
  }

  Expected<Schedule> cut(ModuleOp module, Precision) const override {
    return scheduleFunctions(module);
  }

  Expected<Schedule> restore(MLIRContext &,
                             std::vector<Group> groups) const override {
    return Schedule{.groups = std::move(groups)};
  }

  Error openInputs(Workload &workload, size_t number) const override;

  Expected<std::optional<DeviceKind>>
  deviceFor(std::optional<DeviceKind> asked) const override {
    return asked.value_or(DeviceKind::Cpu);
  }

  Error checkRunsOn(const LoadedModel &, ArrayRef<size_t>, const DeviceInfo &,
                    const Setup &) const override {
    return Error::success();
  }

  void check(Comparison &comparison) const override;
  void time(Comparison &comparison) const override;

  Group shrink(const Group &group, LoweringWorker &worker,
               const LoadOptions &options,
               function_ref<bool(const Group &)> stillFails,
               Seconds limit) const override {
    bool namesArguments =
        !options.inputs.empty() || !options.dimensions.empty();
    if (usesOpt(options.setup))
      return shrinkWithOpt(group, worker, options, stillFails, limit,
                           namesArguments);
    return shrinkFunction(worker, group, stillFails, limit, {namesArguments});
  }

  bool runsAlone() const override { return true; }

  Expected<Reproduction> reproduce(const Group &group) const override {
    return Reproduction{group.ir};
  }
};
} // namespace

Error FunctionFamily::openInputs(Workload &workload, size_t number) const {
  LoadedModel &model = workload.models[number];
  const LoadOptions &options = workload.options;
  model.data.inputs.clear();
  RB_TRY(ModelData::open(model.schedule, model.data).takeError());
  if (options.inputs.empty() && options.dimensions.empty() &&
      options.sharedLibraries.empty())
    return Error::success();
  RB_TRY_ASSIGN(Arms arms,
                Arms::create(options, *this, {.baseline = "", .candidate = ""},
                             /*cold=*/false, workload.constants));
  Judge judge = arms.judge();
  RB_TRY_ASSIGN(std::vector<size_t> selected, workload.select());
  for (size_t group : workload.narrow(selected, number)) {
    RB_TRY_ASSIGN(InputNames names,
                  judge.checkInputs(model.schedule.groups[group]));
    llvm::append_range(model.inputs, names.inputs);
    llvm::append_range(model.dimensions, names.dimensions);
  }
  return Error::success();
}

/// Only a function's GPU launches run on the device that was asked for. If
/// there were none, the report names the CPU.
static void recordHostUnlessLaunched(Comparison &comparison) {
  Report &report = comparison.report;
  if (report.device->kind != DeviceKind::Cpu &&
      llvm::none_of(report.kernels, [](const KernelResult &kernel) {
        return kernel.check.gpu.has_value();
      }))
    if (std::optional<DeviceChoice> host = expectedToOptional(probeDevice(
            comparison.workload.options.setup.program, DeviceKind::Cpu)))
      report.device = {DeviceKind::Cpu, host->info.name, std::nullopt, false};
}

void FunctionFamily::check(Comparison &comparison) const {
  Stopwatch stopwatch;
  Report &report = comparison.report;
  Judge judge = comparison.arms.judge(comparison.options.tolerance);
  comparison.forEachKernel("checking", [&](KernelResult &kernel,
                                           const Group &group) {
    auto output = [&](Arm arm) {
      return outputOf(kernel, arm, report, comparison.workload);
    };
    if (!kernel.error)
      kernel.check =
          judge.both(group, {output(Arm::Baseline), output(Arm::Candidate)});
  });
  recordHostUnlessLaunched(comparison);
  report.summary.modelCheck.reason = "each function is checked alone";
  if (report.models)
    for (ModelSummary &model : *report.models)
      model.modelCheck = report.summary.modelCheck;
  report.summary.seconds.compare = stopwatch.seconds();
}

void FunctionFamily::time(Comparison &comparison) const {
  const CompareOptions &options = comparison.options;
  ArrayRef<Arm> arms = comparison.phases.timedArms;
  TimerRecord &timer = comparison.report.timer.emplace(
      TimerRecord{{}, options.launches.on(DeviceKind::Cpu)});
  Judge judge = comparison.arms.judge(options.tolerance);
  comparison.forEachKernel(
      "timing", [&](KernelResult &kernel, const Group &group) {
        if (kernel.hasGoneWrong())
          return;
        FunctionTimingJob job{
            {}, timer.options, comparison.phases.timesCodegen, options.verify};
        for (Arm arm : arms)
          job.outputs.emplace_back(arm, outputOf(kernel, arm, comparison.report,
                                                 comparison.workload));
        Expected<KernelTimes> times = timeFunction(judge, group, job);
        if (times) {
          timer.clock = times->clock;
          recordTimes(std::move(*times), arms, kernel);
          return;
        }
        auto [failure, message] = takeFailure(times.takeError());
        kernel.failure = failure;
        if (failure.kind == FailureKind::KernelFault && options.verify)
          kernel.check = {CheckStatus::Mismatch, message};
        else
          kernel.whyUntimed = message;
      });
  // Timing has changed the worker's malloc settings, so replace the worker.
  judge.worker.stop();
  recordHostUnlessLaunched(comparison);
}

const KernelFamily &KernelFamily::functions() {
  static const FunctionFamily family;
  return family;
}
