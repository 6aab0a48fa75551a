//===- JudgeFunction.cpp --------------------------------------------------===//
//
// A function in other dialects, against itself before the pipeline.
//
//===----------------------------------------------------------------------===//

#include "Judges.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Printable.h"
#include "RewriteBench/Trace/Pipeline.h"

using namespace mlir;
using namespace mlir::bench;

FunctionOpInterface bench::findCounterpart(ModuleOp module,
                                           FunctionOpInterface kernel) {
  auto pathOf = [](Operation *op) {
    SmallVector<Attribute> names;
    for (; op->getParentOp(); op = op->getParentOp())
      names.push_back(op->getAttr(SymbolTable::getSymbolAttrName()));
    return names;
  };
  FunctionOpInterface found;
  module.walk([&](FunctionOpInterface function) {
    if (function.getName() == kernel.getName() && !function.isExternal() &&
        (!found || pathOf(function) == pathOf(kernel)))
      found = function;
  });
  return found;
}

/// Leaves `module` as it was if the pipeline fails.
static Error applyPipeline(StringRef text, OwningOpRef<ModuleOp> &module) {
  MLIRContext &context = *module->getContext();
  RB_TRY_ASSIGN(Pipeline pipeline, Pipeline::parse(context, text));
  RB_TRY_ASSIGN(Lowered lowered, pipeline.lower(*module));
  return parseModule(context, lowered.ir, "<lowered>").moveInto(module);
}

/// Whether an op that we do not know has taken the place of `kernel`.
static bool hasUnknownCounterpart(ModuleOp module, FunctionOpInterface kernel) {
  return module
      .walk([&](Operation *op) {
        bool isIt = !op->isRegistered() && op->getNumRegions() > 0 &&
                    op->getAttr(SymbolTable::getSymbolAttrName()) ==
                        kernel.getNameAttr();
        return isIt ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static std::string summaryOf(Error error) {
  return firstLineOf(toString(std::move(error))).str();
}

Error FunctionJudge::lowerAsAsked(OwningOpRef<ModuleOp> &module) const {
  if (!options.lowerWith)
    return Error::success();
  return withContext("--lower-with", applyPipeline(*options.lowerWith, module));
}

Error FunctionJudge::trust(std::optional<StringRef> pipeline) {
  reference = original->clone();
  if (pipeline)
    RB_TRY(applyPipeline(*pipeline, reference));
  RB_TRY(lowerAsAsked(reference));
  return examineReference();
}

Error FunctionJudge::examineReference() {
  FunctionOpInterface kernel = kernelOf(*original),
                      trusted = findCounterpart(*reference, kernel);
  if (!trusted)
    return makeError("the function is gone");
  return Examiner::create(kernel, trusted, seed, options.trials)
      .moveInto(examiner);
}

FunctionJudge::FunctionJudge(OwningOpRef<ModuleOp> group, uint64_t seed,
                             FunctionCheck options,
                             OwningOpRef<ModuleOp> trusted)
    : original(std::move(group)), reference(std::move(trusted)), seed(seed),
      options(std::move(options)) {
  bool isGiven = bool(reference);
  Error error = isGiven ? examineReference() : trust(std::nullopt);
  // The original's signature may have types that only its compiler knows.
  if (error && isGiven && kernelOf(*reference)) {
    consumeError(std::move(error));
    original = reference->clone();
    error = examineReference();
  }
  if (!error)
    return;
  problem = "it cannot be run: " + summaryOf(std::move(error));
  if (const std::optional<std::string> &baseline = this->options.baseline)
    trustsBaseline = !errorToBool(trust(*baseline));
}

Expected<CheckResult> FunctionJudge::examine(ModuleOp module,
                                             const Tolerance &tolerance) {
  if (OperationEquivalence::isEquivalentTo(
          module, *reference, OperationEquivalence::IgnoreLocations))
    return examiner->examineUnchanged();
  FunctionOpInterface function = findCounterpart(module, kernelOf(*original));
  if (!function && hasUnknownCounterpart(module, kernelOf(*original)))
    return makeError("the function is in a dialect that this build lacks");
  if (!function)
    return CheckResult{CheckStatus::Mismatch, "the function is gone"};
  return examiner->examine(function, tolerance);
}

CheckResult FunctionJudge::judge(OwningOpRef<ModuleOp> lowered,
                                 const Tolerance &tolerance) {
  if (!examiner)
    return {CheckStatus::Skipped, problem};
  subject = std::move(lowered);
  auto attempt = [&](bool addsBaseline) -> Expected<CheckResult> {
    OwningOpRef<ModuleOp> module = subject->clone();
    if (addsBaseline)
      RB_TRY(applyPipeline(*options.baseline, module));
    RB_TRY(lowerAsAsked(module));
    RB_TRY_ASSIGN(CheckResult result, examine(*module, tolerance));
    subject = std::move(module);
    neededBaseline = addsBaseline || trustsBaseline;
    if (trustsBaseline)
      result.reference = "baseline";
    return result;
  };
  Expected<CheckResult> result = attempt(/*addsBaseline=*/false);
  if (result)
    return *result;
  std::string reason =
      "it cannot be run after the pipeline: " + summaryOf(result.takeError());
  // Try the baseline's pipeline, which may lower what upstream's conversions
  // cannot.
  std::optional<CheckResult> again;
  if (options.baseline)
    again = expectedToOptional(attempt(/*addsBaseline=*/true));
  return again.value_or(CheckResult{CheckStatus::Skipped, reason});
}

Expected<StandAlone>
FunctionJudge::writeStandAlone(OwningOpRef<ModuleOp> lowered,
                               const Tolerance &tolerance) {
  if (judge(std::move(lowered), tolerance).status != CheckStatus::Mismatch)
    return makeError("no trial shows the fault");
  FunctionOpInterface function = findCounterpart(*subject, kernelOf(*original));
  if (!function)
    return makeError("the function is gone");
  RB_TRY_ASSIGN(StandAlone written, examiner->writeStandAlone(function));
  std::string passes;
  for (const std::optional<std::string> &first :
       {neededBaseline ? options.baseline : std::nullopt, options.lowerWith})
    if (first && !first->empty())
      passes += stripAnchor(spellOutPipeline(*first)).str() + ",";
  written.lowering = formatStr("builtin.module({0}{1})", passes,
                               stripAnchor(written.lowering));
  return written;
}
