//===- Compare.cpp --------------------------------------------------------===//
//
// The entry points that are one comparison, with some of its phases.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "LoadedModel.h"
#include "Meters.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Metrics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static Error checkMetrics(const CompareOptions &options) {
  std::vector<std::string> names, measured{opsMetric.name, rewritesMetric.name};
  for (const Measurement &builtIn : measurementsOf(Summary()))
    names.push_back(builtIn.metric.name);
  if (!options.countsOnly)
    measured.push_back(loweringTimeMetric.name);
  if (options.timesKernels)
    measured.push_back(runTimeMetric.name);
  for (const auto &[metric, measure] : options.measurers) {
    if (metric.name.empty() || !measure ||
        llvm::is_contained(names, metric.name))
      return makeError("the metric '{0}' needs a name of its own, and a "
                       "function that measures it",
                       metric.name);
    names.push_back(metric.name);
    if (metric.isExact || !options.countsOnly)
      measured.push_back(metric.name);
  }
  if (options.gates.maxGrowthPercent)
    for (const auto &[name, limit] : *options.gates.maxGrowthPercent)
      // A gate on instructions or memory turns on their measurement.
      if (!llvm::is_contained(measured, name) &&
          name != instructionsMetric.name && name != peakBytesMetric.name)
        return makeError(
            "--max-growth: this run does not measure '{0}', only {1}", name,
            llvm::join(measured, ", "));
  return Error::success();
}

Error bench::checkOptions(const CompareOptions &options) {
  const ArmOptions &arms = options.arms;
  if (options.countsOnly && options.gates.needTimes())
    return makeError("a gate on time needs times, and --counts takes none");
  if (options.countsOnly && options.timesKernels)
    return makeError("--counts times nothing, so it takes no --time-kernels");
  if (arms.against && arms.baseline)
    return makeError("--against runs the candidate pipeline in both builds, so "
                     "it takes no --baseline");
  if (arms.triedRule && (arms.baseline || arms.against))
    return makeError("--try-rule makes its own baseline, so it takes no "
                     "--baseline or --against");
  if (auto [index, count] = options.shard.value_or(Shard());
      index < 1 || index > count)
    return makeError("there is no shard {0} of {1}", index, count);
  RB_TRY(checkCanProve(options));
  return checkMetrics(options);
}

static Error checkCanCountRewrites(const Setup &setup, const Gates &gates) {
  bool gatesGrowth = gates.maxGrowthPercent &&
                     gates.maxGrowthPercent->contains(rewritesMetric.name);
  if ((gates.maxRewrites || gatesGrowth) && usesOpt(setup))
    return makeError("{0}: the rewrites of an *-opt program cannot be counted",
                     gatesGrowth ? "--max-growth" : "--max-rewrites");
  return Error::success();
}

Expected<Report> bench::compare(const Workload &workload,
                                const CompareOptions &options,
                                Observer &observer) {
  RB_TRY(checkOptions(options));
  RB_TRY(checkCanCountRewrites(workload.options.setup, options.gates));
  RB_TRY(checkCanProve(options, workload.options.setup));
  RB_TRY_ASSIGN(Meters meters, Meters::create(workload.options.setup, options));
  CompareOptions own = options;
  own.arms = withSavedPipelines(options.arms, workload);
  Phases phases{.takesSamples = !options.countsOnly,
                .ledgerSeconds = 0.25,
                .timesCodegen = options.timesKernels,
                .meters = &meters};
  if (options.timesKernels)
    phases.timedArms = {Arm::Baseline, Arm::Candidate};
  return runComparison(workload, own, phases, observer);
}

Expected<Report> bench::measureSweepPoint(const Workload &workload,
                                          const CompareOptions &options,
                                          SweepQuantity quantity,
                                          ArrayRef<Arm> arms,
                                          Observer &observer) {
  if (quantity == SweepQuantity::Gflops && workload.family().runsAlone())
    return makeError("only the float operations of uop kernels are counted");
  Phases phases{.takesSamples = quantity == SweepQuantity::Lowering};
  if (!phases.takesSamples)
    phases.timedArms.assign(arms);
  return runComparison(workload, options, phases, observer);
}
