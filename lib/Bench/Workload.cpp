#include "RewriteBench/Bench/Workload.h"

#include "Compilers.h"
#include "LoadedModel.h"
#include "PartialReport.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/GlobPattern.h"

using namespace mlir;
using namespace mlir::bench;

Workload::Workload(std::vector<LoadedModel> loaded, LoadOptions options)
    : options(std::move(options)), models(std::move(loaded)) {
  llvm::StringMap<size_t> placeOfKey;
  llvm::StringSet<> names;
  for (LoadedModel &model : models) {
    name += (name.empty() ? "" : " + ") + model.name;
    constants.merge(model.constants);
    std::string prefix = models.size() > 1 ? model.name + ": " : "";
    places.emplace_back();
    for (const Group &own : model.schedule.groups) {
      auto [entry, isNew] = placeOfKey.try_emplace(own.key, groups.size());
      places.back().push_back(entry->second);
      if (isNew) {
        groups.push_back({own.name, own.key, own.ir});
        StringRef stem = StringRef(own.name).rsplit("_v").first;
        for (int ordinal = 2; !names.insert(groups.back().name).second;
             ++ordinal)
          groups.back().name = formatStr("{0}_v{1}", stem, ordinal);
      }
      for (auto list : {&Group::layers, &Group::fusedLayers})
        for (const std::string &layer : own.*list)
          (groups[entry->second].*list).push_back(prefix + layer);
    }
  }
}

Workload::Workload(Workload &&) noexcept = default;
Workload &Workload::operator=(Workload &&) noexcept = default;
Workload::~Workload() = default;

const KernelFamily &Workload::family() const { return *models.front().family; }

std::vector<size_t> Workload::narrow(ArrayRef<size_t> selected,
                                     size_t model) const {
  std::vector<size_t> own;
  for (auto [group, place] : llvm::enumerate(places[model]))
    if (llvm::binary_search(selected, place))
      own.push_back(group);
  return own;
}

Expected<std::vector<size_t>> Workload::select() const {
  const std::vector<std::string> &globs = options.kernelGlobs;
  std::vector<bool> isSelected(groups.size(), globs.empty());
  for (const std::string &text : globs) {
    Expected<llvm::GlobPattern> glob = llvm::GlobPattern::create(text);
    if (!glob)
      return withContext("bad value '" + text + "' for --kernel",
                         glob.takeError());
    auto matches = [&](StringRef name) {
      return name == text || glob->match(name);
    };
    std::vector<std::string> unmatched;
    bool found = false;
    for (auto [index, group] : llvm::enumerate(groups)) {
      for (const std::string &name : llvm::concat<const std::string>(
               ArrayRef(group.name), group.layers, group.fusedLayers)) {
        if (matches(name) ||
            (models.size() > 1 && matches(StringRef(name).split(": ").second)))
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

static ScheduleCounts countNodes(const Schedule &schedule) {
  return {schedule.count(Node::Kind::Kernel), int64_t(schedule.groups.size()),
          schedule.count(Node::Kind::Parameter),
          schedule.count(Node::Kind::Copy), schedule.count(Node::Kind::Empty)};
}

static RunOptions recordOptions(const LoadOptions &loading,
                                const CompareOptions &comparing) {
  RunOptions recorded{.batch = loading.batch,
                      .weights = loading.weights,
                      .against = comparing.arms.against,
                      .kernelGlobs = loading.kernelGlobs,
                      .passPlugins = loading.setup.passPlugins,
                      .dialectPlugins = loading.setup.dialectPlugins,
                      .stage = comparing.arms.stage.value_or("all"),
                      .samplingSeconds = comparing.samplingSeconds,
                      .timeoutSeconds = loading.setup.timeoutSeconds,
                      .minEffectPercent = comparing.minEffectPercent,
                      .cold = comparing.cold,
                      .verify = comparing.verify,
                      .countsOnly = comparing.countsOnly,
                      .tolerance = comparing.tolerance,
                      .precision = loading.precision};
  if (!loading.dimensions.empty())
    recorded.dimensions = loading.dimensions;
  if (loading.tuned)
    recorded.tuned = true;
  const Setup &setup = loading.setup;
  if (usesOpt(setup)) {
    recorded.opts = {*setup.optOf(Arm::Baseline), *setup.optOf(Arm::Candidate)};
    recorded.optArguments = setup.optArguments;
  }
  if (!setup.armPlugins.baseline.empty() || !setup.armPlugins.candidate.empty())
    recorded.armPlugins = setup.armPlugins;
  recorded.lowerWith = loading.lowerWith;
  recorded.threads = setup.threads;
  if (loading.outlines)
    recorded.outlines = true;
  return recorded;
}

void bench::recordTags(const CompareOptions &options, Report &report) {
  if (options.commit)
    report.commit = printable(*options.commit);
  if (options.order)
    report.order = options.order;
  if (options.label)
    report.label = printable(*options.label);
  if (options.machine)
    report.host.name = printable(*options.machine);
}

Report Workload::describe(const CompareOptions &comparing) const {
  std::string keys;
  for (const Group &group : groups)
    keys += formatStr("{0} {1}\n", group.key, group.count());
  Report report{.version = REWRITE_BENCH_VERSION,
                .model = name,
                .modelKey = hashContents(keys),
                .timestamp = currentTimestamp(),
                .shard = comparing.shard,
                .gates = comparing.gates,
                .host = HostRecord::current(),
                .seed = options.seed,
                .options = recordOptions(options, comparing)};
  recordTags(comparing, report);
  report.invocation = comparing.invocation;
  if (!constants.empty())
    report.constants = constants;
  Summary &summary = report.summary;
  summary.modelCheck.reason = unmadeCheckReason;
  std::vector<ModelSummary> parts;
  for (const LoadedModel &model : models) {
    parts.push_back({model.name, model.batch, countNodes(model.schedule),
                     summary.modelCheck});
    summary.seconds.schedule += model.scheduleSeconds;
    for (auto count : {&ScheduleCounts::kernels, &ScheduleCounts::parameters,
                       &ScheduleCounts::copies, &ScheduleCounts::empty})
      summary.schedule.*count += parts.back().schedule.*count;
  }
  summary.schedule.distinct = int64_t(groups.size());
  if (models.size() > 1)
    report.models = std::move(parts);
  else
    report.options.batch = models.front().batch;
  return report;
}

KernelResult Workload::describeKernel(size_t index) const {
  const Group &group = groups[index];
  KernelResult kernel{group.name,    group.key,    int64_t(index),
                      group.count(), group.layers, group.fusedLayers,
                      group.ir};
  kernel.check.reason = unmadeCheckReason;
  if (models.size() == 1)
    return kernel;
  std::map<std::string, int64_t> &uses = kernel.uses.emplace();
  for (auto [model, own] : llvm::zip_equal(models, places))
    if (auto found = llvm::find(own, index); found != own.end())
      uses[model.name] = model.schedule.groups[found - own.begin()].count();
  return kernel;
}
