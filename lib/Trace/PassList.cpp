#include "RewriteBench/Trace/PassList.h"

#include "PipelineText.h"

using namespace mlir;
using namespace mlir::bench;

/// Asks `keeps` about each pass, in order.
static std::vector<PipelineElement>
filterPasses(std::vector<PipelineElement> elements,
             function_ref<bool(const PipelineElement &)> keeps) {
  std::vector<PipelineElement> kept;
  for (PipelineElement &element : elements) {
    element.nested = filterPasses(std::move(element.nested), keeps);
    if (element.isNested ? !element.nested.empty() : keeps(element))
      kept.push_back(std::move(element));
  }
  return kept;
}

std::vector<std::string> bench::listPassNames(StringRef pipeline) {
  std::vector<std::string> names;
  filterPasses(parsePipelineText(pipeline), [&](const PipelineElement &pass) {
    names.push_back(pass.name);
    return false;
  });
  return names;
}

std::string bench::withoutPasses(StringRef pipeline,
                                 ArrayRef<size_t> positions) {
  size_t position = 0;
  return printPipelineText(
      filterPasses(parsePipelineText(pipeline), [&](const PipelineElement &) {
        return !llvm::is_contained(positions, position++);
      }));
}
