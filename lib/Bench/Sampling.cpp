//===- Sampling.cpp -------------------------------------------------------===//
//
// Running the measurers, on every kernel and in both arms.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "KernelFamily.h"
#include "RewriteBench/Measure/Sampler.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Progress.h"
#include "RewriteBench/Support/Timeouts.h"
#include "SamplingBudget.h"
#include <random>

using namespace mlir;
using namespace mlir::bench;

static Expected<double> measureArm(const Comparison &comparison,
                                   const Measurer &measurer, Arm arm,
                                   StringRef pipeline,
                                   const KernelResult &kernel) {
  Expected<double> value =
      measurer.measure(comparison.arms.compiler(arm), pipeline,
                       comparison.workload.groups[kernel.index]);
  if (!value)
    return inArm(arm, underTimeout(whileDoing("sampling " + kernel.name,
                                              value.takeError())));
  if (!std::isfinite(*value) || *value < 0)
    return inArm(
        arm, makeError("has {0} as its '{1}'", *value, measurer.metric.name));
  return value;
}

static Measurement &addMeasurement(KernelResult &kernel, const Metric &metric) {
  if (!kernel.metrics)
    kernel.metrics.emplace();
  return kernel.metrics->emplace_back(Measurement{metric});
}

void bench::measureExactMetrics(Comparison &comparison) {
  for (const Measurer &measurer : comparison.options.measurers) {
    if (!measurer.metric.isExact)
      continue;
    comparison.forEachKernel(
        "measuring", [&](KernelResult &kernel, const Group &) {
          PerArm<std::optional<double>> values;
          for (Arm arm : bothArms)
            if (Error error =
                    kernel.error
                        ? Error::success()
                        : measureArm(comparison, measurer, arm,
                                     comparison.arms.pipelines[arm], kernel)
                              .moveInto(values[arm]))
              recordFailure(std::move(error), kernel);
          if (!kernel.error)
            addMeasurement(kernel, measurer.metric).values = values;
        });
  }
}

namespace {
/// Samples its subjects together, so that drift hits them all alike.
class PairSampler : SampleSource {
public:
  /// One metric of one kernel, under a pair of pipelines.
  struct Subject {
    KernelResult *kernel;
    const Measurer *measurer;
    const PerArm<std::string> *pipelines;
    std::function<void(Samples)> keep;
  };

  PairSampler(Comparison &comparison, SamplingBudget &budget)
      : comparison(comparison), budget(budget) {}

  void add(Subject subject) { subjects.push_back(std::move(subject)); }
  void addLoweringTime(KernelResult &kernel);
  /// Samples the subjects that were added since it last did.
  void sample(bool forGate = false);

  const Measurer loweringTime{{}, &Compiler::time};

private:
  void replaceWorker() override { comparison.arms.stop(); }
  Expected<double> time(size_t subject, Arm arm) override;
  double now() override { return stopwatch.seconds(); }
  void expect(const SamplingForecast &forecast) override;
  void prepareCompilers(ArrayRef<const KernelResult *> kernels);

  Comparison &comparison;
  SamplingBudget &budget;
  /// What the present samples are of, for the notice of an overrun.
  std::string work;
  bool isForGate = false;
  std::vector<Subject> subjects;
  Stopwatch stopwatch;
  std::mt19937_64 seeds{comparison.workload.options.seed};
};
} // namespace

void PairSampler::addLoweringTime(KernelResult &kernel) {
  add({&kernel, &loweringTime, &comparison.arms.pipelines,
       [&kernel](const Samples &samples) {
         (kernel.samples ? *kernel.samples : kernel.samples.emplace())
             .append(samples);
       }});
}

Expected<double> PairSampler::time(size_t index, Arm arm) {
  const Subject &subject = subjects[index];
  Expected<double> value =
      measureArm(comparison, *subject.measurer, arm, (*subject.pipelines)[arm],
                 *subject.kernel);
  if (value || isCutShort())
    return value;
  recordFailure(value.takeError(), *subject.kernel);
  return makeError("{0}", *subject.kernel->error);
}

void PairSampler::expect(const SamplingForecast &forecast) {
  budget.expect(forecast.seconds, [&] {
    if (isForGate)
      return "a gate on time is still unclear, and needs more samples of " +
             work;
    return formatStr("an interval needs {0} workers, and each takes about {1} "
                     "to start and to time {2}",
                     forecast.workers,
                     formatDuration(forecast.secondsEach * 1e9), work);
  });
}

/// An `*-opt` program first finds how many copies of a kernel a sample needs.
void PairSampler::prepareCompilers(ArrayRef<const KernelResult *> kernels) {
  const Arms &arms = comparison.arms;
  auto prepare = [&](ArrayRef<const Group *> groups) {
    for (Arm arm : bothArms)
      arms.compiler(arm).expectSamples(arms.pipelines[arm], groups);
  };
  Stopwatch preparing;
  std::vector<const Group *> groups;
  for (const KernelResult *kernel : kernels) {
    prepare(groups.emplace_back(&comparison.workload.groups[kernel->index]));
    if (preparing.seconds() > comparison.options.samplingSeconds / 2)
      budget.expect(preparing.seconds() / double(groups.size()) *
                        double(kernels.size()),
                    [&] { return "that is the time to prepare " + work; });
  }
  prepare(groups);
}

/// A round has two samples of the candidate, each after an untimed run unless
/// it is cold. Only a ledger says how long those take.
static double leastRoundSeconds(const KernelResult *kernel, bool cold) {
  return kernel->ledger ? kernel->ledger->unprofiledNs * 1e-9 * (cold ? 2 : 4)
                        : 0;
}

void PairSampler::sample(bool forGate) {
  if (subjects.empty() || isCutShort())
    return;
  std::vector<const KernelResult *> kernels;
  double roundSeconds = 0;
  for (const Subject &subject : subjects) {
    if (subject.measurer != &loweringTime ||
        subject.pipelines != &comparison.arms.pipelines)
      continue;
    kernels.push_back(subject.kernel);
    roundSeconds += leastRoundSeconds(subject.kernel, comparison.options.cold);
  }
  isForGate = forGate;
  work = plural(kernels.size(), "kernel");
  if (usesOpt(comparison.workload.options.setup))
    work += " in *-opt programs";

  double start = now();
  prepareCompilers(kernels);
  std::vector<SampledSubject> results =
      samplePairs(*this, subjects.size(),
                  {comparison.options.samplingSeconds, seeds(), now() - start,
                   roundSeconds},
                  [&](double fraction) {
                    comparison.observer.onProgress("sampling", fraction);
                  });
  budget.finishStep(now() - start);
  for (auto [subject, result] : llvm::zip_equal(subjects, results)) {
    if (subject.kernel->error)
      subject.kernel->samples.reset();
    // A run that is cut short may have only one, which gives no interval.
    else if (result.samples.workers() >= 2)
      subject.keep(std::move(result.samples));
  }
  subjects.clear();
}

/// Whether a gate on time is unclear for `kernel`, or for the total.
static bool straddlesGate(const Report &report, const KernelResult &kernel) {
  return llvm::any_of(report.summary.gates, [&](const GateFinding &finding) {
    return finding.status == GateStatus::Unclear &&
           llvm::is_contained({"max-slowdown", "max-total-slowdown"},
                              finding.gate) &&
           finding.kernel.value_or(kernel.name) == kernel.name;
  });
}

void bench::sampleMetrics(Comparison &comparison) {
  Report &report = comparison.report;
  // The default uop pipelines are also timed up to the view form.
  const KernelFamily &uop = KernelFamily::uopGroups();
  PerArm<std::string> views;
  bool isDefault = true;
  for (Arm arm : bothArms) {
    views[arm] = uop.defaultPipeline(arm, "views");
    isDefault &= report.pipelines[arm] == uop.defaultPipeline(arm, "all");
  }

  SamplingBudget own(comparison.options.samplingSeconds, comparison.observer);
  SamplingBudget *shared = comparison.phases.sharedBudget;
  PairSampler sampler(comparison, shared ? *shared : own);
  for (KernelResult &kernel : report.kernels) {
    if (kernel.error)
      continue;
    sampler.addLoweringTime(kernel);
    if (isDefault)
      sampler.add(
          {&kernel, &sampler.loweringTime, &views,
           [&](Samples samples) { kernel.viewStage = {std::move(samples)}; }});
    for (const Measurer &measurer : comparison.options.measurers)
      if (!measurer.metric.isExact)
        sampler.add(
            {&kernel, &measurer, &report.pipelines, [&](Samples samples) {
               addMeasurement(kernel, measurer.metric).samples =
                   std::move(samples);
             }});
  }
  sampler.sample();

  constexpr int extraRounds = 2;
  for (int round = 0;
       round < extraRounds && report.gates.needTimes() && !isCutShort();
       ++round) {
    analyze(report);
    for (KernelResult &kernel : report.kernels)
      if (kernel.samples && straddlesGate(report, kernel))
        sampler.addLoweringTime(kernel);
    sampler.sample(/*forGate=*/true);
  }
}
