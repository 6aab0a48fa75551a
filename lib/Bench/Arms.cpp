#include "Arms.h"

#include "LoadedModel.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Timeouts.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

TrialOptions bench::trialOptionsOf(const LoadOptions &options) {
  return {options.trials,       options.dimensions,
          options.inputs,       options.sharedLibraries,
          options.setup.device, options.setup.cudaRoot};
}

ArmOptions bench::withSavedPipelines(ArmOptions options,
                                     const Workload &workload) {
  if (const auto &saved = workload.models.front().savedPipelines;
      saved && !options.stage) {
    if (!comparesCompilers(workload.options.setup))
      options.baseline = options.baseline.value_or(saved->baseline);
    options.candidate = options.candidate.value_or(saved->candidate);
  }
  return options;
}

/// A path that still works in a reproducer, and within a pipeline's text.
static Expected<std::string> ruleFilePath(StringRef given) {
  SmallString<128> path = given;
  std::ignore = llvm::sys::fs::make_absolute(path);
  if (path.find_first_of("{}\"'") != StringRef::npos)
    return makeError(
        "the path of a rule file cannot have braces or quotes: {0}", path);
  return std::string(path);
}

static std::vector<RuleInfo> keepFileRules(std::vector<RuleInfo> rules,
                                           const RuleChoice &choice) {
  std::erase_if(rules, [&](const RuleInfo &rule) {
    return !llvm::is_contained(choice.files, rule.family) ||
           choice.disabled.contains(rule.name);
  });
  return rules;
}

void Arms::applyRules(std::vector<RuleInfo> known, RuleChoice choice) {
  fileRules = keepFileRules(known, choice);
  plainCandidate =
      std::exchange(pipelines.candidate, choice.applyTo(pipelines.candidate));
  knownRules = std::move(known);
  ruleChoice = std::move(choice);
}

std::string Arms::candidateWithout(ArrayRef<RuleInfo> rules) const {
  RuleChoice choice = ruleChoice;
  for (const RuleInfo &rule : rules) {
    choice.enabled.erase(rule.name);
    if (!rule.isOptIn)
      choice.disabled.insert(rule.name);
  }
  return choice.applyTo(plainCandidate);
}

/// `choice` has not yet been applied to the candidate's pipeline.
Error Arms::tryRule(StringRef tried, RuleChoice choice) {
  RuleChoice without = choice;
  bool isFile = tried.ends_with_insensitive(".pdll") ||
                tried.ends_with_insensitive(".mlir");
  if (isFile) {
    RB_TRY_ASSIGN(choice.files.emplace_back(), ruleFilePath(tried));
  }
  RB_TRY_ASSIGN(std::vector<RuleInfo> known, own->listRules(choice.files));
  auto names = llvm::map_to_vector(
      known, [](const RuleInfo &rule) { return rule.name; });
  triedRules.emplace();
  if (isFile) {
    for (const RuleInfo &rule : known)
      if (rule.family == choice.files.back())
        triedRules->push_back(rule.name);
    if (triedRules->empty())
      return makeError("'{0}' has no pattern", tried);
  } else {
    RB_TRY_ASSIGN(triedRules, uop::matchRuleNames(names, tried.str()));
    RB_TRY(without.set(known, tried.str(), /*on=*/false));
    RB_TRY(choice.set(known, tried.str(), /*on=*/true));
  }
  pipelines.baseline = without.applyTo(pipelines.candidate);
  applyRules(std::move(known), std::move(choice));
  return Error::success();
}

Error Arms::choosePipelines(const KernelFamily &family,
                            const ArmOptions &options, bool isShared) {
  PerArm<std::optional<std::string>> given{options.baseline, options.candidate};
  for (Arm arm : bothArms) {
    if (arm == Arm::Baseline && isShared)
      continue;
    std::string &text = pipelines[arm];
    text = given[arm].value_or(
        family.defaultPipeline(arm, options.stage.value_or("all")).str());
    RB_TRY(withContext(formatStr("cannot parse --{0} '{1}'", nameOf(arm), text),
                       compiler(arm).validate(text)));
  }

  RuleChoice choice;
  for (const std::string &file : options.ruleFiles) {
    RB_TRY_ASSIGN(choice.files.emplace_back(), ruleFilePath(file));
  }
  RB_TRY_ASSIGN(std::vector<RuleInfo> known, own->listRules(choice.files));
  RB_TRY(withContext("--disable-rule",
                     choice.set(known, options.disabledRules, /*on=*/false)));
  RB_TRY(withContext("--enable-rule",
                     choice.set(known, options.enabledRules, /*on=*/true)));
  if (options.triedRule)
    return withContext("--try-rule", tryRule(*options.triedRule, choice));
  applyRules(std::move(known), std::move(choice));
  return Error::success();
}

Error Arms::startCompilers(const Setup &setup, bool cold,
                           const SharedConstants &constants) {
  RB_TRY(checkCompilers(setup));
  own = std::make_shared<LoweringWorker>(
      createWorker(setup, setup.program, cold, constants));
  RB_TRY(own->start());
  areOpts = usesOpt(setup);
  if (areOpts && cold)
    return makeError("--cold needs a worker, and takes no *-opt program");
  if (areOpts)
    return createOptCompilers(setup, constants).moveInto(compilers);
  compilers = {own, own};
  if (!against && !comparesCompilers(setup))
    return Error::success();
  auto other = std::make_shared<LoweringWorker>(createWorker(
      setup, against.value_or(setup.program), cold, constants, Arm::Baseline));
  compilers.baseline = other;
  return withContext(against ? "cannot use --against" : "--baseline-plugin",
                     other->start());
}

Expected<Arms> Arms::create(const LoadOptions &loading,
                            const KernelFamily &family,
                            const ArmOptions &options, bool cold,
                            const SharedConstants &constants) {
  const Setup &setup = loading.setup;
  if (usesOpt(setup) && options.against)
    return makeError("--against takes no *-opt program; give --baseline-opt");
  Arms arms;
  arms.seed = loading.seed;
  arms.kernelTimeout = Seconds(setup.kernelTimeoutSeconds);
  arms.hasFunctions = family.runsAlone();
  arms.against = options.against;
  RB_TRY(arms.startCompilers(setup, cold, constants));
  bool shares = sharesPipeline(setup, options);
  RB_TRY(arms.choosePipelines(family, options, shares));
  if (arms.areOpts)
    RB_TRY(withContext(
        "the options on rules need uop's passes",
        arms.compiler(Arm::Candidate).validate(arms.pipelines.candidate)));
  arms.functionCheck = {trialOptionsOf(loading), loading.lowerWith};
  // An --against build never runs --lower-with, so it need not parse it.
  for (Arm arm : bothArms)
    if (loading.lowerWith && (arm == Arm::Candidate || !arms.against))
      RB_TRY(
          withContext("cannot parse --lower-with '" + *loading.lowerWith + "'",
                      arms.compiler(arm).validate(*loading.lowerWith)));

  if (shares) {
    arms.pipelines.baseline = arms.pipelines.candidate;
    RB_TRY(withContext(
        arms.against ? "the --against build cannot parse the candidate"
                     : "the baseline's compiler cannot parse the candidate",
        arms.compiler(Arm::Baseline).validate(arms.pipelines.baseline)));
  }
  if (!arms.against && !arms.pipelines.baseline.empty())
    arms.functionCheck.baseline = arms.pipelines.baseline;
  return arms;
}

Judge Arms::judge(const Tolerance &tolerance) const {
  Judge judge{*own, seed, kernelTimeout, tolerance, functionCheck};
  if (hasFunctions && !against && compilers.baseline != own) {
    judge.compilers = {&compiler(Arm::Baseline), &compiler(Arm::Candidate)};
    judge.readsGenericForm = areOpts;
  }
  return judge;
}

Expected<Lowered> Arms::lower(Arm arm, const Group &group,
                              bool recordSteps) const {
  auto explain = [&](Error error) {
    return inArm(arm, underTimeout(whileDoing("lowering " + group.name,
                                              std::move(error))));
  };
  Expected<Lowered> lowered =
      compiler(arm).lower(pipelines[arm], group, recordSteps);
  if (!lowered)
    return explain(lowered.takeError());
  // Only a worker finishes the lowering of a uop kernel.
  if (areOpts && !hasFunctions) {
    Expected<Lowered> finished = own->lower("", Group::ofText(lowered->ir));
    if (!finished)
      return explain(finished.takeError());
    lowered->indexIr = std::move(finished->indexIr);
  }
  return lowered;
}

void Arms::stop() const {
  for (Arm arm : bothArms)
    compiler(arm).stop();
}

void bench::recordFailure(Error error, KernelResult &kernel) {
  auto [failure, message] = takeFailure(std::move(error));
  kernel.failure = failure;
  kernel.error = message;
}

Error bench::checkCanProve(const CompareOptions &options, const Setup &setup) {
  if (options.proves && usesOpt(setup))
    return makeError("--prove needs a worker, and takes no *-opt program");
  if (REWRITE_BENCH_HAS_Z3 || !options.proves)
    return Error::success();
  return makeError(FailureKind::MissingLibrary,
                   "--prove needs Z3, and this build has none; install it and "
                   "build again");
}

void bench::proveCandidate(const Arms &arms, const Group &group,
                           double secondsEach, KernelResult &kernel) {
  // The pipeline has already run to its end, so a failure is Z3's.
  if (Error error = arms.compiler(Arm::Candidate)
                        .prove(arms.pipelines.candidate, group, secondsEach)
                        .moveInto(kernel.proofs))
    kernel.proofs = {{{"(any)",
                       {.unknown = 1,
                        .example = group.name + ", where Z3 " +
                                   toString(std::move(error))}}}};
  recordRefutation(kernel);
}

void bench::recordRefutation(KernelResult &kernel) {
  if (const std::string *key =
          kernel.proofs ? kernel.proofs->findRefuted() : nullptr)
    kernel.check = {CheckStatus::Mismatch,
                    formatStr("Z3 refutes {0}: {1}", Proofs::describe(*key),
                              kernel.proofs->rules[*key].example.value_or(""))};
}
