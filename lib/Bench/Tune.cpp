//===- Tune.cpp -----------------------------------------------------------===//
//
// Searching each kernel of a model, within a time limit.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "LoadedModel.h"
#include "PartialReport.h"
#include "RewriteBench/Codegen/Backend.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Support/Leftovers.h"
#include "RewriteBench/Tune/WorkerTrials.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// A kernel that is still to be searched.
struct Pending {
  TrialSubject subject;
  std::unique_ptr<SearchSpace> space;
  /// Its share of the model's time, in nanoseconds.
  double weight = 1;
};

class Tuner {
public:
  Tuner(Workload &workload, const TuneOptions &options, TuningCache cache,
        const DeviceInfo &device, DeviceJob job, Observer &observer)
      : workload(workload), model(workload.models.front()), options(options),
        observer(observer), cache(std::move(cache)), deviceName(device.name),
        backend(Backend::create({.kind = device.kind})),
        trials(workload.options.setup.program, std::move(job),
               options.comparing.launches.on(device.kind),
               options.comparing.tolerance,
               Seconds(workload.options.setup.kernelTimeoutSeconds)) {}

  Expected<std::map<std::string, Tuning>> run();

private:
  TuningKey keyOf(const Group &group) const {
    return {group.key,
            options.search.beam,
            options.search.maxBlocks,
            deviceName,
            nameOf(model.schedule.precision).str(),
            backend->version()};
  }
  bool takeCached(const Group &group);
  Error findPending();
  std::vector<std::string> findSeeds(const Pending &kernel) const;
  Error tune(const Pending &kernel, double deadline);

  const Workload &workload;
  LoadedModel &model;
  const TuneOptions &options;
  Observer &observer;
  TuningCache cache;
  std::string deviceName;
  std::unique_ptr<Backend> backend;
  WorkerTrials trials;
  std::vector<TuningEntry> entries;
  std::vector<Pending> pending;
  std::map<std::string, Tuning> results;
};
} // namespace

/// A search that was cut short is taken up again if there is more time now.
bool Tuner::takeCached(const Group &group) {
  auto entry = llvm::find_if(entries, [&](const TuningEntry &known) {
    return known.key == keyOf(group);
  });
  if (entry == entries.end() || entry->timeLimit.value_or(HUGE_VAL) <
                                    options.timeLimit.value_or(HUGE_VAL))
    return false;
  model.actions[group.key] = entry->actions;
  results[group.key] = {entry->defaultNs, entry->bestNs, 0, /*wasCached=*/true};
  return true;
}

Error Tuner::findPending() {
  RB_TRY_ASSIGN(std::vector<size_t> selected, workload.select());
  RB_TRY_ASSIGN(Arms arms, Arms::create(workload.options, workload.family(),
                                        options.comparing.arms));
  for (auto [position, index] : llvm::enumerate(selected)) {
    const Group &group = model.schedule.groups[index];
    if (!options.comparing.shard.value_or(Shard()).owns(position) ||
        takeCached(group))
      continue;
    // The run that follows the search reports a pipeline that fails.
    std::optional<Lowered> lowered =
        expectedToOptional(arms.lower(Arm::Candidate, group));
    if (!lowered)
      continue;
    RB_TRY_ASSIGN(Target target, trials.connect());
    Pending &kernel =
        pending.emplace_back(Pending{{index, group.ir, lowered->indexIr}});
    RB_TRY_ASSIGN(kernel.space,
                  SearchSpace::create(group.ir, target, options.pads));
    if (options.timeLimit) {
      trials.select(kernel.subject);
      kernel.weight +=
          double(group.count()) *
          expectedToOptional(trials.launch(kernel.space->starts().front(),
                                           options.search.maxBlocks,
                                           std::nullopt))
              .value_or(0);
    }
  }
  llvm::sort(pending, [](const Pending &a, const Pending &b) {
    return std::pair(-a.weight, a.subject.group) <
           std::pair(-b.weight, b.subject.group);
  });
  return Error::success();
}

/// The winners of the kernels on this device whose names, and so shapes, are
/// nearest.
std::vector<std::string> Tuner::findSeeds(const Pending &kernel) const {
  constexpr size_t most = 3;
  const Group &group = model.schedule.groups[kernel.subject.group];
  TuningKey own = keyOf(group);
  auto similar = llvm::filter_to_vector(entries, [&](const TuningEntry &entry) {
    return entry.key.device == own.device &&
           entry.key.precision == own.precision &&
           entry.bestNs < entry.defaultNs &&
           kernel.space->describe(entry.actions) &&
           entry.name.front() == group.name.front() &&
           StringRef(entry.name).count('_') + 1 >=
               StringRef(group.name).count('_');
  });
  auto distance = [&](const TuningEntry &entry) {
    return std::pair(StringRef(group.name).edit_distance(entry.name),
                     StringRef(entry.actions));
  };
  llvm::sort(similar, [&](const TuningEntry &a, const TuningEntry &b) {
    return distance(a) < distance(b);
  });
  std::vector<std::string> seeds;
  for (const TuningEntry &entry : similar)
    if (seeds.size() < most && !llvm::is_contained(seeds, entry.actions))
      seeds.push_back(entry.actions);
  return seeds;
}

Error Tuner::tune(const Pending &kernel, double deadline) {
  const Group &group = model.schedule.groups[kernel.subject.group];
  TuningKey key = keyOf(group);
  bool cacheFailed = false;
  SearchTask task{.seeds = findSeeds(kernel), .deadline = deadline};
  if (!options.ignoresCache) {
    RB_TRY_ASSIGN(task.known, cache.trials(key));
  }
  task.onTrial = [&](const Trial &trial) {
    Error error = cache.addTrial(key, trial);
    cacheFailed = bool(error);
    return error;
  };
  task.onRound = [&](int round, ArrayRef<Trial> timed) {
    observer.onSearchRound(group.name, round, timed);
  };
  task.onDrop = [&](StringRef actions, StringRef reason) {
    observer.onDroppedCandidate(group.name, actions, reason);
  };

  trials.select(kernel.subject);
  SearchOptions limits = options.search;
  limits.maxOps = options.maxOps.value_or(backend->opLimit());
  Expected<SearchResult> found = search(*kernel.space, trials, limits, task);
  if (!found && (options.search.isStrict || cacheFailed || isCutShort()))
    return withContext(group.name, found.takeError());
  if (!found) {
    observer.onWarning(group.name +
                       " is not tuned: " + toString(found.takeError()));
    return Error::success();
  }
  model.actions[group.key] = found->actions;
  results[group.key] = {found->defaultNs, found->bestNs, found->compiled};
  entries.push_back({key, group.name, found->actions, found->defaultNs,
                     found->bestNs,
                     found->isComplete ? std::nullopt : options.timeLimit});
  return cache.store(entries.back());
}

Expected<std::map<std::string, Tuning>> Tuner::run() {
  if (!options.ignoresCache) {
    RB_TRY_ASSIGN(entries, cache.list());
  }
  RB_TRY(unlessCutShort(findPending()));
  // Each kernel gets its share of the remaining time. Some is reserved for
  // timing the finalists and checking them, which come after a search's
  // deadline.
  double weightLeft = llvm::sum_of(
             llvm::map_range(pending, std::mem_fn(&Pending::weight))),
         overrun = 0;
  for (auto [index, kernel] : llvm::enumerate(pending)) {
    if (isCutShort())
      break;
    double reserved = overrun / double(std::max<size_t>(index, 1)) *
                      double(pending.size() - index);
    double deadline =
        options.timeLimit
            ? trials.now() +
                  std::max(*options.timeLimit - trials.now() - reserved, 0.0) *
                      kernel.weight / weightLeft
            : HUGE_VAL;
    RB_TRY(unlessCutShort(tune(kernel, deadline)));
    overrun += std::max(trials.now() - deadline, 0.0);
    weightLeft = std::max(weightLeft - kernel.weight, 1.0);
  }
  return results;
}

/// Stores each kernel's winner as it is found, and sets the model's actions.
/// Returns what it found, by key. A kernel whose default fails is left out.
static Expected<std::map<std::string, Tuning>>
searchModel(Workload &workload, const TuneOptions &options,
            Observer &observer) {
  const Setup &setup = workload.options.setup;
  RB_TRY(workload.family().require(KernelFamily::Feature::Tuning));
  if (setup.device == DeviceKind::Sim)
    return makeError("only uop kernels can be tuned, on the CPU or a GPU");
  if (workload.models.size() > 1)
    return makeError("one model is tuned at a time");
  RB_TRY_ASSIGN(TuningCache cache, openTuningCache(setup, observer));
  RB_TRY_ASSIGN(std::vector<size_t> selected, workload.select());
  RB_TRY_ASSIGN(DeviceChoice device, chooseDevice(workload, selected));
  // Thousands of losers' binaries have no place in the user's compile cache.
  RB_TRY_ASSIGN(TemporaryFolder folder, TemporaryFolder::create());
  LoadedModel &model = workload.models.front();
  model.actions.clear();
  model.tunedFor = device.info.kind;
  DeviceJob job = model.jobOn(device.info.kind, setup);
  job.compile.cacheDir = folder.path();
  return Tuner(workload, options, std::move(cache), device.info, std::move(job),
               observer)
      .run();
}

/// A comparison that is cut short leaves out the kernels that it did not lower.
static void addUnlowered(const Workload &workload,
                         const std::map<std::string, Tuning> &found,
                         Report &report) {
  llvm::StringSet<> listed;
  for (const KernelResult &kernel : report.kernels)
    listed.insert(kernel.key);
  for (auto [index, group] : llvm::enumerate(workload.groups)) {
    if (!found.contains(group.key) || listed.contains(group.key))
      continue;
    report.kernels.push_back(workload.describeKernel(index));
    report.kernels.back().actions =
        workload.models.front().actions.at(group.key);
  }
  markIfCutShort(report);
  analyze(report);
}

Expected<Report> bench::tune(Workload &workload, const TuneOptions &options,
                             Observer &observer) {
  RunScope scope;
  Stopwatch stopwatch;
  RB_TRY_ASSIGN(auto found, searchModel(workload, options, observer));
  double seconds = stopwatch.seconds();

  workload.options.tuned = true;
  RB_TRY_ASSIGN(Report report,
                runComparison(workload, options.comparing, {}, observer));
  if (isCutShort())
    addUnlowered(workload, found, report);
  report.summary.seconds.search = seconds;
  report.summary.seconds.total += seconds;
  for (KernelResult &kernel : report.kernels) {
    if (auto tuning = found.find(kernel.key); tuning != found.end()) {
      kernel.tuning = tuning->second;
      kernel.arms.candidate.runNs = tuning->second.bestNs;
    }
  }
  report.summary.conclusion = conclude(report);
  return report;
}
