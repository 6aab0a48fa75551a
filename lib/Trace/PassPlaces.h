//===- PassPlaces.h ---------------------------------------------*- C++ -*-===//
//
// Which place in the pipeline a running pass has. MLIR keeps the passes of a
// nested pipeline to itself, so they are recognised by their names, the ops
// that they run on, and their order.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_PASSPLACES_H
#define REWRITEBENCH_LIB_TRACE_PASSPLACES_H

#include "PipelineText.h"
#include "RewriteBench/Results/Ledger.h"
#include "mlir/Pass/Pass.h"

namespace mlir::bench {

class PassPlaces {
public:
  /// `printed` is the pass manager's own text, from before its first run.
  explicit PassPlaces(StringRef printed);

  /// `op` is null for the outermost module.
  std::optional<size_t> find(const Pass &pass, Operation *op);

  /// One for each place.
  std::vector<PassRun> runs;

private:
  struct Place {
    /// The op that its pipeline is nested in, if it is nested.
    std::optional<std::string> anchor;
    bool isTaken = false;
  };

  void add(ArrayRef<PipelineElement> elements,
           const std::optional<std::string> &anchor);

  std::vector<Place> places;
  DenseMap<const Pass *, std::optional<size_t>> known;
  /// The places before this one cannot run any more.
  size_t firstOpen = 0;
};

/// `pipeline`, with each registered pipeline in it replaced by its passes.
std::string expandPipelines(StringRef pipeline);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_PASSPLACES_H
