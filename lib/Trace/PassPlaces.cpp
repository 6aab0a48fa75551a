#include "PassPlaces.h"

#include "RewriteBench/Trace/Pipeline.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace mlir::bench;

PassPlaces::PassPlaces(StringRef printed) {
  add(parsePipelineText(stripAnchor(printed)), std::nullopt);
}

void PassPlaces::add(ArrayRef<PipelineElement> elements,
                     const std::optional<std::string> &anchor) {
  for (const PipelineElement &element : elements) {
    if (element.isNested) {
      add(element.nested, element.name);
      continue;
    }
    runs.push_back({element.name, int64_t(places.size())});
    places.push_back({anchor});
  }
}

std::optional<size_t> PassPlaces::find(const Pass &pass, Operation *op) {
  auto [entry, isNew] = known.try_emplace(&pass);
  if (!isNew)
    return entry->second;
  std::string text;
  llvm::raw_string_ostream os(text);
  const_cast<Pass &>(pass).printAsTextualPipeline(os);
  StringRef name = StringRef(text).split('{').first;
  for (size_t index = firstOpen; index < places.size(); ++index) {
    auto &[anchor, isTaken] = places[index];
    bool fits = op ? anchor == op->getName().getStringRef() ||
                         anchor == OpPassManager::getAnyOpAnchorName()
                   : !anchor;
    if (isTaken || !fits || runs[index].pass != name)
      continue;
    isTaken = true;
    if (!op)
      firstOpen = index;
    return entry->second = index;
  }
  return std::nullopt;
}

/// What `entry` adds to a pipeline, with all the options of each pass.
static std::vector<PipelineElement> instantiate(const PassRegistryEntry &entry,
                                                StringRef options) {
  OpPassManager passes;
  if (failed(entry.addToPipeline(passes, options,
                                 [](const Twine &) { return failure(); })))
    return {};
  std::string text;
  llvm::raw_string_ostream os(text);
  passes.printAsTextualPipeline(os);
  return parsePipelineText(text).front().nested;
}

static void dropDefaultOptions(PipelineElement &element) {
  llvm::for_each(element.nested, dropDefaultOptions);
  const PassInfo *info = PassInfo::lookup(element.name);
  if (element.isNested || !info)
    return;
  for (const PipelineElement &plain : instantiate(*info, ""))
    for (const PipelineElement::Option &usual : plain.options)
      llvm::erase_if(element.options, [&](const auto &option) {
        return option.key == usual.key && option.value == usual.value;
      });
}

static std::vector<PipelineElement>
expand(std::vector<PipelineElement> elements) {
  std::vector<PipelineElement> expanded;
  for (PipelineElement &element : elements) {
    const PassPipelineInfo *info =
        element.isNested ? nullptr : PassPipelineInfo::lookup(element.name);
    if (!info) {
      element.nested = expand(std::move(element.nested));
      expanded.push_back(std::move(element));
      continue;
    }
    std::string text = printPipelineText(element);
    for (PipelineElement &part : instantiate(
             *info, StringRef(text).split('{').second.rsplit('}').first))
      dropDefaultOptions(expanded.emplace_back(std::move(part)));
  }
  return expanded;
}

std::string bench::expandPipelines(StringRef pipeline) {
  return printPipelineText(expand(parsePipelineText(stripAnchor(pipeline))));
}
