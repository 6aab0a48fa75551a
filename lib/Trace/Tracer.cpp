#include "Tracer.h"

#include "RewriteBench/Rewrite/RuleDriver.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

/// Looking at the module around each attempt takes quadratic time.
static constexpr int64_t maxWatchedOps = 2000;
static constexpr size_t maxRuleSteps = 1000;

int64_t bench::countOps(ModuleOp module) {
  int64_t count = 0;
  module.walk([&](Operation *op) {
    if (op != module && op->getParentOp() != module &&
        !op->hasTrait<OpTrait::IsTerminator>())
      ++count;
  });
  return count;
}

bool bench::isEvent(const tracing::Action &action) {
  return isa<ApplyPatternAction, PassExecutionAction>(action);
}

/// An action does not say whether its pattern matched, but this changes if it
/// did. `OperationFingerPrint` does the same with a much slower hash.
static llvm::hash_code fingerprint(ModuleOp module) {
  llvm::hash_code hash(0);
  module.walk([&](Operation *op) {
    hash = llvm::hash_combine(hash, op, op->getName(), op->getBlock(),
                              op->getRawDictionaryAttrs(), op->hashProperties(),
                              llvm::hash_combine_range(op->getOperands()),
                              llvm::hash_combine_range(op->getResultTypes()),
                              llvm::hash_combine_range(op->getSuccessors()));
  });
  return hash;
}

/// The action gives its pattern's name only by printing it.
static std::string patternName(const tracing::Action &action) {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  action.print(os);
  std::string name = StringRef(printed).split("pattern: ").second.str();
  for (StringRef noise : {"(anonymous namespace)::", "{anonymous}::"})
    for (size_t at = name.find(noise); at != std::string::npos;
         at = name.find(noise))
      name.erase(at, noise.size());
  return name;
}

Tracer::Tracer(ModuleOp module, const TraceOptions &options)
    : lastPass(passManagerRow), module(module), options(options),
      isSmall(countOps(module) <= maxWatchedOps) {
  rows[rowOf(std::nullopt)].attempts = 1;
  lastPass.clear();
  recordStep(std::nullopt);
  module->getContext()->registerActionHandler(
      [this](function_ref<void()> transform, const tracing::Action &action) {
        handle(transform, action);
      });
}

Tracer::~Tracer() { module->getContext()->registerActionHandler(nullptr); }

size_t Tracer::rowOf(const std::optional<std::string> &rule) {
  auto [entry, isNew] = rowIndex.try_emplace({lastPass, rule}, rows.size());
  if (isNew) {
    LedgerRow &row = rows.emplace_back(LedgerRow{lastPass, rule});
    if (rule && (isSmall || inOurDriver))
      row.hits = 0;
    if (!rule || isSmall)
      row.opsRemoved = 0;
  }
  return entry->second;
}

void Tracer::recordStep(std::optional<std::string> rule) {
  if (!options.recordSteps)
    return;
  // A name that stays with its op keeps the other lines the same.
  module.walk([&](Operation *op) {
    if (op->getNumResults() == 0 || owners.lookup(op->getLoc()) == op)
      return;
    op->setLoc(NameLoc::get(
        StringAttr::get(op->getContext(), "v" + Twine(owners.size()))));
    owners[op->getLoc()] = op;
  });
  std::string now;
  llvm::raw_string_ostream os(now);
  // Printing verifies first, and its complaints are not the pipeline's.
  ScopedDiagnosticHandler silence(module.getContext(),
                                  [](Diagnostic &) { return success(); });
  module->print(os, OpPrintingFlags().useLocalScope().printNameLocAsPrefix());
  textHash = fingerprint(module);
  if (now == text)
    return;
  Step &step = steps.emplace_back(diffLines(std::exchange(text, now), now));
  step.pass = lastPass;
  step.rule = std::move(rule);
}

void Tracer::runPass(function_ref<void()> transform, const Pass &pass) {
  // The adaptor that runs a nested pipeline is part of the pass manager.
  if (pass.getName().contains("OpToOpPassAdaptor")) {
    events.push_back({0});
    return transform();
  }
  std::string name =
      (pass.getArgument().empty() ? pass.getName() : pass.getArgument()).str();
  lastPass = name;
  if (options.onPass)
    options.onPass(name);
  int64_t ops = countOps(module), removedBefore = opsRemovedByRules;
  isSmall = ops <= maxWatchedOps;
  hitLimit = 1000 + 50 * ops;
  hits.clear();
  size_t row = rowOf(std::nullopt);
  events.push_back({row});

  transform();
  inOurDriver = false;
  lastPass = name;
  ++rows[row].attempts;
  int64_t own = ops - countOps(module) - (opsRemovedByRules - removedBefore);
  *rows[row].opsRemoved += own;
  // To a pass that ran this one, all of it was done by others.
  opsRemovedByRules += own;
  recordStep(std::nullopt);
  if (std::string printed = options.takeOutput ? options.takeOutput() : "";
      !printed.empty() && !problem)
    problem = {
        {FailureKind::PrintedOutput},
        formatStr("printed to standard output: \"{0}\"",
                  StringRef(printed).trim().split('\n').first.take_front(80))};
}

void Tracer::recordHit(size_t row, int64_t opsBefore) {
  rows[row].hits = rows[row].hits.value_or(0) + 1;
  if (isSmall && attempts.empty()) {
    int64_t removed = opsBefore - countOps(module);
    rows[row].opsRemoved = rows[row].opsRemoved.value_or(0) + removed;
    opsRemovedByRules += removed;
    if (steps.size() < maxRuleSteps)
      recordStep(rows[row].rule);
  }
  hits.push_back(row);
  if (int64_t(hits.size()) < hitLimit)
    return;
  std::set<std::string> names;
  for (size_t recent : ArrayRef(hits).take_back(200))
    names.insert(*rows[recent].rule);
  problem = {{FailureKind::NoConvergence},
             formatStr("did not converge: after {0} rewrites, these rules are "
                       "in a cycle: {1}",
                       hits.size(), llvm::join(names, ", "))};
}

void Tracer::runPattern(function_ref<void()> transform,
                        const tracing::Action &action) {
  std::string name = patternName(action);
  // A PDL pattern has no name, and is part of the rule that wraps it.
  if (name.empty() && !attempts.empty()) {
    events.push_back({events[attempts.back()].row});
    return transform();
  }
  size_t row = rowOf(name.empty() ? "(unnamed)" : name), event = events.size();
  ++rows[row].attempts;
  events.push_back({row, /*didWork=*/false});

  bool compares = isSmall && !inOurDriver;
  llvm::hash_code before = compares ? fingerprint(module) : llvm::hash_code(0);
  // A fold raises no action, and must not be attributed to this pattern.
  if (compares && attempts.empty() && before != textHash &&
      steps.size() < maxRuleSteps)
    recordStep(std::nullopt);
  int64_t opsBefore = isSmall ? countOps(module) : 0;
  attempts.push_back(event);
  transform();
  attempts.pop_back();
  if (compares)
    events[event].didWork = fingerprint(module) != before;
  if (events[event].didWork)
    recordHit(row, opsBefore);
}

void Tracer::handle(function_ref<void()> transform,
                    const tracing::Action &action) {
  const auto *run = dyn_cast<PassExecutionAction>(&action);
  // Before the first run, initialising a pass may run others, on its own IR.
  if (isMuted || (run && events.empty() && !module->isAncestor(run->getOp()))) {
    llvm::SaveAndRestore mute(isMuted, true);
    return transform();
  }
  if (problem && isEvent(action))
    return;
  if (run)
    return runPass(transform, run->getPass());
  if (isa<ApplyPatternAction>(action))
    return runPattern(transform, action);
  if (const auto *start = dyn_cast<uop::ListenToRulesAction>(&action)) {
    inOurDriver = true;
    for (const std::string &rule : start->rules)
      rowOf(rule);
    recordStep(std::nullopt);
  } else if (const auto *outcome = dyn_cast<uop::RuleOutcomeAction>(&action)) {
    Event &event = events[attempts.back()];
    event.didWork = outcome->fired;
    if (!outcome->fired)
      ++rows[event.row].reasons[outcome->reason.str()];
  }
  transform();
}
