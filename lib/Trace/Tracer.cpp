#include "Tracer.h"

#include "RewriteBench/Results/RuleNames.h"
#include "RewriteBench/Support/Printable.h"
#include "Whereabouts.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

/// Budgets for inspecting the module around events, in ops visited, at about 10
/// ns each. Proofs get more, since they take far longer anyway.
static constexpr int64_t usualBudget = 4'000'000, budgetForProofs = 500'000'000;
/// MLIR keeps this action's class to itself.
static constexpr StringLiteral greedyIterationTag =
    "GreedyPatternRewriteIteration";

/// The points of a `Timeline`.
static int64_t pointBefore(size_t event) { return 2 * int64_t(event); }
static int64_t pointAfter(size_t event) { return 2 * int64_t(event) + 1; }

/// Once a part is unknown, so is the sum.
static void accumulate(std::optional<int64_t> &sum,
                       std::optional<int64_t> part) {
  sum = sum && part ? std::optional(*sum + *part) : std::nullopt;
}

std::string bench::shortenPatternName(StringRef whole) {
  std::string name = whole.str();
  for (StringRef noise : {"(anonymous namespace)::", "{anonymous}::"})
    for (size_t at = name.find(noise); at != std::string::npos;
         at = name.find(noise))
      name.erase(at, noise.size());
  return name;
}

Tracer::Tracer(ModuleOp module, const TraceOptions &options)
    : steps(module, options), module(module), options(options),
      budget(options.onStep ? budgetForProofs : usualBudget),
      pass{passManagerRow.str()} {
  rows[rowOf(std::nullopt)].attempts = 1;
  module->getContext()->registerActionHandler(
      [this](function_ref<void()> transform, const tracing::Action &action) {
        handle(transform, action);
      });
}

Tracer::~Tracer() { module->getContext()->registerActionHandler(nullptr); }

size_t Tracer::rowOf(const std::optional<std::string> &rule) {
  auto [entry, isNew] = rowIndex.try_emplace({pass.name, rule}, rows.size());
  if (isNew)
    rows.push_back({.pass = pass.name,
                    .rule = rule,
                    .hits = rule ? std::optional<int64_t>(0) : std::nullopt,
                    .opsRemoved = 0});
  return entry->second;
}

//===----------------------------------------------------------------------===//
// Looking at the module
//===----------------------------------------------------------------------===//

/// Runs the tracer's own work, which is neither timed nor traced.
void Tracer::aside(function_ref<void()> work) {
  Whereabouts::Clock clock(options.whereabouts, Whereabouts::Clock::Stopped);
  llvm::SaveAndRestore mute(isMuted, true);
  work();
}

std::optional<Survey> Tracer::look(size_t event) {
  if (budget <= 0 && !doubtedEvents.contains(event)) {
    steps.giveUpRewrites();
    return std::nullopt;
  }
  Survey found;
  aside([&] { found = survey(module); });
  budget -= found.ops + 1;
  return found;
}

void Tracer::recordStep(const std::optional<std::string> &rule) {
  if (steps.wantsRewrites())
    aside([&] { steps.recordWithinPass(pass.name, rule); });
}

void Tracer::addMoment(int64_t point, size_t row) {
  if (!options.keepsTimeline)
    return;
  timeline.points.push_back(point);
  timeline.rows.push_back(int64_t(row));
}

void Tracer::passPoint(int64_t point) {
  if (options.stopAt == point)
    aside([&] { textAtStop = printMidway(module); });
}

//===----------------------------------------------------------------------===//
// Attempts
//===----------------------------------------------------------------------===//

void Tracer::beginAttempt(size_t row, Operation *root, bool isWatched) {
  size_t event = events.size();
  events.push_back({row, /*didWork=*/false, pass.place});
  ++rows[row].attempts;
  Attempt attempt{event, root, /*isOutermost=*/isWatched && attempts.empty()};
  if (attempt.isOutermost) {
    settleFold();
    passPoint(pointBefore(event));
    attempt.before = look(event);
    // What the pass has done by itself must not be attributed to this attempt.
    // Our driver only erases dead ops, which is not worth a step.
    if (steps.wantsRewrites() && !pass.isInOurDriver &&
        !steps.isCurrent(attempt.before->fingerprint)) {
      recordStep(std::nullopt);
      // Take the fingerprint again, since recording a step names the ops.
      attempt.before = look(event);
    }
    changes.begin(root);
  }
  attempts.push_back(attempt);
  if (Whereabouts *where = options.whereabouts) {
    where->addEvents(1);
    where->setRule(*rows[row].rule);
  }
}

Tracer::Attempt Tracer::endAttempt() {
  Attempt attempt = attempts.pop_back_val();
  if (Whereabouts *where = options.whereabouts)
    where->setRule(attempts.empty()
                       ? StringRef()
                       : *rows[events[attempts.back().event].row].rule);
  return attempt;
}

void Tracer::guardAgainstCycle(size_t row) {
  if (problem || !pass.cycles || !pass.cycles->isExceededBy(row))
    return;
  std::set<std::string> names;
  for (size_t recent : pass.cycles->recent())
    names.insert(*rows[recent].rule);
  problem = {{FailureKind::NoConvergence},
             formatStr("did not converge: after {0} rewrites, these rules are "
                       "in a cycle: {1}",
                       pass.cycles->rewrites(), llvm::join(names, ", "))};
}

Tracer::Lie Tracer::lieOf(bool reportedSuccess) {
  return reportedSuccess ? &LedgerRow::falseSuccesses
                         : &LedgerRow::falseFailures;
}

void Tracer::checkHonesty(const Attempt &attempt, std::optional<bool> changed) {
  size_t row = events[attempt.event].row;
  bool succeeded = *attempt.succeeded;
  if (changed) {
    if (*changed == succeeded)
      return;
    std::optional<int64_t> &lies = rows[row].*lieOf(succeeded);
    lies = lies.value_or(0) + 1;
    if (doubtedEvents.contains(attempt.event))
      provenLies.insert(attempt.event);
    return;
  }
  // A pattern that succeeded without notifying the rewriter may have erased its
  // root.
  bool hasRoot = !succeeded || changes.claimsRootModified();
  bool seemsChanged =
      changes.changedAroundRoot() ||
      (hasRoot && fingerprintAlone(attempt.root) != attempt.rootBefore);
  if (seemsChanged != succeeded)
    ++doubts.try_emplace({row, succeeded}, Doubt{attempt.event})
          .first->second.count;
}

/// Records the outcome of a pattern's attempt, or of a region simplification.
void Tracer::settleRewrite(const Attempt &attempt) {
  size_t row = events[attempt.event].row;
  std::optional<Survey> after =
      attempt.before ? look(attempt.event) : std::nullopt;
  std::optional<bool> changed;
  if (after)
    changed = after->fingerprint != attempt.before->fingerprint;
  if (attempt.mustBeHonest && !problem)
    checkHonesty(attempt, changed);

  std::optional<bool> isHit = attempt.succeeded ? attempt.succeeded : changed;
  accumulate(rows[row].hits, isHit);
  events[attempt.event].didWork = isHit == true;
  if (isHit == true)
    guardAgainstCycle(row);
  bool mayHaveChanged =
      isHit != false || changed.value_or(changes.changedAroundRoot());
  if (!attempt.isOutermost || !mayHaveChanged)
    return;

  std::optional<int64_t> removed;
  if (after)
    removed = attempt.before->ops - after->ops;
  else if (attempt.isLogged)
    removed = changes.opsRemoved();
  accumulate(rows[row].opsRemoved, removed);
  opsAccountedFor += removed.value_or(0);
  recordStep(rows[row].rule);
  // The IR in the middle of a conversion cannot be judged.
  if (attempt.converts)
    return;
  addMoment(pointBefore(attempt.event), rowOf(std::nullopt));
  addMoment(pointAfter(attempt.event), row);
  passPoint(pointAfter(attempt.event));
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

LogicalResult Tracer::onApplyPatterns(
    PatternRewriter &rewriter, const PatternCallbacks &callbacks,
    function_ref<LogicalResult(const PatternCallbacks &)> apply) {
  if (isMuted)
    return apply(callbacks);
  Offer own{.converts = rewriter.canRecoverFromRewriteFailure()};
  llvm::SaveAndRestore forget(offer);
  std::optional<ChangeLog::Tap> tap;
  if (attempts.empty() && !own.converts)
    tap.emplace(changes, rewriter);
  auto canApply = [&](const Pattern &pattern) {
    if (callbacks.canApply && !callbacks.canApply(pattern))
      return false;
    own.pattern = &pattern;
    own.succeeded = false;
    offer = &own;
    return true;
  };
  // A conversion rolls back a successful pattern if it cannot convert the new
  // ops.
  auto onSuccess = [&](const Pattern &pattern) {
    own.succeeded =
        !callbacks.onSuccess || succeeded(callbacks.onSuccess(pattern));
    return success(*own.succeeded);
  };
  return apply({canApply, callbacks.onFailure, onSuccess});
}

/// The action gives its pattern's name only by printing it.
static std::string printPatternName(const tracing::Action &action) {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  action.print(os);
  return StringRef(printed).split("pattern: ").second.str();
}

void Tracer::runPattern(function_ref<void()> transform,
                        const tracing::Action &action) {
  const Offer *offered = std::exchange(offer, nullptr);
  std::string printed = offered ? "" : printPatternName(action);
  StringRef name = offered ? offered->pattern->getDebugName() : printed;
  // A PDL pattern has no name, and is part of the rule that wraps it.
  if (name.empty() && !attempts.empty()) {
    events.push_back(
        {events[attempts.back().event].row, /*didWork=*/true, pass.place});
    return transform();
  }
  auto [entry, isNew] = patternRows[pass.name].try_emplace(name);
  if (isNew)
    entry->second =
        rowOf(name.empty() ? unnamedPattern.str() : shortenPatternName(name));

  auto *root = cast<Operation *>(action.getContextIRUnits().front());
  beginAttempt(entry->second, root);
  if (Attempt &attempt = attempts.back(); offered) {
    attempt.converts = offered->converts;
    attempt.isLogged = attempt.isOutermost && !attempt.converts;
    // The transform dialect uses nameless PDL patterns only to find ops.
    attempt.mustBeHonest =
        attempt.isLogged && !name.empty() && isSurveyed(root, module);
    attempt.rootBefore = attempt.mustBeHonest ? fingerprintAlone(root) : 0;
  }
  transform();
  Attempt attempt = endAttempt();
  if (offered)
    attempt.succeeded = offered->succeeded;
  settleRewrite(attempt);
}

void Tracer::noteOutcome(const uop::RuleOutcomeAction &outcome) {
  if (attempts.empty())
    return;
  attempts.back().succeeded = outcome.fired;
  LedgerRow &row = rows[events[attempts.back().event].row];
  if (outcome.fired)
    ++ruleHits[*row.rule];
  else
    ++row.reasons[outcome.reason.str()];
}

//===----------------------------------------------------------------------===//
// Folds and regions
//===----------------------------------------------------------------------===//

LogicalResult Tracer::onFold(Operation *op,
                             const SmallVectorImpl<OpFoldResult> &results,
                             Work fold) {
  if (isMuted || !isInPass)
    return fold();
  // Only the greedy driver is known to replace the op with the fold's results.
  // Any other caller may ignore them.
  bool isDriven = pass.isInGreedyDriver && attempts.empty();
  if (problem)
    return isDriven || op == lastFoldedInPlace ? failure() : fold();
  auto [entry, isNew] = foldRows[pass.name].try_emplace(op->getName());
  if (isNew)
    entry->second =
        rowOf((foldRulePrefix + op->getName().getStringRef()).str());
  size_t row = entry->second;
  beginAttempt(row, op, /*isWatched=*/isDriven);
  LogicalResult result = fold();
  size_t event = endAttempt().event;
  if (failed(result))
    return result;

  events[event].didWork = true;
  ++*rows[row].hits;
  bool isInPlace = results.empty();
  bool repeats =
      std::exchange(lastFoldedInPlace, isInPlace ? op : nullptr) == op;
  if (isDriven || (isInPlace && repeats))
    guardAgainstCycle(row);
  if (!isDriven)
    return result;
  // The op is erased, and a constant is created for each attribute result.
  int64_t removed =
      isInPlace ? 0 : 1 - llvm::count_if(results, llvm::IsaPred<Attribute>);
  *rows[row].opsRemoved += removed;
  opsAccountedFor += removed;
  addMoment(pointBefore(event), rowOf(std::nullopt));
  unsettledFold = event;
  return result;
}

/// Records the last fold. The driver has replaced the folded op by the time of
/// the next event.
void Tracer::settleFold() {
  std::optional<size_t> event = std::exchange(unsettledFold, std::nullopt);
  if (!event)
    return;
  size_t row = events[*event].row;
  recordStep(rows[row].rule);
  addMoment(pointAfter(*event), row);
  passPoint(pointAfter(*event));
}

void Tracer::runGreedyIteration(function_ref<void()> transform) {
  if (!attempts.empty())
    return transform();
  llvm::SaveAndRestore within(pass.isInGreedyDriver, true);
  transform();
  settleFold();
}

LogicalResult Tracer::onSimplifyRegions(RewriterBase &rewriter, Work simplify) {
  if (isMuted || !isInPass)
    return simplify();
  if (problem)
    return failure();
  beginAttempt(rowOf(simplifyRegionsRule.str()), /*root=*/nullptr);
  std::optional<ChangeLog::Tap> tap;
  if (attempts.back().isOutermost)
    tap.emplace(changes, rewriter);
  LogicalResult result = simplify();
  Attempt attempt = endAttempt();
  attempt.succeeded = succeeded(result);
  attempt.isLogged = tap.has_value();
  settleRewrite(attempt);
  return result;
}

//===----------------------------------------------------------------------===//
// Passes
//===----------------------------------------------------------------------===//

void Tracer::runPass(function_ref<void()> transform,
                     const PassExecutionAction &run) {
  llvm::SaveAndRestore within(isInPass, true);
  const Pass &running = run.getPass();
  size_t event = events.size();
  // The adaptor that runs a nested pipeline is part of the pass manager.
  if (running.getName().contains("OpToOpPassAdaptor")) {
    events.push_back({0, /*didWork=*/true, pass.place});
    return transform();
  }
  // A pass may run a pipeline of its own, even on IR of its own.
  Operation *root = run.getOp();
  bool isOutermost = !pass.cycles;
  std::optional<uint32_t> place = pass.place;
  if (places && isOutermost)
    place = places->find(running, root == module ? nullptr : root);
  bool isStillIdle = isOutermost && place && !places->runs[*place].changed;
  Survey before = survey(root);
  int64_t accountedBefore = opsAccountedFor;
  llvm::hash_code structure =
      isStillIdle ? hashStructure(root) : llvm::hash_code(0);

  StringRef name =
      running.getArgument().empty() ? running.getName() : running.getArgument();
  llvm::SaveAndRestore outer(pass,
                             {name.str(), CycleGuard(root, before.ops), place});
  size_t row = rowOf(std::nullopt);
  events.push_back({row, /*didWork=*/true, place});
  ++rows[row].attempts;
  steps.beginPass(before.ops);
  if (options.onPass)
    options.onPass(name);
  {
    Whereabouts::Clock clock(isOutermost ? options.whereabouts : nullptr,
                             Whereabouts::Clock::Restarted);
    transform();
  }

  aside([&] {
    Survey after = survey(root);
    int64_t own = before.ops - after.ops - (opsAccountedFor - accountedBefore);
    *rows[row].opsRemoved += own;
    // An enclosing pass must not count these ops as its own work.
    opsAccountedFor += own;
    if (isStillIdle && hashStructure(root) != structure)
      places->runs[*place].changed = 1;
    if (after.fingerprint != before.fingerprint)
      steps.endPass(name);
  });
  addMoment(pointAfter(event), row);
  passPoint(pointAfter(event));
  if (std::string printed = options.takeOutput ? options.takeOutput() : "";
      !printed.empty() && !problem)
    problem = {
        {FailureKind::PrintedOutput},
        formatStr("printed to standard output: \"{0}\"",
                  firstLineOf(StringRef(printed).trim()).take_front(80))};
}

void Tracer::handle(function_ref<void()> transform,
                    const tracing::Action &action) {
  const auto *run = dyn_cast<PassExecutionAction>(&action);
  // Before the first run, initialising a pass may run others, on its own IR.
  if (isMuted || (run && events.empty() && !module->isAncestor(run->getOp()))) {
    llvm::SaveAndRestore mute(isMuted, true);
    return transform();
  }
  if (isa<ApplyPatternAction>(action))
    return problem ? void() : runPattern(transform, action);
  if (run)
    return problem || textAtStop ? void() : runPass(transform, *run);
  if (action.getTag() == greedyIterationTag)
    return runGreedyIteration(transform);
  if (const auto *start = dyn_cast<uop::ListenToRulesAction>(&action)) {
    // Our driver has a limit of its own, and could not name the rules.
    if (pass.cycles)
      pass.cycles->forbidGrowth();
    for (const std::string &rule : start->rules)
      rowOf(rule);
    pass.isInOurDriver = true;
    recordStep(std::nullopt);
  } else if (const auto *outcome = dyn_cast<uop::RuleOutcomeAction>(&action)) {
    noteOutcome(*outcome);
  }
  transform();
}
