//===- PipelineText.h -------------------------------------------*- C++ -*-===//
//
// A textual pass pipeline as a tree. MLIR's own parser creates the passes,
// which loses the names of registered pipelines, and needs every plugin loaded.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_PIPELINETEXT_H
#define REWRITEBENCH_LIB_TRACE_PIPELINETEXT_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// A pass or a registered pipeline, or else an op with a nested pipeline.
struct PipelineElement {
  struct Option {
    std::string key;
    /// As it was written, with any quotes or braces.
    std::optional<std::string> value;
  };

  std::string name;
  std::vector<Option> options;
  bool isNested = false;
  std::vector<PipelineElement> nested;
};

/// The text of each element, as it was written.
SmallVector<StringRef> splitPipelineText(StringRef text);

/// Judging the text is left to MLIR: what it would refuse gives some tree.
std::vector<PipelineElement> parsePipelineText(StringRef text);
std::string printPipelineText(ArrayRef<PipelineElement> elements);

/// `value` without the quotes or braces around it.
StringRef unwrapOptionValue(StringRef value);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_PIPELINETEXT_H
