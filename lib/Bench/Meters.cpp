#include "Meters.h"

#include "Comparison.h"
#include "LoadedModel.h"
#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Results/RuleNames.h"
#include "RewriteBench/Support/Timeouts.h"

using namespace mlir;
using namespace mlir::bench;

/// Whether a gate refers to the built-in `metric`. If the caller has a measurer
/// of that name, the gate refers to that instead.
static bool gatesOn(const CompareOptions &options, const Metric &metric) {
  const auto &limits = options.gates.maxGrowthPercent;
  return limits && limits->contains(metric.name) &&
         llvm::none_of(options.measurers, [&](const Measurer &measurer) {
           return measurer.metric.name == metric.name;
         });
}

Expected<Meters> Meters::create(const Setup &setup,
                                const CompareOptions &options) {
  Meters meters;
  meters.readsMemory =
      options.measuresMemory || gatesOn(options, peakBytesMetric);
  if (meters.readsMemory && usesOpt(setup))
    return makeError("measuring memory needs a worker, since an *-opt "
                     "program's peak may be that of its parser");
  for (const Measurer &own : options.measurers)
    if ((options.measuresMemory && own.metric.name == peakBytesMetric.name) ||
        (options.measuresInstructions &&
         own.metric.name == instructionsMetric.name))
      return makeError("the metric '{0}' needs a name of its own",
                       own.metric.name);
  std::optional<InstructionCounter> wanted;
  if (options.instructionCounter) {
    wanted = parseEnum<InstructionCounter>(*options.instructionCounter);
    if (!wanted)
      return makeError("there is no instruction counter '{0}'",
                       *options.instructionCounter);
  }
  if (options.measuresInstructions || gatesOn(options, instructionsMetric))
    RB_TRY(chooseInstructionCounter(wanted).moveInto(meters.counter));
  else if (wanted)
    return makeError("--instruction-counter goes with --measure instructions");
  return meters;
}

Expected<std::unique_ptr<Meter>>
Meters::createMeter(const Comparison &comparison, Arm arm) const {
  const Setup &setup = comparison.workload.options.setup;
  const SharedConstants &constants = comparison.workload.constants;
  Seconds timeout(setup.timeoutSeconds);
  if (usesOpt(setup))
    return createOptMeter(optCommandOf(setup, arm), constants, timeout,
                          *counter);
  std::string program = arm == Arm::Baseline
                            ? comparison.arms.against.value_or(setup.program)
                            : setup.program;
  Expected<std::unique_ptr<Meter>> meter = createWorkerMeter(
      program,
      loweringSetupOf(setup, program, comparison.options.cold, constants, arm),
      timeout, counter);
  if (meter)
    return meter;
  return withContext(
      formatStr("--measure cannot use '{0}'{1}", program,
                program == setup.program ? "" : ", which may be too old"),
      meter.takeError());
}

Error Meters::start(const Comparison &comparison) {
  const Setup &setup = comparison.workload.options.setup;
  if (started.contains(setup.allowsUnregisteredDialects))
    return Error::success();
  PerArm<std::shared_ptr<Meter>> meters;
  bool hasTwoCompilers = comparesCompilers(setup) || comparison.arms.against;
  for (Arm arm : arms) {
    meters[arm] = hasTwoCompilers ? nullptr : meters.baseline;
    if (!meters[arm])
      RB_TRY(createMeter(comparison, arm).moveInto(meters[arm]));
  }
  started[setup.allowsUnregisteredDialects] = std::move(meters);
  return Error::success();
}

/// Gives the rows of `ledger`, which may have times, their instructions.
static void addInstructions(std::optional<Ledger> &ledger, Ledger counted) {
  if (!ledger) {
    ledger = std::move(counted);
    return;
  }
  std::map<LedgerKey, size_t> places;
  for (auto [place, row] : llvm::enumerate(ledger->rows))
    places[{row.pass, row.rule}] = place;
  for (LedgerRow &row : counted.rows) {
    if (auto same = places.find({row.pass, row.rule}); same != places.end())
      ledger->rows[same->second].instructions = row.instructions;
    else
      ledger->rows.push_back(std::move(row));
  }
}

void Meters::measure(Comparison &comparison) {
  const Workload &workload = comparison.workload;
  const auto &meters =
      started.at(workload.options.setup.allowsUnregisteredDialects);
  comparison.observer.onProgress("counting", 0);
  std::vector<const Group *> groups;
  for (const KernelResult &kernel : comparison.report.kernels)
    if (!kernel.error)
      groups.push_back(&workload.groups[kernel.index]);
  const PerArm<std::string> &pipelines = comparison.arms.pipelines;
  for (Arm arm : arms)
    meters[arm]->expect(pipelines[arm], groups);

  auto measureKernel = [&](KernelResult &kernel, const Group &group) {
    if (kernel.error)
      return;
    PerArm<Reading> readings;
    for (Arm arm : arms)
      if (Error error =
              meters[arm]->read(pipelines[arm], group).moveInto(readings[arm]))
        return recordFailure(
            withContext("under --measure",
                        inArm(arm, underTimeout(std::move(error)))),
            kernel);
    for (Arm arm : arms) {
      kernel.arms[arm].instructions = readings[arm].instructions;
      if (readsMemory)
        kernel.arms[arm].peakBytes = readings[arm].peakBytes;
    }
    kernel.baselineLedger = std::move(readings.baseline.ledger);
    if (readings.candidate.ledger)
      addInstructions(kernel.ledger, std::move(*readings.candidate.ledger));
  };
  comparison.forEachKernel("counting", measureKernel);
}
