#include "RewriteBench/Rewrite/Rules.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/GlobPattern.h"

using namespace mlir;
using namespace mlir::uop;

llvm::Expected<RuleSet> uop::collectRules(MLIRContext &context,
                                          ArrayRef<std::string> files) {
  RuleSet rules;
  for (auto addFamily : {addViewRules, addAlgebraRules, addIndexRules,
                         addMaskRules, addReduceRules, addFastMathRules})
    addFamily(rules);
  for (const std::string &path : files)
    RB_TRY(addRuleFile(rules, context, path));
  llvm::StringSet<> names;
  for (const Rule &rule : rules.all())
    if (!names.insert(rule.name).second)
      return bench::makeError("{0}: there is already a rule named '{1}'",
                              rule.family, rule.name);
  return rules;
}

llvm::Expected<std::vector<std::string>>
uop::matchRuleNames(ArrayRef<std::string> names, ArrayRef<std::string> globs) {
  std::vector<std::string> matched;
  for (const std::string &text : globs) {
    RB_TRY_ASSIGN(llvm::GlobPattern glob, llvm::GlobPattern::create(text));
    size_t before = matched.size();
    llvm::copy_if(names, std::back_inserter(matched),
                  [&](StringRef name) { return glob.match(name); });
    if (matched.size() == before)
      return bench::makeError("no rule is named '{0}'{1}", text,
                              bench::suggestNearest(text, names));
  }
  return matched;
}
