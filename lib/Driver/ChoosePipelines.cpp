//===- ChoosePipelines.cpp ------------------------------------------------===//
//
// From the options on pipelines and rules to the text of both arms.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Rewrite/Rules.h"
#include "Session.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

StringRef bench::defaultPipeline(Arm arm, StringRef stage) {
  constexpr PerArm<const char *> whole{"uop-lower-direct", "uop-graph-rewrite"};
  constexpr PerArm<const char *> views{"uop-views-direct", "uop-views-rewrite"};
  return (stage == "views" ? views : whole)[arm];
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

/// Turns `chosen`, whose candidate has no rule options yet, into a trial.
static Error tryRule(StringRef tried, RuleChoice choice, LoweringWorker &worker,
                     ChosenPipelines &chosen) {
  RuleChoice without = choice;
  bool isFile = tried.ends_with_insensitive(".pdll") ||
                tried.ends_with_insensitive(".mlir");
  if (isFile) {
    RB_TRY_ASSIGN(choice.files.emplace_back(), ruleFilePath(tried));
  }
  RB_TRY_ASSIGN(std::vector<RuleInfo> known, worker.listRules(choice.files));
  auto names = llvm::map_to_vector(
      known, [](const RuleInfo &rule) { return rule.name; });
  chosen.triedRules.emplace();
  if (isFile) {
    for (const RuleInfo &rule : known)
      if (rule.family == choice.files.back())
        chosen.triedRules->push_back(rule.name);
  } else {
    RB_TRY_ASSIGN(chosen.triedRules, uop::matchRuleNames(names, tried.str()));
    RB_TRY(without.set(known, tried.str(), /*on=*/false));
    RB_TRY(choice.set(known, tried.str(), /*on=*/true));
  }
  chosen.text = {without.applyTo(chosen.text.candidate),
                 choice.applyTo(chosen.text.candidate)};
  return Error::success();
}

Expected<ChosenPipelines>
SessionOptions::choosePipelines(LoweringWorker &worker, bool isForeign) const {
  constexpr PerArm<const char *> foreignDefaults{"", "canonicalize,cse"};
  ChosenPipelines chosen;
  RB_TRY(worker.connect().takeError());
  for (Arm arm : bothArms) {
    std::string &text = chosen.text[arm];
    text = pipelines[arm].value_or(
        isForeign ? foreignDefaults[arm]
                  : defaultPipeline(arm, recorded.stage).str());
    RB_TRY(withContext(formatStr("cannot parse --{0} '{1}'", nameOf(arm), text),
                       worker.validate(text)));
  }

  RuleChoice choice;
  for (const std::string &file : ruleFiles) {
    RB_TRY_ASSIGN(choice.files.emplace_back(), ruleFilePath(file));
  }
  RB_TRY_ASSIGN(std::vector<RuleInfo> known, worker.listRules(choice.files));
  RB_TRY(withContext("--disable-rule",
                     choice.set(known, disabledRules, /*on=*/false)));
  RB_TRY(withContext("--enable-rule",
                     choice.set(known, enabledRules, /*on=*/true)));
  if (triedRule)
    RB_TRY(
        withContext("--try-rule", tryRule(*triedRule, choice, worker, chosen)));
  else
    chosen.text.candidate = choice.applyTo(chosen.text.candidate);
  if (recorded.against)
    chosen.text.baseline = chosen.text.candidate;
  return chosen;
}
