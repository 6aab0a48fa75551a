#include "Tracer.h"

#include "RewriteBench/Dialect/ModuleFile.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "RewriteBench/Support/Printable.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

/// Looking at the module around each attempt takes quadratic time.
static constexpr int64_t maxWatchedOps = 2000;
static constexpr size_t maxRuleSteps = 1000;
/// A brief trace prints about this many ops for the steps of rewrites.
static constexpr int64_t briefPrintedOps = 50'000;

namespace {
/// Walks a module around every attempt of a pattern, so it uses neither
/// `Operation::walk` nor `OperationFingerPrint`, which are many times slower.
class Surveyor {
public:
  Survey result;

  void visit(Operation &op, bool isInModule) {
    add(&op);
    add(op.getName().getAsOpaquePointer());
    add(op.getBlock());
    add(op.getRawDictionaryAttrs().getAsOpaquePointer());
    addProperties(op);
    for (OpOperand &operand : op.getOpOperands())
      add(operand.get().getAsOpaquePointer());
    for (unsigned index = 0; index < op.getNumResults(); ++index)
      add(op.getResult(index).getType().getAsOpaquePointer());
    for (BlockOperand &successor : op.getBlockOperands())
      add(successor.get());
    result.fingerprint *= 0x9E3779B97F4A7C15;
    if (!isInModule && (&op != &op.getBlock()->back() ||
                        !op.hasTrait<OpTrait::IsTerminator>()))
      ++result.ops;

    for (Region &region : op.getRegions()) {
      bool isModule = isa<ModuleOp>(op);
      for (Block &block : region)
        for (Operation &child : block)
          if (!isModule || !isTransformScript(&child))
            visit(child, isModule);
    }
  }

private:
  void add(uint64_t word) {
    result.fingerprint = llvm::rotl(result.fingerprint, 23) + word;
  }
  void add(const void *pointer) { add(reinterpret_cast<uintptr_t>(pointer)); }

  /// Most properties are one or two attributes, whose bytes say all.
  void addProperties(Operation &op) {
    size_t words = op.getPropertiesStorageSize() / sizeof(uint64_t);
    if (words > 2)
      return add(op.hashProperties());
    const auto *bytes = op.getPropertiesStorage().as<const char *>();
    for (size_t word = 0; word < words; ++word)
      add(llvm::support::endian::read64le(bytes + word * sizeof(uint64_t)));
  }
};
} // namespace

static Survey survey(ModuleOp module) {
  Surveyor surveyor;
  surveyor.visit(*module, /*isInModule=*/true);
  return surveyor.result;
}

int64_t bench::countOps(ModuleOp module) { return survey(module).ops; }

bool bench::isEvent(const tracing::Action &action) {
  return isa<ApplyPatternAction, PassExecutionAction>(action);
}

/// The action gives its pattern's name only by printing it.
std::string bench::shortenPatternName(StringRef whole) {
  std::string name = whole.str();
  for (StringRef noise : {"(anonymous namespace)::", "{anonymous}::"})
    for (size_t at = name.find(noise); at != std::string::npos;
         at = name.find(noise))
      name.erase(at, noise.size());
  return name;
}

static std::string patternName(const tracing::Action &action) {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  action.print(os);
  return shortenPatternName(StringRef(printed).split("pattern: ").second);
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
  if (options.onStep) {
    options.onStep(lastPass, rule);
    textFingerprint = survey(module).fingerprint;
  }
  if (!options.recordSteps)
    return;
  // A name that stays with its op keeps the other lines the same.
  module.walk([&](Operation *op) {
    if (op->getNumResults() == 0 || owners.lookup(op->getLoc()) == op)
      return;
    Location source = op->getLoc();
    if (owners.contains(source))
      source = cast<NameLoc>(source).getChildLoc();
    op->setLoc(NameLoc::get(
        StringAttr::get(op->getContext(), "v" + Twine(owners.size())), source));
    owners[op->getLoc()] = op;
  });
  // Printing verifies first, and its complaints are not the pipeline's.
  ScopedDiagnosticHandler silence(module.getContext(),
                                  [](Diagnostic &) { return success(); });
  std::string now =
      printWithResources(module, OpPrintingFlags().printNameLocAsPrefix());
  Survey printed = survey(module);
  textFingerprint = printed.fingerprint;
  printedOps += printed.ops;
  if (now == text)
    return;
  Step &step = steps.emplace_back(diffLines(std::exchange(text, now), now));
  step.pass = lastPass;
  step.rule = std::move(rule);
}

void Tracer::recordStepWithinPass(std::optional<std::string> rule) {
  if ((!options.recordSteps && !options.onStep) ||
      steps.size() >= maxRuleSteps ||
      (options.isBrief && printedOps >= briefPrintedOps))
    return;
  recordStep(std::move(rule));
  // Printing must not count against the time limit of the pass.
  if (options.onPass)
    options.onPass(lastPass);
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
  misses = {};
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
                  firstLineOf(StringRef(printed).trim()).take_front(80))};
}

void Tracer::recordHit(size_t row, int64_t removed) {
  rows[row].hits = rows[row].hits.value_or(0) + 1;
  if (isSmall && attempts.empty()) {
    rows[row].opsRemoved = rows[row].opsRemoved.value_or(0) + removed;
    opsRemovedByRules += removed;
    recordStepWithinPass(rows[row].rule);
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
  size_t row = rowOf(name.empty() ? unnamedPattern.str() : name),
         event = events.size();
  ++rows[row].attempts;
  events.push_back({row, /*didWork=*/false});

  // A driver tries each pattern on an op in turn, and changes nothing until it
  // moves to another op or starts on this one again.
  auto *root = cast<Operation *>(action.getContextIRUnits().front());
  Misses run = std::exchange(misses, {});
  if (run.root != root || run.name != root->getName() ||
      llvm::is_contained(run.rows, row))
    run = {root, root->getName(), {}, isSmall ? survey(module) : Survey()};

  bool compares = isSmall && !inOurDriver;
  // A fold raises no action, and must not be attributed to this pattern.
  if (compares && attempts.empty() && run.ir.fingerprint != textFingerprint)
    recordStepWithinPass(std::nullopt);
  int64_t opsBefore = run.ir.ops;
  attempts.push_back(event);
  transform();
  attempts.pop_back();

  bool &didWork = events[event].didWork;
  Survey after = compares || (isSmall && didWork) ? survey(module) : run.ir;
  didWork |= after.fingerprint != run.ir.fingerprint;
  run.rows.push_back(row);
  misses = didWork ? Misses() : std::move(run);
  if (didWork)
    recordHit(row, opsBefore - after.ops);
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
    if (outcome->fired)
      ++ruleHits[*rows[event.row].rule];
    else
      ++rows[event.row].reasons[outcome->reason.str()];
  }
  transform();
}
