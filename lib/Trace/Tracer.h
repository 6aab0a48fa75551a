//===- Tracer.h -------------------------------------------------*- C++ -*-===//
//
// Watching a pipeline from outside, through MLIR's actions and our hooks. This
// works on any pass, ours or not. Events.h says what an event is.
//
// Counting takes constant time for each event. Whatever takes a look at the
// whole module has a budget, and is left out once that is spent.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_TRACER_H
#define REWRITEBENCH_LIB_TRACE_TRACER_H

#include "ChangeLog.h"
#include "CycleGuard.h"
#include "Events.h"
#include "PassPlaces.h"
#include "RewriteBench/Results/RuleNames.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "RewriteBench/Support/Failure.h"
#include "StepRecorder.h"
#include "Survey.h"

namespace mlir::bench {

/// The name of a pattern's class, less its anonymous namespaces.
std::string shortenPatternName(StringRef whole);
constexpr StringLiteral unnamedPattern = "(unnamed)";

/// Handles the actions of the module's context for as long as it lives.
class Tracer : DriverHooks {
public:
  struct Event {
    size_t row;
    /// False only for a failed match or fold.
    bool didWork = true;
    /// That of its outermost pass, if `places` is set.
    std::optional<uint32_t> place;
  };

  /// Attempts of one pattern that seem to have misreported their outcome, going
  /// only by what they told the rewriter.
  struct Doubt {
    size_t firstEvent;
    int64_t count = 0;
  };
  /// A row's `falseSuccesses` or `falseFailures`.
  using Lie = std::optional<int64_t> LedgerRow::*;

  Tracer(ModuleOp module, const TraceOptions &options);
  ~Tracer() override;

  // These may be set before the pipeline runs.

  /// Gets the runs that change the IR.
  PassPlaces *places = nullptr;
  /// The module is compared around these, whatever the budget.
  DenseSet<size_t> doubtedEvents;

  /// Counts, without times. The first row is the pass manager's.
  std::vector<LedgerRow> rows;
  /// In the order in which they began.
  std::vector<Event> events;
  /// By row, and by whether the attempts reported success.
  std::map<std::pair<size_t, bool>, Doubt> doubts;
  /// Those of `doubtedEvents` that did misreport their outcome.
  DenseSet<size_t> provenLies;
  static Lie lieOf(bool reportedSuccess);
  /// Of the rules of our driver.
  std::map<std::string, int64_t> ruleHits;
  /// Why the rest of the pipeline was skipped, if it was.
  std::optional<DescribedFailure> problem;
  /// Set once the run has reached `TraceOptions::stopAt`.
  std::optional<std::string> textAtStop;
  Timeline timeline;
  StepRecorder steps;

private:
  /// What a driver says about the pattern that it is about to try.
  struct Offer {
    const Pattern *pattern = nullptr;
    bool converts = false;
    std::optional<bool> succeeded;
  };
  /// A pattern, a fold or a simplification that is under way.
  struct Attempt {
    size_t event;
    Operation *root;
    /// Whether it is within no other attempt, and may get a step.
    bool isOutermost;
    /// The module as the attempt began, if the budget allowed inspecting it.
    std::optional<Survey> before;
    /// What the driver says of it.
    std::optional<bool> succeeded;
    /// Whether `changes` receives its notifications.
    bool isLogged = false;
    /// A conversion keeps its changes aside, and may take them back.
    bool converts = false;
    /// Whether it must report success exactly if it changes the module.
    bool mustBeHonest = false;
    uint64_t rootBefore = 0;
  };
  /// The run of a pass that is under way.
  struct PassState {
    std::string name;
    std::optional<CycleGuard> cycles;
    std::optional<uint32_t> place;
    bool isInGreedyDriver = false, isInOurDriver = false;
  };

  void handle(function_ref<void()> transform, const tracing::Action &action);
  LogicalResult onFold(Operation *op,
                       const SmallVectorImpl<OpFoldResult> &results,
                       Work fold) override;
  LogicalResult onSimplifyRegions(RewriterBase &rewriter,
                                  Work simplify) override;
  LogicalResult onApplyPatterns(
      PatternRewriter &rewriter, const PatternCallbacks &callbacks,
      function_ref<LogicalResult(const PatternCallbacks &)> apply) override;

  void runPass(function_ref<void()> transform, const PassExecutionAction &run);
  void runPattern(function_ref<void()> transform,
                  const tracing::Action &action);
  void runGreedyIteration(function_ref<void()> transform);
  void noteOutcome(const uop::RuleOutcomeAction &outcome);

  void beginAttempt(size_t row, Operation *root, bool isWatched = true);
  Attempt endAttempt();
  void settleRewrite(const Attempt &attempt);
  void checkHonesty(const Attempt &attempt, std::optional<bool> changed);
  void settleFold();
  void guardAgainstCycle(size_t row);
  std::optional<Survey> look(size_t event);
  void recordStep(const std::optional<std::string> &rule);
  void addMoment(int64_t point, size_t row);
  void passPoint(int64_t point);
  void aside(function_ref<void()> work);
  size_t rowOf(const std::optional<std::string> &rule);

  ModuleOp module;
  const TraceOptions &options;
  bool isMuted = false, isInPass = false;
  /// The ops that may still be looked at around events.
  int64_t budget;
  int64_t opsAccountedFor = 0;
  std::map<LedgerKey, size_t> rowIndex;
  /// Quicker ways to a row, by pass.
  llvm::StringMap<llvm::StringMap<size_t>> patternRows;
  llvm::StringMap<DenseMap<OperationName, size_t>> foldRows;

  PassState pass;
  /// Innermost last.
  SmallVector<Attempt> attempts;
  Offer *offer = nullptr;
  ChangeLog changes;
  /// The event of a fold whose op the greedy driver has yet to replace.
  std::optional<size_t> unsettledFold;
  Operation *lastFoldedInPlace = nullptr;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_TRACER_H
