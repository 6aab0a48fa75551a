//===- Prove.cpp ----------------------------------------------------------===//
//
// Proving each integer rewrite of a pipeline with Z3.
//
// On a uop kernel, our drivers announce each value that a rule replaces. On
// other IR, the module after each step must refine the module before it.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Reference/Prover.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "RewriteBench/Schedule/Functions.h"
#include "Tracer.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct ProofSession {
  /// Starting Z3 takes longer than lowering a kernel that needs no proof.
  Prover &prover() { return started ? *started : started.emplace(seconds); }

  void record(const std::string &key, const Proof &proof) {
    using enum Proof::Status;
    RuleProofs one{proof.status == Proved, proof.status == Unknown,
                   proof.status == Refuted, proof.detail};
    if (proof.status == NotAttempted)
      one.notAttempted = 1;
    proofs.add({{{key, one}}});
  }

  double seconds;
  function_ref<void()> onProof;
  Proofs proofs;
  std::optional<Prover> started;
};

/// A copy of a module that a pipeline is changing.
struct Snapshot {
  explicit Snapshot(ModuleOp live)
      : module(cast<ModuleOp>(live->clone(mapping))) {}

  /// Whether `live` has gained ops, and still has all that it had.
  bool isPartOf(ModuleOp live) const;

  IRMapping mapping;
  OwningOpRef<ModuleOp> module;
};

class StepProver {
public:
  StepProver(ModuleOp module, ProofSession &session)
      : module(module), session(session),
        last(std::make_shared<Snapshot>(module)), passInput(last) {}

  void onStep(StringRef pass, const std::optional<std::string> &rule);
  void settlePending(bool isProved);

private:
  ModuleOp module;
  ProofSession &session;
  std::shared_ptr<Snapshot> last, passInput;
  std::string lastPass;
  /// The rules since `last` whose rewrites are not yet complete, as those of a
  /// dialect conversion are not until it ends.
  std::vector<std::string> pending;
};
} // namespace

bool Snapshot::isPartOf(ModuleOp live) const {
  size_t kept = 0, all = 0;
  live.walk([&](Operation *op) {
    Operation *old = mapping.lookupOrNull(op);
    ++all;
    kept += old && old->getName() == op->getName() &&
            old->getAttrDictionary() == op->getAttrDictionary() &&
            llvm::equal(old->getResultTypes(), op->getResultTypes()) &&
            llvm::equal(old->getOperands(), op->getOperands(),
                        [&](Value was, Value now) {
                          return was == mapping.lookupOrNull(now);
                        });
  });
  return kept == mapping.getOperationMap().size() && kept < all;
}

void StepProver::settlePending(bool isProved) {
  for (const std::string &rule : std::exchange(pending, {}))
    session.record(rule, isProved
                             ? Proof{Proof::Status::Proved}
                             : Proof{Proof::Status::NotAttempted,
                                     "it is one of several that act together"});
}

void StepProver::onStep(StringRef pass,
                        const std::optional<std::string> &rule) {
  if (std::exchange(lastPass, pass.str()) != pass)
    passInput = last;
  if (OperationEquivalence::isEquivalentTo(
          *last->module, module, OperationEquivalence::IgnoreLocations))
    return;
  DiagnosticCollector ignored(module.getContext());
  if (failed(verify(module)) || (rule && last->isPartOf(module))) {
    if (rule)
      pending.push_back(*rule);
    return;
  }
  Prover &prover = session.prover();
  Proof proof = prover.proveRefines(*last->module, module,
                                    last->mapping.getOperationMap());
  // A rewrite may rely on facts that the pass learned from ops which it has
  // since erased. So also try the proof from the pass's input.
  if (proof.status == Proof::Status::Refuted && passInput != last) {
    session.onProof();
    if (prover.proveRefines(*passInput->module, module).status ==
        Proof::Status::Proved)
      proof = {Proof::Status::Proved};
  }
  session.record(Proofs::keyOf(pass, pending.empty() ? rule : std::nullopt),
                 proof);
  if (rule && !pending.empty())
    pending.push_back(*rule);
  settlePending(proof.status == Proof::Status::Proved);
  last = std::make_shared<Snapshot>(module);
  session.onProof();
}

static LogicalResult proveSteps(PassManager &passes, ModuleOp module,
                                ProofSession &session) {
  StepProver steps(module, session);
  TraceOptions options{.onStep = std::bind_front(&StepProver::onStep, &steps)};
  Tracer tracer(module, options);
  LogicalResult result = passes.run(module);
  steps.settlePending(/*isProved=*/false);
  return result;
}

static LogicalResult proveReplacements(PassManager &passes, ModuleOp module,
                                       ProofSession &session) {
  MLIRContext *context = module.getContext();
  bool ranOurDriver = false;
  context->registerActionHandler([&](function_ref<void()> transform,
                                     const tracing::Action &action) {
    ranOurDriver |= isa<uop::ListenToRulesAction>(action);
    if (const auto *run = dyn_cast<PassExecutionAction>(&action);
        run && !run->getPass().getArgument().empty()) {
      OperationFingerPrint before(module);
      ranOurDriver = false;
      transform();
      if (!ranOurDriver && before != OperationFingerPrint(module))
        session.record(
            Proofs::keyOf(run->getPass().getArgument(), std::nullopt),
            {Proof::Status::NotAttempted});
      return;
    }
    const auto *rewrite = dyn_cast<uop::ReplaceValueAction>(&action);
    if (!rewrite)
      return transform();
    if (!Prover::appliesTo(rewrite->op))
      return session.record(rewrite->rule.str(), {Proof::Status::NotAttempted});
    session.record(rewrite->rule.str(),
                   session.prover().proveEqual(rewrite->op, rewrite->operands,
                                               rewrite->replacement));
    session.onProof();
  });
  llvm::scope_exit stopListening(
      [&] { context->registerActionHandler(nullptr); });
  return passes.run(module);
}

Expected<Proofs> Pipeline::prove(ModuleOp group, double seconds,
                                 function_ref<void()> onProof) {
  DiagnosticCollector diagnostics(group.getContext());
  OwningOpRef<ModuleOp> module = prepareRun(group);
  ProofSession session{seconds, onProof};
  auto proveAll = isKernelGroup(group) ? proveReplacements : proveSteps;
  if (failed(proveAll(*passes, *module, session)))
    return withContext("failed", diagnostics.takeError());
  return session.proofs;
}
