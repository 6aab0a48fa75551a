#include "StepRecorder.h"

#include "RewriteBench/Dialect/ModuleFile.h"
#include "Survey.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::bench;

/// The ops that may be printed before rewrites get no more steps, and before
/// passes get none.
static constexpr int64_t opsForRewrites = 50'000, opsForPasses = 200'000;
/// A module with more has no steps at all.
static constexpr int64_t maxPrintedOps = 10'000;
/// In a module with more ops, steps and calls of `onStep` come only after whole
/// passes.
static constexpr int64_t maxObservedOps = 2'000;
static constexpr StringLiteral remainingPasses = "(remaining passes)";

std::string bench::printMidway(ModuleOp module, OpPrintingFlags flags) {
  // Printing verifies first, and its complaints are not the pipeline's.
  ScopedDiagnosticHandler silence(module.getContext(),
                                  [](Diagnostic &) { return success(); });
  return printWithResources(module, flags);
}

StepRecorder::StepRecorder(ModuleOp module, const TraceOptions &options)
    : module(module), options(options) {
  if (options.recordSteps)
    steps.emplace();
  takesRewrites = steps || options.onStep;
  record("", std::nullopt);
}

void StepRecorder::giveUpRewrites() {
  takesRewrites = false;
  hasGivenUp = true;
}

void StepRecorder::print(StringRef pass,
                         const std::optional<std::string> &rule) {
  // A name that stays with its op keeps the other lines the same. Each function
  // counts for itself, so a helper has the same text in every kernel.
  module.walk([&](Operation *op) {
    if (op->getNumResults() == 0 ||
        names.lookup(op) == LocationAttr(op->getLoc()))
      return;
    Location source = op->getLoc();
    if (givenNames.contains(source))
      source = cast<NameLoc>(source).getChildLoc();
    auto function = op->getParentOfType<FunctionOpInterface>();
    int64_t number = nameCounts[function ? function.getNameAttr() : nullptr]++;
    auto name = NameLoc::get(
        StringAttr::get(op->getContext(), "v" + Twine(number)), source);
    op->setLoc(name);
    names[op] = name;
    givenNames.insert(name);
  });
  std::string now =
      printMidway(module, OpPrintingFlags().printNameLocAsPrefix());
  if (now == text)
    return;
  Step &step = steps->emplace_back(diffLines(text, now));
  step.pass = pass;
  step.rule = rule;
  text = std::move(now);
}

void StepRecorder::record(StringRef pass,
                          const std::optional<std::string> &rule) {
  if (!steps && !options.onStep)
    return;
  Survey found = survey(module);
  if (isCurrent(found.fingerprint))
    return;
  if (options.onStep)
    options.onStep(pass, rule);
  if (steps && found.ops > maxPrintedOps) {
    steps.reset();
    giveUpRewrites();
  }
  if (steps) {
    print(pass, rule);
    printedOps += found.ops;
    if (printedOps >= opsForRewrites || found.ops > maxObservedOps)
      giveUpRewrites();
  }
  last = survey(module).fingerprint;
}

void StepRecorder::recordWithinPass(StringRef pass,
                                    const std::optional<std::string> &rule) {
  if (takesRewrites)
    record(pass, rule);
}

void StepRecorder::beginPass(int64_t ops) {
  if (options.onStep && !hasGivenUp)
    takesRewrites = ops <= maxObservedOps;
}

void StepRecorder::endPass(StringRef pass) {
  hasSkippedPasses = printedOps >= opsForPasses;
  if (!hasSkippedPasses)
    record(pass, std::nullopt);
}

std::optional<std::vector<Step>> StepRecorder::finish() {
  if (hasSkippedPasses)
    record(remainingPasses, std::nullopt);
  return std::move(steps);
}
