#include "RewriteBench/Results/Proofs.h"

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
