#include "RewriteBench/Execute/Proofs.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Execute/Pipeline.h"
#include "RewriteBench/Reference/Prover.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::bench;

static void accumulate(RuleProofs &sum, const RuleProofs &part) {
  if (part.example && (!sum.example || (part.refuted > 0 && sum.refuted == 0)))
    sum.example = part.example;
  for (auto count :
       {&RuleProofs::proved, &RuleProofs::unknown, &RuleProofs::refuted})
    sum.*count += part.*count;
}

RuleProofs Proofs::total() const {
  RuleProofs sum;
  for (const RuleProofs &rule : llvm::make_second_range(rules))
    accumulate(sum, {rule.proved, rule.unknown, rule.refuted});
  return sum;
}

void Proofs::add(const Proofs &other) {
  for (const auto &[name, rule] : other.rules)
    accumulate(rules[name], rule);
}

Expected<Proofs> Pipeline::prove(ModuleOp group, double seconds,
                                 function_ref<void()> onProof) {
  MLIRContext *context = group.getContext();
  DiagnosticCollector diagnostics(context);
  OwningOpRef<ModuleOp> module = group.clone();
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
    accumulate(proofs.rules[rewrite->rule.str()],
               {status == Proof::Status::Proved,
                status == Proof::Status::Unknown,
                status == Proof::Status::Refuted, detail});
    onProof();
  });
  llvm::scope_exit stopListening(
      [&] { context->registerActionHandler(nullptr); });
  if (failed(passes->run(*module)))
    return withContext("failed", diagnostics.takeError());
  return proofs;
}
