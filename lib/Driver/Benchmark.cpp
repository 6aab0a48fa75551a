#include "Benchmark.h"

#include "RewriteBench/Check/Check.h"
#include "RewriteBench/Report/Analyze.h"
#include "RewriteBench/Support/Config.h"
#include "llvm/Support/GlobPattern.h"

using namespace mlir;
using namespace mlir::bench;

/// The groups whose name or a layer matches one of `globs`, or all of them.
static Expected<std::vector<size_t>> selectGroups(ArrayRef<Group> groups,
                                                  ArrayRef<std::string> globs) {
  std::vector<bool> isSelected(groups.size(), globs.empty());
  for (const std::string &text : globs) {
    Expected<llvm::GlobPattern> glob = llvm::GlobPattern::create(text);
    if (!glob)
      return withContext("bad value '" + text + "' for --kernel",
                         glob.takeError());
    std::vector<std::string> unmatched;
    bool found = false;
    for (auto [index, group] : llvm::enumerate(groups)) {
      for (const std::string &name : llvm::concat<const std::string>(
               ArrayRef(group.name), group.layers, group.fusedLayers)) {
        if (name == text || glob->match(name))
          isSelected[index] = found = true;
        unmatched.push_back(name);
      }
    }
    if (!found)
      return makeError("--kernel '{0}' matches no kernel's name or layer{1}",
                       text, suggestNearest(text, unmatched));
  }
  std::vector<size_t> selected;
  llvm::copy_if(llvm::seq(groups.size()), std::back_inserter(selected),
                [&](size_t index) { return isSelected[index]; });
  return selected;
}

namespace {
/// A pair of pipelines on one kernel.
struct Subject {
  KernelResult *kernel;
  bool isViewStage;
};

class Benchmark : SampleSource {
public:
  Benchmark(const LoadedModel &model, const SessionOptions &options,
            Progress &progress)
      : model(model), options(options), progress(progress),
        worker(options.createWorker(options.program)) {}

  Expected<Report> run();

private:
  Error prepare();
  void lower();
  void sample();
  void check();

  const Group &groupOf(const KernelResult &kernel) const {
    return model.schedule.groups[kernel.index];
  }
  static std::string blame(Arm arm, Error error) {
    return formatStr("the {0} {1}", nameOf(arm), toString(std::move(error)));
  }

  void replaceWorker() override { worker.stop(); }
  Expected<double> time(size_t subject, Arm arm) override;
  double now() override { return stopwatch.seconds(); }

  const LoadedModel &model;
  const SessionOptions &options;
  Progress &progress;
  Stopwatch stopwatch;
  LoweringWorker worker;
  Report report;
  std::vector<Subject> subjects;
  /// The kernels that both arms lowered.
  std::vector<KernelPair> lowered;
};
} // namespace

static Report describeRun(const LoadedModel &model,
                          const SessionOptions &options) {
  Report report;
  report.version = REWRITE_BENCH_VERSION;
  report.model = model.name;
  report.host = HostRecord::current();
  report.pipelines = {options.pipeline(Arm::Baseline),
                      options.pipeline(Arm::Candidate)};
  report.seed = options.seed;
  report.options = options.recorded;
  report.options.batch = model.batch;
  const Schedule &schedule = model.schedule;
  report.summary.schedule = {
      schedule.count(Node::Kind::Kernel), int64_t(schedule.groups.size()),
      schedule.count(Node::Kind::Parameter), schedule.count(Node::Kind::Copy),
      schedule.count(Node::Kind::Empty)};
  report.summary.modelCheck.reason = "--no-verify";
  return report;
}

Error Benchmark::prepare() {
  report = describeRun(model, options);
  RB_TRY_ASSIGN(
      std::vector<size_t> selected,
      selectGroups(model.schedule.groups, options.recorded.kernelGlobs));
  for (size_t index : selected) {
    const Group &group = model.schedule.groups[index];
    KernelResult &kernel = report.kernels.emplace_back(
        KernelResult{group.name, group.key, int64_t(index), group.count(),
                     group.layers, group.fusedLayers, group.ir});
    kernel.check.reason = "--no-verify";
  }
  for (Arm arm : bothArms)
    RB_TRY(validatePipeline(worker, arm, report.pipelines[arm]));

  // A device that was asked for by name must exist, even if nothing will run.
  if (!options.recorded.verify && options.device != DeviceKind::Cuda)
    return Error::success();
  RB_TRY_ASSIGN(DeviceChoice device,
                probeDevice(options.program, options.device));
  if (!options.recorded.verify)
    return Error::success();
  report.device = {device.info.kind, device.info.name, device.note};
  return checkFits(bytesToCheck(model.schedule, selected), device.info);
}

void Benchmark::lower() {
  for (auto [position, kernel] : llvm::enumerate(report.kernels)) {
    progress.show("lowering", double(position) / double(report.kernels.size()));
    KernelPair pair{uint64_t(kernel.index)};
    for (Arm arm : bothArms) {
      Expected<Lowered> result =
          worker.lower(report.pipelines[arm], groupOf(kernel));
      if (!result) {
        kernel.error = blame(arm, result.takeError());
        kernel.check.reason = "a pipeline failed";
        break;
      }
      kernel.arms[arm] = {std::nullopt, result->ops, result->rewrites,
                          result->ir};
      pair.ir[arm] = result->indexIr;
    }
    if (!kernel.error)
      lowered.push_back(std::move(pair));
  }
}

Expected<double> Benchmark::time(size_t subject, Arm arm) {
  auto [kernel, isViewStage] = subjects[subject];
  Expected<double> time = worker.time(
      isViewStage ? defaultPipeline(arm, "views") : report.pipelines[arm],
      groupOf(*kernel));
  if (!time)
    return makeError("{0}", blame(arm, time.takeError()));
  return time;
}

void Benchmark::sample() {
  bool isDefault = llvm::all_of(bothArms, [&](Arm arm) {
    return report.pipelines[arm] == defaultPipeline(arm, "all");
  });
  for (KernelResult &kernel : report.kernels) {
    if (!kernel.error)
      subjects.push_back({&kernel, false});
    if (!kernel.error && isDefault)
      subjects.push_back({&kernel, true});
  }
  std::vector<SampledSubject> results = samplePairs(
      *this, subjects.size(), {options.recorded.samplingSeconds, options.seed},
      [&](double fraction) { progress.show("sampling", fraction); });
  for (auto [subject, result] : llvm::zip_equal(subjects, results)) {
    KernelResult &kernel = *subject.kernel;
    if (result.error) {
      kernel.error = result.error;
      kernel.samples.reset();
    } else if (subject.isViewStage) {
      kernel.viewStage = {std::move(result.samples)};
    } else {
      kernel.samples = std::move(result.samples);
    }
  }
}

void Benchmark::check() {
  progress.show("compiling", 0);
  CheckOutcome outcome = runCheck(
      options.program, {model.jobOn(report.device->kind, options), lowered},
      Seconds(options.kernelTimeoutSeconds),
      [&](double fraction) { progress.show("checking", fraction); });
  for (KernelResult &kernel : report.kernels) {
    if (auto found = outcome.kernels.find(kernel.index);
        found != outcome.kernels.end()) {
      kernel.check = found->second.result;
      kernel.plan = found->second.plan;
      kernel.planFallback = found->second.fallback;
    } else if (!kernel.error) {
      kernel.check.reason = outcome.error;
    }
  }
  Summary &summary = report.summary;
  summary.modelCheck = outcome.model;
  summary.error = outcome.error;
  summary.seconds.compile = outcome.times.compile;
  summary.seconds.run = outcome.times.run;
  summary.seconds.compare = outcome.times.compare;
  for (Arm arm : bothArms)
    if (std::optional<double> seconds = outcome.times.model[arm])
      summary.totals[arm].modelRunNs = *seconds * 1e9;
}

Expected<Report> Benchmark::run() {
  RB_TRY(prepare());
  auto timed = [&](auto phase) {
    Stopwatch stopwatch;
    (this->*phase)();
    return stopwatch.seconds();
  };
  PhaseTimes &seconds = report.summary.seconds;
  seconds.lower = timed(&Benchmark::lower);
  seconds.sample = timed(&Benchmark::sample);
  worker.stop();
  if (report.device)
    check();
  progress.clear();
  seconds.schedule = model.scheduleSeconds;
  seconds.total = seconds.schedule + stopwatch.seconds();
  analyze(report);
  return std::move(report);
}

Expected<Report> bench::runBenchmark(const LoadedModel &model,
                                     const SessionOptions &options,
                                     Progress &progress) {
  return Benchmark(model, options, progress).run();
}
