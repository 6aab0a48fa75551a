#include "Prove.h"

using namespace mlir;
using namespace mlir::bench;

void ProveOptions::declare(CommandLine &line) {
  line.flag("prove", "have Z3 prove each integer rewrite of the candidate",
            isEnabled);
  line.number("prove-timeout", "SECONDS",
              "a proof that takes longer is unknown (5)", secondsEach,
              CommandLine::Sign::Positive);
}

void ProveOptions::apply(LoweringWorker &worker, StringRef pipeline,
                         const Group &group, KernelResult &kernel) const {
  if (!isEnabled || kernel.error)
    return;
  // The pipeline has already run to its end, so a failure is Z3's.
  if (Error error =
          worker.prove(pipeline, group, secondsEach).moveInto(kernel.proofs))
    kernel.proofs = {{{"(any)",
                       {.unknown = 1,
                        .example = group.name + ", where Z3 " +
                                   toString(std::move(error))}}}};
  for (const auto &[name, rule] : kernel.proofs->rules)
    if (rule.refuted > 0)
      kernel.check = {CheckStatus::Mismatch,
                      formatStr("Z3 refutes rule '{0}': {1}", name,
                                rule.example.value_or(""))};
}
