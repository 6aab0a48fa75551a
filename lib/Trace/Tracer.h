//===- Tracer.h -------------------------------------------------*- C++ -*-===//
//
// Watching a pipeline from outside, through MLIR's actions. This works on any
// pass, ours or not, and is far too slow to time.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_TRACER_H
#define REWRITEBENCH_LIB_TRACE_TRACER_H

#include "RewriteBench/Support/Failure.h"
#include "RewriteBench/Trace/Pipeline.h"

namespace mlir::bench {

/// What one walk of a module finds.
struct Survey {
  /// An action does not say whether its pattern matched, but this changes if it
  /// did.
  uint64_t fingerprint = 0;
  int64_t ops = 0;
};

/// Counts the ops within the module's functions, terminators and transform
/// scripts aside.
int64_t countOps(ModuleOp module);

/// Whether `action` is the run of a pass or an attempt of a pattern.
bool isEvent(const tracing::Action &action);

/// The name of a pattern's class, less its anonymous namespaces.
std::string shortenPatternName(StringRef whole);
constexpr StringLiteral unnamedPattern = "(unnamed)";

/// Handles the actions of the module's context for as long as it lives.
class Tracer {
public:
  struct Event {
    size_t row;
    /// False only for a failed match.
    bool didWork = true;
  };

  Tracer(ModuleOp module, const TraceOptions &options);
  Tracer(const Tracer &) = delete;
  Tracer &operator=(const Tracer &) = delete;
  ~Tracer();

  /// Counts, without times. The first row is the pass manager's.
  std::vector<LedgerRow> rows;
  /// Each action that `isEvent`, in the order in which they began.
  std::vector<Event> events;
  std::vector<Step> steps;
  /// Of the rules of our driver.
  std::map<std::string, int64_t> ruleHits;
  /// The last pass to begin.
  std::string lastPass;
  /// Why the rest of the pipeline was skipped, if it was.
  std::optional<DescribedFailure> problem;

private:
  void handle(function_ref<void()> transform, const tracing::Action &action);
  void runPass(function_ref<void()> transform, const Pass &pass);
  void runPattern(function_ref<void()> transform,
                  const tracing::Action &action);
  void recordHit(size_t row, int64_t removed);
  void recordStep(std::optional<std::string> rule);
  void recordStepWithinPass(std::optional<std::string> rule);
  size_t rowOf(const std::optional<std::string> &rule);

  ModuleOp module;
  const TraceOptions &options;
  /// Whether to look at the whole module around each attempt.
  bool isSmall;
  bool isMuted = false;
  std::map<std::pair<std::string, std::optional<std::string>>, size_t> rowIndex;

  /// The state of the pass that is running.
  bool inOurDriver = false;
  int64_t hitLimit = 0, opsRemovedByRules = 0;
  std::vector<size_t> hits;
  /// The events of the attempts that are under way, innermost last.
  SmallVector<size_t> attempts;
  /// The patterns that have just failed on one op, and the IR that they saw.
  struct Misses {
    Operation *root = nullptr;
    std::optional<OperationName> name;
    SmallVector<size_t> rows;
    Survey ir;
  } misses;

  /// The last step's text, and which op each name in it was given to.
  std::string text;
  uint64_t textFingerprint = 0;
  int64_t printedOps = 0;
  DenseMap<Location, Operation *> owners;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_TRACER_H
