//===- Prove.cpp ----------------------------------------------------------===//
//
// Holding each integer rewrite of a pipeline against Z3.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Reference/Prover.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "RewriteBench/Trace/Pipeline.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::bench;

Expected<Proofs> Pipeline::prove(ModuleOp group, double seconds,
                                 function_ref<void()> onProof) {
  MLIRContext *context = group.getContext();
  DiagnosticCollector diagnostics(context);
  OwningOpRef<ModuleOp> module = prepareRun(group);
  // Starting Z3 takes longer than lowering a kernel that needs no proof.
  std::optional<Prover> prover;
  Proofs proofs;
  context->registerActionHandler([&](function_ref<void()> transform,
                                     const tracing::Action &action) {
    const auto *rewrite = dyn_cast<uop::ReplaceValueAction>(&action);
    if (!rewrite || !Prover::appliesTo(rewrite->op))
      return transform();
    if (!prover)
      prover.emplace(seconds);
    auto [status, detail] = prover->proveEqual(rewrite->op, rewrite->operands,
                                               rewrite->replacement);
    proofs.add(
        {{{rewrite->rule.str(),
           {status == Proof::Status::Proved, status == Proof::Status::Unknown,
            status == Proof::Status::Refuted, detail}}}});
    onProof();
  });
  llvm::scope_exit stopListening(
      [&] { context->registerActionHandler(nullptr); });
  if (failed(passes->run(*module)))
    return withContext("failed", diagnostics.takeError());
  return proofs;
}
