#include "Ablation.h"

#include "Comparison.h"
#include "KernelFamily.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Trace/PassList.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/GlobPattern.h"

using namespace mlir;
using namespace mlir::bench;

static void addRulesAndFamilies(const Arms &arms, const Report &report,
                                std::vector<Ablation> &parts) {
  llvm::MapVector<StringRef, std::vector<RuleInfo>> families;
  for (const RuleInfo &rule : arms.knownRules) {
    parts.push_back({.rule = rule.name,
                     .hits = countHits(report, printable(rule.name)),
                     .pipeline = arms.candidateWithout(rule)});
    families[rule.family].push_back(rule);
  }
  // A family is left out whole, with the rules that never fire, since those may
  // fire in place of the others.
  for (const auto &[name, rules] : families) {
    parts.push_back({.rule = name.str(),
                     .kind = "family",
                     .pipeline = arms.candidateWithout(rules)});
    for (const RuleInfo &rule : rules)
      parts.back().hits += countHits(report, printable(rule.name));
  }
}

/// A pass that runs more than once is numbered, as in "cse#2".
static void addPassesOf(StringRef pipeline, std::vector<Ablation> &parts) {
  std::vector<std::string> names = listPassNames(pipeline);
  llvm::StringMap<int> seen;
  for (auto [position, name] : llvm::enumerate(names))
    parts.push_back({.rule = llvm::count(names, name) > 1
                                 ? formatStr("{0}#{1}", name, ++seen[name])
                                 : name,
                     .kind = "pass",
                     .pipeline = withoutPasses(pipeline, position)});
}

static StringRef pluralOfKind(const Ablation &part) {
  return !part.kind ? "rules" : part.kind == "family" ? "families" : "passes";
}

/// Rules and families that never fire are left out, unless they are named in
/// full.
static Expected<std::vector<Ablation>>
selectParts(ArrayRef<Ablation> parts, ArrayRef<std::string> globs) {
  std::vector<bool> isSelected(parts.size());
  for (const std::string &text :
       globs.empty() ? std::vector<std::string>{"*"} : globs.vec()) {
    Expected<llvm::GlobPattern> glob = llvm::GlobPattern::create(text);
    if (!glob)
      return withContext("bad value '" + text + "' for --ablate",
                         glob.takeError());
    std::vector<std::string> names{"rules", "families", "passes"};
    bool found = llvm::is_contained(names, text);
    for (auto [index, part] : llvm::enumerate(parts)) {
      names.push_back(part.rule);
      if (part.rule != text && pluralOfKind(part) != text &&
          !glob->match(part.rule) &&
          !glob->match(StringRef(part.rule).split('#').first))
        continue;
      found = true;
      if (part.hits > 0 || part.kind == "pass" || part.rule == text)
        isSelected[index] = true;
    }
    if (!found)
      return makeError(
          "--ablate: the candidate has no rule, family or pass '{0}'{1}", text,
          suggestNearest(text, names));
  }
  std::vector<Ablation> selected;
  for (auto [index, part] : llvm::enumerate(parts))
    if (isSelected[index])
      selected.push_back(part);
  return selected;
}

/// A kernel that cannot be timed is left out of the total run time, so that the
/// other kernels still give one.
static void recordTrial(Report trial, Ablation &part,
                        function_ref<void(const std::string &)> warn) {
  part.totals = trial.summary.totals;
  part.change = trial.summary.change;
  part.failedKernels = trial.summary.verdicts.at("failed");
  if (part.failedKernels > 0)
    part.error = trial.kernels.front().name + ": " +
                 trial.kernels.front().error.value_or("");
  if (trial.summary.error)
    warn(*trial.summary.error);
  if (!trial.timer || trial.summary.error)
    return;
  for (const KernelResult &kernel : trial.kernels)
    if (!kernel.run && !kernel.error)
      warn(formatStr(
          "the run times leave out {0}: {1}", kernel.name,
          kernel.whyUntimed.value_or(kernel.check.reason.value_or(""))));
  llvm::erase_if(trial.kernels,
                 [](const KernelResult &kernel) { return !kernel.run; });
  analyze(trial);
  if (!trial.kernels.empty())
    part.run = trial.summary.run;
}

Error bench::ablate(const Workload &workload, CompareOptions options,
                    ArrayRef<std::string> globs, Report &report,
                    Observer &observer) {
  std::vector<Ablation> parts;
  // The report's copy has escapes in place of any control characters.
  std::string candidate;
  {
    RB_TRY_ASSIGN(Arms arms, Arms::create(workload.options, workload.family(),
                                          options.arms));
    addRulesAndFamilies(arms, report, parts);
    candidate = arms.pipelines.candidate;
  }
  addPassesOf(candidate, parts);
  RB_TRY_ASSIGN(parts, selectParts(parts, globs));

  // The baseline is the candidate less some part, in the candidate's compiler.
  // It may well fail, so nothing is blamed.
  Setup setup = workload.options.setup;
  setup.armOpts.baseline = setup.armOpts.candidate;
  setup.armPlugins.baseline = setup.armPlugins.candidate;
  Phases phases{.takesSamples = true,
                .groups = std::vector<size_t>(),
                .setup = std::move(setup),
                .blames = false};
  // Skip the kernels on which even the whole candidate fails.
  for (const KernelResult &kernel : report.kernels)
    if (!kernel.error)
      phases.groups->push_back(kernel.index);
  llvm::sort(*phases.groups);
  if (phases.groups->empty())
    parts.clear();
  if (options.timesKernels)
    phases.timedArms = {Arm::Baseline, Arm::Candidate};
  options.shard.reset();

  WarningsOnly warnings(observer);
  llvm::StringSet<> warned;
  for (auto [index, part] : llvm::enumerate(parts)) {
    observer.onProgress("ablating", double(index) / double(parts.size()));
    options.arms = {.baseline = part.pipeline, .candidate = candidate};
    // Timing code generation bypasses the compile cache, which would be too
    // slow for each of the many rules. So only families and passes get it.
    phases.timesCodegen = options.timesKernels && part.kind;
    RB_TRY_ASSIGN(Report trial,
                  runComparison(workload, options, phases, warnings));
    if (isCutShort()) {
      parts.resize(index);
      break;
    }
    recordTrial(std::move(trial), part, [&](const std::string &message) {
      if (warned.insert(message).second)
        observer.onWarning(message);
    });
  }
  report.ablation = std::move(parts);
  return Error::success();
}
