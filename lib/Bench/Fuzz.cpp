//===- Fuzz.cpp -----------------------------------------------------------===//
//
// Checking both arms on random graphs or functions, and on the cases that are
// built from the user's rules.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "Diagnose.h"
#include "LoadedModel.h"
#include "RewriteBench/Check/Blame.h"
#include "RewriteBench/Frontend/RandomFunction.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Progress.h"
#include "RuleCases.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// What the kernels of one finding have in common.
struct Culprit {
  /// Null for a mismatch.
  std::optional<Failure> failure;
  std::optional<Arm> arm;
  std::optional<std::string> pass, rule;

  bool operator==(const Culprit &) const = default;
};

class Campaign {
public:
  Campaign(FuzzOptions options, std::vector<Theme> themes, Observer &observer)
      : options(std::move(options)), themes(std::move(themes)),
        observer(observer) {}
  Expected<FuzzResult> run();

private:
  /// Shrinking takes seconds, so a finding keeps only this many kernels.
  static constexpr size_t maxExamples = 2;

  bool isUpstream() const { return options.dialect == FuzzDialect::Upstream; }
  bool isOver() const {
    return (result.failure && !options.keepsGoing) || isCutShort() ||
           stopwatch.seconds() >= options.timeLimit.value_or(HUGE_VAL);
  }

  Error checkEverything();
  Error checkRuleCases();
  Error checkRandomCases();
  Expected<size_t> check(const Workload &workload, StringRef origin);
  size_t judgeAll(const Workload &workload, const Arms &arms);
  Error compileAll(const Workload &workload, const Arms &arms,
                   StringRef origin);

  void listRules(const Arms &arms);
  void countHits(const Lowered &candidate, const KernelResult &kernel);
  void record(KernelResult kernel, function_ref<void(KernelResult &)> explain);

  FuzzOptions options;
  std::vector<Theme> themes;
  Observer &observer;
  Stopwatch stopwatch;
  FuzzResult result;
  /// One for each of the result's findings.
  std::vector<Culprit> culprits;
};
} // namespace

static Culprit culpritOf(const KernelResult &kernel) {
  if (kernel.error)
    return {kernel.failure};
  if (const std::optional<Blame> &blame = kernel.blame)
    return {std::nullopt, blame->arm, blame->pass, blame->rule};
  if (kernel.proofs)
    for (const auto &[name, rule] : kernel.proofs->rules)
      if (rule.refuted > 0)
        return {.rule = name};
  return {};
}

/// Finds only the blame, which is much quicker than shrinking the kernel too.
static std::optional<Blame> bisectArms(const Arms &arms, Judge judge,
                                       const Group &group,
                                       const CheckResult &check) {
  for (Arm arm : {Arm::Candidate, Arm::Baseline}) {
    judge.arm = arm;
    if (std::optional<Blame> blame =
            bisect(judge, arms.compiler(arm), arms.pipelines[arm], group,
                   check.firstBad)) {
      blame->arm = arm;
      return blame;
    }
  }
  return std::nullopt;
}

void Campaign::listRules(const Arms &arms) {
  if (result.rules.empty())
    for (const RuleInfo &rule : arms.fileRules)
      result.rules.push_back({rule.name});
}

void Campaign::countHits(const Lowered &candidate, const KernelResult &kernel) {
  if (!candidate.ruleHits)
    return;
  for (RuleFirings &rule : result.rules) {
    auto found = candidate.ruleHits->find(rule.name);
    if (found == candidate.ruleHits->end())
      continue;
    rule.hits += found->second;
    if (kernel.check.status == CheckStatus::Match || kernel.hasGoneWrong())
      rule.checkedHits += found->second;
  }
}

/// Calls `explain` on a kernel that becomes an example of its finding.
void Campaign::record(KernelResult kernel,
                      function_ref<void(KernelResult &)> explain) {
  if (!kernel.hasGoneWrong()) {
    result.proofs.add(kernel.proofs.value_or(Proofs()));
    ++(kernel.check.status == CheckStatus::Match ? result.matches
                                                 : result.inconclusive);
    if (kernel.check.status == CheckStatus::Skipped && result.skipped++ == 0)
      result.firstSkipped = std::move(kernel);
    return;
  }
  Culprit culprit = culpritOf(kernel);
  size_t index = llvm::find(culprits, culprit) - culprits.begin();
  if (index == culprits.size()) {
    culprits.push_back(culprit);
    result.findings.emplace_back();
  }
  FuzzFinding &finding = result.findings[index];
  ++finding.count;
  if (finding.examples.size() == maxExamples)
    return;
  explain(kernel);
  if (!result.failure)
    result.failure = kernel;
  finding.examples.push_back(std::move(kernel));
}

/// Returns how many kernels it got to.
size_t Campaign::judgeAll(const Workload &workload, const Arms &arms) {
  const CompareOptions &comparing = options.comparing;
  Judge judge = arms.judge(comparing.tolerance);
  for (const auto &[done, own] : llvm::enumerate(workload.groups)) {
    if (isOver())
      return done;
    const Group &group = own;
    KernelResult kernel{.name = group.name, .layers = group.layers};
    PerArm<Lowered> lowered;
    for (Arm arm : bothArms)
      if (!kernel.error)
        if (Error error = arms.lower(arm, group).moveInto(lowered[arm]))
          recordFailure(std::move(error), kernel);
    if (isCutShort())
      return done;
    if (!kernel.error) {
      if (options.skipsUnchanged &&
          lowered.baseline.ir == lowered.candidate.ir) {
        ++result.unchanged;
        countHits(lowered.candidate, kernel);
        continue;
      }
      kernel.check = judge.both(
          group, {lowered.baseline.indexIr, lowered.candidate.indexIr});
      if (comparing.proves)
        proveCandidate(arms, group, comparing.proveSeconds, kernel);
      if (isCutShort())
        return done;
      countHits(lowered.candidate, kernel);
      if (kernel.hasGoneWrong() && options.keepsGoing)
        kernel.blame = bisectArms(arms, judge, group, kernel.check);
    }
    record(std::move(kernel), [&](KernelResult &example) {
      Diagnoser(workload, arms, comparing, observer).diagnose(example, group);
    });
  }
  return workload.groups.size();
}

/// If only the whole model is wrong, that is one more result, from `origin`.
Error Campaign::compileAll(const Workload &workload, const Arms &arms,
                           StringRef origin) {
  WarningsOnly warnings(observer);
  RB_TRY_ASSIGN(Report report,
                runComparison(workload, options.comparing, {}, warnings));
  if (isCutShort())
    llvm::erase_if(report.kernels, [](const KernelResult &kernel) {
      return !kernel.error && kernel.check.status == CheckStatus::Skipped;
    });
  else if (report.summary.error)
    return makeError("{0}", *report.summary.error);
  if (report.summary.modelCheck.status == CheckStatus::Mismatch &&
      llvm::none_of(report.kernels, std::mem_fn(&KernelResult::hasGoneWrong)))
    record({.name = "the whole model",
            .layers = {origin.str()},
            .check = report.summary.modelCheck},
           [&](KernelResult &example) {
             Diagnoser(workload, arms, options.comparing, observer)
                 .diagnoseModel(example, report.device->kind);
           });
  for (KernelResult &kernel : report.kernels) {
    if (result.failure && !options.keepsGoing)
      break;
    if (!result.rules.empty() && !kernel.error && !isCutShort()) {
      RB_TRY_ASSIGN(Lowered candidate,
                    arms.lower(Arm::Candidate, workload.groups[kernel.index]));
      countHits(candidate, kernel);
    }
    record(std::move(kernel), [](KernelResult &) {});
  }
  return Error::success();
}

/// Returns how many kernels it got to.
Expected<size_t> Campaign::check(const Workload &workload, StringRef origin) {
  // An MLIRContext never frees a type, so each workload gets fresh workers.
  RB_TRY_ASSIGN(Arms arms, Arms::create(workload.options, workload.family(),
                                        options.comparing.arms));
  listRules(arms);
  if (!options.compiles)
    return judgeAll(workload, arms);
  RB_TRY(compileAll(workload, arms, origin));
  return isCutShort() ? 0 : workload.groups.size();
}

Error Campaign::checkRuleCases() {
  const ArmOptions &given = options.comparing.arms;
  if (given.ruleFiles.empty() && !given.triedRule)
    return Error::success();
  const LoadOptions &loading = options.loading;
  RB_TRY_ASSIGN(Arms arms,
                Arms::create(loading,
                             isUpstream() ? KernelFamily::functions()
                                          : KernelFamily::uopGroups(),
                             given));
  listRules(arms);
  for (auto [index, rule] : llvm::enumerate(arms.fileRules)) {
    if (isOver())
      break;
    observer.onProgress("rules", double(index) / double(result.rules.size()));
    std::string origin = formatStr("the cases of {0}", rule.name);
    Expected<RuleCases> cases =
        buildRuleCases(arms.judge().worker, rule, options.dialect, loading);
    // Only warn: a rule that crashes here is reported if it also crashes in a
    // pipeline.
    if (!cases) {
      observer.onWarning(formatStr("cannot build {0}: {1}", origin,
                                   toString(cases.takeError())));
      continue;
    }
    result.rules[index].cases = cases->count;
    if (cases->count == 0)
      continue;
    RB_TRY_ASSIGN(Workload workload,
                  loadText("fuzz", cases->ir, loading, observer));
    RB_TRY(check(workload, origin).takeError());
  }
  return Error::success();
}

Error Campaign::checkRandomCases() {
  // Cases go in batches, to share a worker.
  uint64_t batch = options.compiles ? 25 : 250;
  const LoadOptions &loading = options.loading;
  while (result.cases < options.count && !isOver()) {
    observer.onProgress(
        "fuzzing",
        std::max(double(result.cases) / double(options.count),
                 stopwatch.seconds() / options.timeLimit.value_or(HUGE_VAL)));
    uint64_t first = loading.seed + result.cases,
             count = std::min(batch, options.count - result.cases);
    auto buildGraphs = [&](MLIRContext &context) {
      return buildRandomGraph(context, first, count);
    };
    RB_TRY_ASSIGN(Workload workload,
                  isUpstream()
                      ? loadText("fuzz",
                                 writeRandomFunctions(first, count, themes),
                                 loading, observer)
                      : loadBuilt("fuzz", buildGraphs, loading, observer));
    RB_TRY_ASSIGN(size_t done,
                  check(workload, count == 1
                                      ? formatStr("seed {0}", first)
                                      : formatStr("seeds {0} to {1}", first,
                                                  first + count - 1)));
    // A function is one kernel, so each finished kernel is a case. Graphs share
    // kernels, so they count only once their whole batch is finished.
    if (done == workload.groups.size())
      result.cases += count;
    else if (isUpstream())
      result.cases += done;
  }
  return Error::success();
}

Error Campaign::checkEverything() {
  if (!options.file) {
    RB_TRY(checkRuleCases());
    return checkRandomCases();
  }
  RB_TRY_ASSIGN(Workload workload,
                load(*options.file, options.loading, observer));
  return check(workload, *options.file).takeError();
}

Expected<FuzzResult> Campaign::run() {
  RunScope scope;
  RB_TRY(unlessCutShort(checkEverything()));
  if (Error cause = checkNotCutShort())
    result.error = toString(std::move(cause));
  return std::move(result);
}

static Expected<std::vector<Theme>> parseThemes(const FuzzOptions &options) {
  if (!options.focus.empty() && options.dialect != FuzzDialect::Upstream)
    return makeError("--focus needs --dialect upstream");
  std::vector<Theme> themes;
  for (const std::string &name : options.focus) {
    std::optional<Theme> theme = parseEnum<Theme>(name);
    if (!theme)
      return makeError("--focus takes one of {0}, not '{1}'",
                       llvm::join(enumNames(Theme()), ", "), name);
    themes.push_back(*theme);
  }
  return themes;
}

Expected<FuzzResult> bench::fuzz(const FuzzOptions &given, Observer &observer) {
  RB_TRY(checkCanProve(given.comparing, given.loading.setup));
  RB_TRY_ASSIGN(std::vector<Theme> themes, parseThemes(given));
  FuzzOptions options = given;
  // No two cases share a kernel, so a cache would only fill the disk.
  Setup &setup = options.loading.setup;
  if (!setup.reproducerDir && !setup.cacheDir.empty())
    setup.reproducerDir = setup.cacheDir + "/reproducers";
  setup.cacheDir.clear();

  if (options.dialect == FuzzDialect::Upstream) {
    if (options.file)
      return makeError("--dialect is for random cases, and not for a file");
    // The judge compiles functions in any case.
    options.compiles = false;
    // The default passes would rewrite a rule's cases before the rule ran.
    ArmOptions &arms = options.comparing.arms;
    if (!arms.candidate && (!arms.ruleFiles.empty() || arms.triedRule))
      arms.candidate = "";
  }
  return Campaign(std::move(options), std::move(themes), observer).run();
}
