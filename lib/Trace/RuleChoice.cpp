#include "RewriteBench/Trace/RuleChoice.h"

#include "PipelineText.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "RewriteBench/Trace/Pipeline.h"
#include "llvm/ADT/StringExtras.h"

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

/// Gives `options` to each of our passes in `elements`, and returns the names
/// of those passes.
static std::set<std::string>
addOptions(MutableArrayRef<PipelineElement> elements,
           ArrayRef<PipelineElement::Option> options) {
  constexpr std::array ours{"uop-graph-rewrite", "uop-views-rewrite",
                            "uop-simplify", "uop-rules"};
  std::set<std::string> found;
  for (PipelineElement &element : elements) {
    found.merge(addOptions(element.nested, options));
    // Some passes, such as composite-fixed-point-pass, run a pipeline.
    for (auto &[key, value] : element.options) {
      if (!value || !StringRef(key).contains("pipeline"))
        continue;
      auto inner = parsePipelineText(unwrapOptionValue(*value));
      if (auto names = addOptions(inner, options); !names.empty()) {
        value = "{" + printPipelineText(inner) + "}";
        found.merge(names);
      }
    }
    if (llvm::is_contained(ours, element.name)) {
      element.options.insert(element.options.begin(), options.begin(),
                             options.end());
      found.insert(element.name);
    }
  }
  return found;
}

std::string RuleChoice::applyTo(StringRef pipeline) const {
  std::vector<PipelineElement::Option> options;
  auto addList = [&](StringRef key, const auto &values) {
    auto quote = [](const std::string &value) {
      return value.find_first_of(" ,=") == std::string::npos
                 ? value
                 : '"' + value + '"';
    };
    if (!values.empty())
      options.push_back(
          {key.str(), llvm::join(llvm::map_to_vector(values, quote), ",")});
  };
  addList("rules", files);
  addList("disable", disabled);
  addList("enable", enabled);
  if (options.empty())
    return pipeline.str();

  std::vector<PipelineElement> elements = parsePipelineText(pipeline);
  std::set<std::string> passes = addOptions(elements, options);
  std::string text = printPipelineText(elements);
  // This one runs only the built-in rules on views.
  passes.erase("uop-views-rewrite");
  if (files.empty() || !passes.empty())
    return text;
  elements = parsePipelineText(stripAnchor(text));
  elements.push_back({"uop-rules", options});
  return printPipelineText(elements);
}
