#include "Benchmark.h"

#include "Diagnose.h"

#include "RewriteBench/Measure/Sampler.h"
#include "RewriteBench/Report/Analyze.h"

#include "Verify.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// A pair of pipelines on one kernel.
struct Subject {
  KernelResult *kernel;
  bool isViewStage;
};

class Benchmark : SampleSource {
public:
  Benchmark(ArrayRef<LoadedModel> models, const BenchmarkOptions &options,
            Progress &progress)
      : workload(models), options(options), progress(progress),
        ownWorker(options.createWorker(options.program)),
        report(workload.describe(options)) {
    report.commit = options.commit;
    report.label = options.label;
    report.shard = options.shard;
    report.gates = options.gates;
    if (options.recorded.against)
      oldWorker = options.createWorker(*options.recorded.against);
  }

  Expected<Report> run();

private:
  Error prepare();
  Error chooseDevice(ArrayRef<size_t> selected);
  void lower();
  void lowerOtherShards();
  void checkStability();
  void profile();
  void sample();
  void sampleSubjects(double seconds);
  void check() { verifyModels(workload, lowered, options, report, progress); }
  void checkFunctions();
  void diagnose();
  void timeKernels() {
    timeModels(workload, lowered, options, report, progress);
  }

  LoweringWorker &workerOf(Arm arm) {
    return arm == Arm::Baseline && oldWorker ? *oldWorker : ownWorker;
  }
  const Group &groupOf(const KernelResult &kernel) const {
    return workload.groups[kernel.index];
  }

  void replaceWorker() override {
    for (Arm arm : bothArms)
      workerOf(arm).stop();
  }
  Expected<double> time(size_t subject, Arm arm) override;
  double now() override { return stopwatch.seconds(); }

  Workload workload;
  const BenchmarkOptions &options;
  Progress &progress;
  Stopwatch stopwatch;
  LoweringWorker ownWorker;
  std::optional<LoweringWorker> oldWorker;
  Report report;
  /// Groups that are not ours, but whose outputs ours need.
  std::vector<size_t> otherShards;
  std::vector<Subject> subjects;
  std::mt19937_64 samplingSeeds{options.seed};
  /// The kernels that both arms lowered.
  std::vector<KernelPair> lowered;
};
} // namespace

Error Benchmark::prepare() {
  RB_TRY_ASSIGN(std::vector<size_t> selected,
                options.groups ? *options.groups
                               : workload.select(options.recorded.kernelGlobs));
  bool runsModels = options.recorded.verify &&
                    selected.size() == workload.groups.size() &&
                    llvm::any_of(workload.models, [](const LoadedModel &model) {
                      return model.schedule.isWholeModel();
                    });
  for (auto [position, index] : llvm::enumerate(selected)) {
    if (options.shard.value_or(Shard()).owns(position))
      report.kernels.push_back(workload.describeKernel(index));
    else if (runsModels)
      otherShards.push_back(index);
  }
  RB_TRY_ASSIGN(ChosenPipelines chosen,
                options.choosePipelines(ownWorker, workload.isForeign()));
  report.pipelines = chosen.text;
  report.triedRules = chosen.triedRules;
  if (oldWorker) {
    RB_TRY(withContext("cannot use --against", oldWorker->start()));
    RB_TRY(withContext("the --against build cannot parse the candidate",
                       oldWorker->validate(report.pipelines.baseline)));
  }
  return chooseDevice(selected);
}

Error Benchmark::chooseDevice(ArrayRef<size_t> selected) {
  if (workload.isForeign() &&
      options.device.value_or(DeviceKind::Cpu) != DeviceKind::Cpu)
    return makeError(
        "functions in other dialects than uop run only on the CPU");
  if (!options.timedArms.empty() &&
      (workload.isForeign() || options.device == DeviceKind::Sim))
    return makeError("only uop kernels can be timed, on the CPU or a GPU");
  bool runsKernels = options.recorded.verify || !options.timedArms.empty();
  // A device that was asked for by name must exist, even if nothing will run.
  if (!runsKernels && options.device != DeviceKind::Cuda)
    return Error::success();
  auto canRun = [&](const DeviceInfo &device) -> Error {
    if (!runsKernels || workload.isForeign())
      return Error::success();
    for (auto [model, places] :
         llvm::zip_equal(workload.models, workload.places)) {
      auto own = llvm::filter_to_vector(
          llvm::seq(places.size()), [&, &places = places](size_t group) {
            return llvm::binary_search(selected, places[group]);
          });
      RB_TRY(model.checkRunsOn(device, options, own,
                               bytesToCheck(model.schedule, own)));
    }
    return Error::success();
  };
  RB_TRY_ASSIGN(DeviceChoice device,
                options.prepareDevice(workload.isForeign() ? DeviceKind::Cpu
                                                           : options.device,
                                      canRun));
  if (runsKernels)
    report.device = {device.info.kind, device.info.name, device.note,
                     device.info.isSimulated};
  return Error::success();
}

void Benchmark::lower() {
  for (auto [position, kernel] : llvm::enumerate(report.kernels)) {
    progress.show("lowering", double(position) / double(report.kernels.size()));
    KernelPair pair{uint64_t(kernel.index)};
    for (Arm arm : bothArms) {
      Expected<Lowered> result =
          workerOf(arm).lower(report.pipelines[arm], groupOf(kernel),
                              arm == Arm::Candidate && options.explainsRules);
      if (!result) {
        kernel.error = describeFailure(arm, result.takeError());
        kernel.check.reason = "a pipeline failed";
        break;
      }
      kernel.arms[arm] = {
          .ops = result->ops, .rewrites = result->rewrites, .ir = result->ir};
      pair.ir[arm] = result->indexIr;
      kernel.steps = std::move(result->steps);
    }
    options.proving.apply(ownWorker, report.pipelines.candidate,
                          groupOf(kernel), kernel);
    if (!kernel.error)
      lowered.push_back(std::move(pair));
  }
  lowerOtherShards();
  if (options.explainsRules)
    checkStability();
}

// A pass that iterates over pointers gives itself away in another process.
void Benchmark::checkStability() {
  replaceWorker();
  for (KernelResult &kernel : report.kernels) {
    for (Arm arm : bothArms) {
      if (kernel.error)
        break;
      Expected<Lowered> again =
          workerOf(arm).lower(report.pipelines[arm], groupOf(kernel));
      if (!again)
        kernel.error = describeFailure(arm, again.takeError());
      else if (again->ir != kernel.arms[arm].ir)
        kernel.instability = formatStr("the {0}'s output differs from run to "
                                       "run, and only one was checked",
                                       nameOf(arm));
    }
  }
}

void Benchmark::profile() {
  double seconds = options.ledgerSeconds / double(report.kernels.size());
  for (auto [position, kernel] : llvm::enumerate(report.kernels)) {
    progress.show("profiling",
                  double(position) / double(report.kernels.size()));
    if (kernel.error)
      continue;
    if (Error error =
            ownWorker
                .profile(report.pipelines.candidate, groupOf(kernel), seconds)
                .moveInto(kernel.ledger))
      kernel.error = describeFailure(Arm::Candidate, std::move(error));
  }
}

// With these, a shard's kernels get the activations that one whole run gives.
void Benchmark::lowerOtherShards() {
  for (size_t index : otherShards) {
    auto lowerArm = [&](Arm arm) {
      return expectedToOptional(
          workerOf(arm).lower(report.pipelines[arm], workload.groups[index]));
    };
    std::optional<Lowered> baseline = lowerArm(Arm::Baseline);
    std::optional<Lowered> candidate =
        options.comparesModel() ? lowerArm(Arm::Candidate) : baseline;
    // Its own shard reports the failure.
    if (!baseline || !candidate)
      return;
    lowered.push_back(
        {index, {baseline->indexIr, candidate->indexIr}, /*compare=*/false});
  }
}

Expected<double> Benchmark::time(size_t subject, Arm arm) {
  auto [kernel, isViewStage] = subjects[subject];
  StringRef pipeline = isViewStage ? defaultPipeline(arm, "views")
                                   : StringRef(report.pipelines[arm]);
  Expected<double> time = workerOf(arm).time(pipeline, groupOf(*kernel));
  if (!time)
    return makeError("{0}", describeFailure(arm, time.takeError()));
  return time;
}

void Benchmark::sampleSubjects(double seconds) {
  std::vector<SampledSubject> results = samplePairs(
      *this, subjects.size(), {seconds, samplingSeeds()},
      [&](double fraction) { progress.show("sampling", fraction); });
  for (auto [subject, result] : llvm::zip_equal(subjects, results)) {
    KernelResult &kernel = *subject.kernel;
    if (result.error) {
      kernel.error = result.error;
      kernel.samples.reset();
    } else if (subject.isViewStage) {
      kernel.viewStage = {std::move(result.samples)};
    } else if (kernel.samples) {
      kernel.samples->append(result.samples);
    } else {
      kernel.samples = std::move(result.samples);
    }
  }
  subjects.clear();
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
  sampleSubjects(options.recorded.samplingSeconds);

  // Kernels that straddle a gate get more samples. If the total does, all do.
  constexpr int extraRounds = 2;
  for (int round = 0; round < extraRounds && options.gates.needTimes();
       ++round) {
    analyze(report);
    for (KernelResult &kernel : report.kernels) {
      auto needsMore = [&](const GateFinding &finding) {
        return finding.status == GateStatus::Unclear &&
               finding.gate != "max-rewrites" &&
               finding.kernel.value_or(kernel.name) == kernel.name;
      };
      if (kernel.samples && llvm::any_of(report.summary.gates, needsMore))
        subjects.push_back({&kernel, false});
    }
    sampleSubjects(options.recorded.samplingSeconds);
  }
}

void Benchmark::checkFunctions() {
  Judge judge{ownWorker, options.seed, Seconds(options.kernelTimeoutSeconds),
              options.recorded.tolerance};
  for (auto [position, kernel] : llvm::enumerate(report.kernels)) {
    progress.show("checking", double(position) / double(report.kernels.size()));
    if (!kernel.error)
      kernel.check = judge.both(groupOf(kernel), {*kernel.arms.baseline.ir,
                                                  *kernel.arms.candidate.ir});
  }
  report.summary.modelCheck.reason = "each function is checked alone";
  if (report.models)
    for (ModelSummary &model : *report.models)
      model.modelCheck = report.summary.modelCheck;
}

void Benchmark::diagnose() {
  Diagnoser diagnoser(options, report.pipelines, ownWorker,
                      workload.isForeign());
  for (auto [position, kernel] : llvm::enumerate(report.kernels)) {
    progress.show("blaming", double(position) / double(report.kernels.size()));
    diagnoser.diagnose(kernel, groupOf(kernel));
  }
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
  if (options.explainsRules &&
      (!options.recorded.countsOnly || report.triedRules))
    seconds.profile = timed(&Benchmark::profile);
  if (options.takesSamples)
    seconds.sample = timed(&Benchmark::sample);
  replaceWorker();
  if (report.device && workload.isForeign())
    seconds.compare = timed(&Benchmark::checkFunctions);
  else if (options.recorded.verify)
    check();
  if (!options.timedArms.empty() && !report.summary.error)
    seconds.timeKernels = timed(&Benchmark::timeKernels);
  if (llvm::any_of(report.kernels, [](const KernelResult &kernel) {
        return kernel.hasGoneWrong();
      }))
    seconds.blame = timed(&Benchmark::diagnose);
  progress.clear();

  seconds.total = seconds.schedule + stopwatch.seconds();
  analyze(report);
  return std::move(report);
}

Expected<Report> bench::runBenchmark(ArrayRef<LoadedModel> models,
                                     const BenchmarkOptions &options,
                                     Progress &progress) {
  return Benchmark(models, options, progress).run();
}

void BenchmarkOptions::declareTimeKernels(CommandLine &line) {
  declareTimer(line);
  line.flag("time-kernels", "also time both arms' kernels on the device",
            [this] {
              timedArms.assign(bothArms.begin(), bothArms.end());
              timesCodegen = true;
            });
}
