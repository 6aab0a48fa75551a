//===- StepRecorder.h -------------------------------------------*- C++ -*-===//
//
// The steps of a traced run. Each takes a printing of the whole module, so they
// have a budget: first a step for each rewrite, then one for each pass, and
// then one for all that is left.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_STEPRECORDER_H
#define REWRITEBENCH_LIB_TRACE_STEPRECORDER_H

#include "RewriteBench/Trace/Pipeline.h"

namespace mlir::bench {

class StepRecorder {
public:
  /// Records the first step, which is the input.
  StepRecorder(ModuleOp module, const TraceOptions &options);

  /// Whether a rewrite would still get a step.
  bool wantsRewrites() const { return takesRewrites; }
  /// From now on, there are steps only for passes, at most.
  void giveUpRewrites();
  /// Whether the module, which has this fingerprint, is as the last step left
  /// it.
  bool isCurrent(uint64_t fingerprint) const { return fingerprint == last; }

  /// `rule` is null for what the pass has done between its rules.
  void recordWithinPass(StringRef pass, const std::optional<std::string> &rule);
  void beginPass(int64_t ops);
  void endPass(StringRef pass);
  /// Null if none were asked for, or the module is too large.
  std::optional<std::vector<Step>> finish();

  /// Whether no rewrite has gone without a step.
  bool isComplete() const { return !hasGivenUp; }

private:
  void record(StringRef pass, const std::optional<std::string> &rule);
  void print(StringRef pass, const std::optional<std::string> &rule);

  ModuleOp module;
  const TraceOptions &options;
  std::optional<std::vector<Step>> steps;
  bool takesRewrites = false, hasGivenUp = false, hasSkippedPasses = false;
  int64_t printedOps = 0;
  /// The last step's text.
  std::string text;
  uint64_t last = 0;
  DenseMap<Operation *, LocationAttr> names;
  DenseSet<Location> givenNames;
  /// How many names each function has had, by its symbol.
  DenseMap<StringAttr, int64_t> nameCounts;
};

/// Prints IR that a pass is in the middle of changing, and may be invalid.
std::string printMidway(ModuleOp module, OpPrintingFlags flags = {});

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_STEPRECORDER_H
