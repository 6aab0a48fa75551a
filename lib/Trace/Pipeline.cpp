#include "RewriteBench/Trace/Pipeline.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Lowering/Passes.h"
#include "Tracer.h"

#include "mlir/IR/Verifier.h"

#include "mlir/Pass/PassRegistry.h"

#include <chrono>

using namespace mlir;
using namespace mlir::bench;

StringRef bench::stripAnchor(StringRef pipeline) {
  pipeline = pipeline.trim();
  return pipeline.ends_with(")") && pipeline.consume_front("builtin.module(")
             ? pipeline.drop_back()
             : pipeline;
}

Expected<Pipeline> Pipeline::parse(MLIRContext &context, StringRef text) {
  Pipeline pipeline;
  pipeline.passes = std::make_unique<PassManager>(
      &context, ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  text = stripAnchor(text);
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (!text.empty() && failed(parsePassPipeline(text, *pipeline.passes, os))) {
    StringRef firstLine = StringRef(problem).split('\n').first;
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

Expected<Lowered> Pipeline::lower(ModuleOp group, const TraceOptions &options) {
  DiagnosticCollector diagnostics(group.getContext());
  OwningOpRef<ModuleOp> module = group.clone();
  Lowered result;
  {
    Tracer tracer(*module, options);
    passes->enableVerifier(true);
    // The pass manager does not verify after a pass that claims to change
    // nothing.
    bool ran = succeeded(passes->run(*module)) && succeeded(verify(*module));
    if (tracer.problem)
      return makeError(tracer.problem->failure, "{0}", tracer.problem->message);
    if (!ran)
      return passFailed(diagnostics);
    for (const LedgerRow &row : tracer.rows)
      if (row.rule && result.rewrites)
        result.rewrites = row.hits ? std::optional(*result.rewrites + *row.hits)
                                   : std::nullopt;
    if (options.recordSteps)
      result.steps = std::move(tracer.steps);
  }
  result.ir = printIR(*module);
  result.ops = countOps(*module);
  RB_TRY(
      withContext("left IR that cannot be finished", finishLowering(*module)));
  result.indexIr = printIR(*module);
  return result;
}

Expected<double> Pipeline::time(ModuleOp group) {
  DiagnosticCollector diagnostics(group.getContext());
  OwningOpRef<ModuleOp> module = group.clone();
  passes->enableVerifier(false);
  auto start = std::chrono::steady_clock::now();
  LogicalResult result = passes->run(*module);
  std::chrono::duration<double, std::nano> elapsed =
      std::chrono::steady_clock::now() - start;
  if (failed(result))
    return passFailed(diagnostics);
  return elapsed.count();
}
