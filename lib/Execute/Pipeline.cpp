#include "RewriteBench/Execute/Pipeline.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Lowering/Passes.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/ScopeExit.h"

#include <chrono>

using namespace mlir;
using namespace mlir::bench;

Expected<Pipeline> Pipeline::parse(MLIRContext &context, StringRef text) {
  Pipeline pipeline;
  pipeline.passes = std::make_unique<PassManager>(
      &context, ModuleOp::getOperationName(), PassManager::Nesting::Implicit);
  // People paste pipelines from mlir-opt, with the anchor.
  text = text.trim();
  if (text.ends_with(")") && text.consume_front("builtin.module("))
    text = text.drop_back();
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

Error bench::finishLowering(ModuleOp module) {
  DiagnosticCollector diagnostics(module.getContext());
  if (failed(uop::forEachStore(module, uop::lowerToIndex)) ||
      failed(verify(module)))
    return diagnostics.takeError();
  return Error::success();
}

/// Counts the ops within the module's functions, terminators aside.
static int64_t countOps(ModuleOp module) {
  int64_t count = 0;
  module.walk([&](Operation *op) {
    if (op != module && op->getParentOp() != module &&
        !op->hasTrait<OpTrait::IsTerminator>())
      ++count;
  });
  return count;
}

Expected<Lowered> Pipeline::lower(ModuleOp group) {
  MLIRContext *context = group.getContext();
  Lowered result;
  context->registerActionHandler(
      [&](function_ref<void()> transform, const tracing::Action &action) {
        result.rewrites += isa<uop::RuleFiredAction>(action) ? 1 : 0;
        transform();
      });
  llvm::scope_exit stopCounting(
      [&] { context->registerActionHandler(nullptr); });

  DiagnosticCollector diagnostics(context);
  OwningOpRef<ModuleOp> module = group.clone();
  passes->enableVerifier(true);
  // The pass manager does not verify after a pass that claims to change
  // nothing.
  if (failed(passes->run(*module)) || failed(verify(*module)))
    return withContext("failed", diagnostics.takeError());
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
    return withContext("failed", diagnostics.takeError());
  return elapsed.count();
}
