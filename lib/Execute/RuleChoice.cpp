#include "RewriteBench/Execute/RuleChoice.h"

#include "RewriteBench/Execute/Pipeline.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::bench;

Error RuleChoice::set(ArrayRef<RuleInfo> known, ArrayRef<std::string> globs,
                      bool on) {
  auto names = llvm::map_to_vector(
      known, [](const RuleInfo &rule) { return rule.name; });
  RB_TRY_ASSIGN(std::vector<std::string> matched,
                uop::matchRuleNames(names, globs));
  for (const RuleInfo &rule : known) {
    if (!llvm::is_contained(matched, rule.name))
      continue;
    std::set<std::string> &exceptions = rule.isOptIn ? enabled : disabled;
    if (on == rule.isOptIn)
      exceptions.insert(rule.name);
    else
      exceptions.erase(rule.name);
  }
  return Error::success();
}

std::string RuleChoice::applyTo(StringRef pipeline) const {
  SmallVector<std::string> parts;
  auto addOption = [&](StringRef name, const auto &values) {
    auto quote = [](const std::string &value) {
      return value.find_first_of(" ,=") == std::string::npos
                 ? value
                 : '"' + value + '"';
    };
    if (!values.empty())
      parts.push_back(name.str() + "=" +
                      llvm::join(llvm::map_to_vector(values, quote), ","));
  };
  addOption("rules", files);
  addOption("disable", disabled);
  addOption("enable", enabled);
  if (parts.empty())
    return pipeline.str();

  std::string options = llvm::join(parts, " "), result;
  llvm::Regex ourPass(
      "(^|[(, ])uop-(graph-rewrite|views-rewrite|simplify|rules) *(\\{?)");
  bool runsFiles = false;
  for (SmallVector<StringRef> groups; ourPass.match(pipeline, &groups);) {
    runsFiles |= groups[2] != "views-rewrite";
    StringRef head = pipeline.take_front(groups[0].end() - pipeline.begin());
    result += groups[3].empty() ? formatStr("{0}{{{1}}", head.rtrim(), options)
                                : formatStr("{0}{1} ", head, options);
    pipeline = pipeline.drop_front(head.size());
  }
  result += pipeline;
  if (files.empty() || runsFiles)
    return result;
  StringRef inner = stripAnchor(result);
  return formatStr("{0}{1}uop-rules{{{2}}", inner, inner.empty() ? "" : ",",
                   options);
}
