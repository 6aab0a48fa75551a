#include "RewriteBench/Trace/Pipeline.h"

#include "PipelineText.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Lowering/Passes.h"
#include "RewriteBench/Results/RuleNames.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Printable.h"
#include "Tracer.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"

#include <chrono>

using namespace mlir;
using namespace mlir::bench;

StringRef bench::stripAnchor(StringRef pipeline) {
  pipeline = pipeline.trim();
  auto [anchor, inside] = pipeline.split('(');
  bool isAnchored = anchor.rtrim() == ModuleOp::getOperationName() &&
                    splitPipelineText(pipeline).size() == 1 &&
                    inside.consume_back(")");
  return isAnchored ? inside.trim() : pipeline;
}

/// Adds one element of a pipeline's text. MLIR's parser would turn off the
/// implicit nesting of `passes`, so a pass is added as mlir-opt adds a flag.
static LogicalResult addElement(StringRef element, OpPassManager &passes,
                                raw_ostream &errors) {
  auto [name, options] = element.split('{');
  const PassRegistryEntry *entry = PassPipelineInfo::lookup(name.rtrim());
  if (!entry)
    entry = PassInfo::lookup(name.rtrim());
  if (!entry || (name != element && !options.consume_back("}")))
    return parsePassPipeline(element, passes, errors);
  auto report = [&](const Twine &message) {
    errors << message << '\n';
    return failure();
  };
  if (failed(entry->addToPipeline(passes, options.trim(), report)))
    return report("failed to add `" + name + "` with options `" + options +
                  "`");
  return success();
}

/// `element`, nested in the op that it runs on if it is a pass that needs that.
static std::string nestElement(StringRef element) {
  OpPassManager alone;
  if (!PassInfo::lookup(element.split('{').first.rtrim()) ||
      failed(addElement(element, alone, llvm::nulls())))
    return element.str();
  StringRef anchor =
      alone.begin()->getOpName().value_or(ModuleOp::getOperationName());
  return anchor == ModuleOp::getOperationName()
             ? element.str()
             : formatStr("{0}({1})", anchor, element);
}

std::string bench::spellOutPipeline(StringRef pipeline) {
  auto elements = llvm::map_to_vector(splitPipelineText(stripAnchor(pipeline)),
                                      nestElement);
  return formatStr("{0}({1})", ModuleOp::getOperationName(),
                   llvm::join(elements, ","));
}

/// A pass manager remembers the name of its op, which MLIR frees if the op is
/// registered later.
static void loadAnchorDialects(MLIRContext &context,
                               ArrayRef<PipelineElement> elements) {
  for (const PipelineElement &element : elements) {
    if (element.isNested)
      context.getOrLoadDialect(StringRef(element.name).split('.').first);
    loadAnchorDialects(context, element.nested);
  }
}

Expected<Pipeline> Pipeline::parse(MLIRContext &context, StringRef text) {
  Pipeline pipeline;
  pipeline.passes = std::make_unique<PassManager>(
      &context, ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  for (StringRef element : splitPipelineText(stripAnchor(text))) {
    std::string problem;
    llvm::raw_string_ostream os(problem);
    if (succeeded(addElement(element, *pipeline.passes, os)))
      continue;
    StringRef firstLine = firstLineOf(problem);
    return makeError("{0}", firstLine.contains("error: ")
                                ? firstLine.split("error: ").second
                                : firstLine);
  }
  // Loading dialects is no part of any sample, not even a cold one.
  DialectRegistry needed;
  pipeline.passes->getDependentDialects(needed);
  context.appendDialectRegistry(needed);
  for (StringRef dialect : needed.getDialectNames())
    context.getOrLoadDialect(dialect);
  llvm::raw_string_ostream os(pipeline.printed);
  pipeline.passes->printAsTextualPipeline(os);
  loadAnchorDialects(context, parsePipelineText(pipeline.printed));
  return pipeline;
}

Error Pipeline::initialize() {
  MLIRContext *context = passes->getContext();
  DiagnosticCollector diagnostics(context);
  OwningOpRef<ModuleOp> empty = ModuleOp::create(UnknownLoc::get(context));
  // Only a run initialises the passes, so make one in which they are skipped.
  context->registerActionHandler(
      [&](function_ref<void()> transform, const tracing::Action &action) {
        const auto *run = dyn_cast<PassExecutionAction>(&action);
        if (!run || run->getOp() != *empty)
          transform();
      });
  LogicalResult result = passes->run(*empty);
  context->registerActionHandler(nullptr);
  return failed(result) ? diagnostics.takeError() : Error::success();
}

OwningOpRef<ModuleOp> Pipeline::prepareRun(ModuleOp group) {
  // `transform-preload-library` leaves its scripts in the dialect.
  if (auto *dialect =
          group.getContext()->getLoadedDialect<transform::TransformDialect>())
    if (ModuleOp library = dialect->getLibraryModule())
      library.getBody()->clear();
  return group.clone();
}

Error bench::finishLowering(ModuleOp module) {
  DiagnosticCollector diagnostics(module.getContext());
  if (failed(uop::forEachStore(module, uop::lowerToIndex)) ||
      failed(verify(module)))
    return diagnostics.takeError();
  return Error::success();
}

static Error passFailed(DiagnosticCollector &diagnostics) {
  return withKind(FailureKind::PassFailed,
                  withContext("failed", diagnostics.takeError()));
}

Ledger Pipeline::takeLedger(Tracer &tracer, ModuleOp group,
                            Whereabouts *whereabouts) {
  Ledger ledger{std::move(tracer.rows)};
  if (tracer.doubts.empty())
    return ledger;
  // A pattern may have changed the IR without the rewriter. Run again, and
  // compare the whole module around each pattern's first doubtful attempt. That
  // decides for all its doubtful attempts.
  OwningOpRef<ModuleOp> module = prepareRun(group);
  TraceOptions options{.whereabouts = whereabouts};
  Tracer again(*module, options);
  for (const auto &[key, doubt] : tracer.doubts)
    again.doubtedEvents.insert(doubt.firstEvent);
  if (failed(passes->run(*module)) ||
      again.events.size() != tracer.events.size())
    return ledger;
  for (const auto &[key, doubt] : tracer.doubts) {
    auto [row, succeeded] = key;
    std::optional<int64_t> &lies = ledger.rows[row].*Tracer::lieOf(succeeded);
    if (again.provenLies.contains(doubt.firstEvent))
      lies = lies.value_or(0) + doubt.count;
  }
  return ledger;
}

/// How many times a pattern changed the IR, if that is known.
static std::optional<int64_t> countRewrites(const Ledger &ledger) {
  int64_t rewrites = 0;
  for (const LedgerRow &row : ledger.rows) {
    if (!row.rule || !namesPattern(*row.rule))
      continue;
    if (!row.hits)
      return std::nullopt;
    rewrites += *row.hits;
  }
  return rewrites;
}

Expected<Lowered> Pipeline::lower(ModuleOp group, const TraceOptions &options) {
  DiagnosticCollector diagnostics(group.getContext());
  OwningOpRef<ModuleOp> module = prepareRun(group);
  Lowered result;
  {
    Tracer tracer(*module, options);
    passes->enableVerifier(true);
    // The pass manager does not verify after a pass that claims to change
    // nothing.
    bool ran = succeeded(passes->run(*module)) && succeeded(verify(*module));
    if (tracer.textAtStop)
      return Lowered{.ir = std::move(*tracer.textAtStop)};
    if (tracer.problem)
      return makeError(tracer.problem->failure, "{0}", tracer.problem->message);
    if (!ran)
      return passFailed(diagnostics);
    if (options.stopAt)
      return makeError("does not repeat itself");
    result.ruleHits = std::move(tracer.ruleHits);
    result.steps = tracer.steps.finish();
    if (options.keepsTimeline && !tracer.steps.isComplete())
      result.timeline = std::move(tracer.timeline);
    result.ledger = takeLedger(tracer, group, options.whereabouts);
  }
  result.rewrites = countRewrites(*result.ledger);
  result.ir = result.indexIr = printIR(*module);
  result.ops = countOps(*module);
  if (!isKernelGroup(*module))
    return result;
  RB_TRY(
      withContext("left IR that cannot be finished", finishLowering(*module)));
  result.indexIr = printIR(*module);
  return result;
}

Expected<double> Pipeline::time(ModuleOp group) {
  std::chrono::duration<double, std::nano> elapsed{};
  RB_TRY(run(group, [&](ModuleOp, function_ref<void()> runPasses) {
    auto start = std::chrono::steady_clock::now();
    runPasses();
    elapsed = std::chrono::steady_clock::now() - start;
  }));
  return elapsed.count();
}

Error Pipeline::run(ModuleOp group,
                    function_ref<void(ModuleOp, function_ref<void()>)> around) {
  DiagnosticCollector diagnostics(group.getContext());
  OwningOpRef<ModuleOp> module = prepareRun(group);
  passes->enableVerifier(false);
  LogicalResult result = failure();
  around(*module, [&] { result = passes->run(*module); });
  return failed(result) ? passFailed(diagnostics) : Error::success();
}
