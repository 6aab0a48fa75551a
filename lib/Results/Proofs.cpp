#include "RewriteBench/Results/Proofs.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral passKeyPrefix = "pass ";

static void accumulate(RuleProofs &sum, const RuleProofs &part) {
  auto concern = [](const RuleProofs &rule) {
    return rule.refuted > 0 ? 2 : int(rule.unknown > 0);
  };
  if (part.example && (!sum.example || concern(part) > concern(sum)))
    sum.example = part.example;
  if (part.notAttempted)
    sum.notAttempted = sum.notAttempted.value_or(0) + *part.notAttempted;
  for (auto count :
       {&RuleProofs::proved, &RuleProofs::unknown, &RuleProofs::refuted})
    sum.*count += part.*count;
}

RuleProofs Proofs::total() const {
  RuleProofs sum;
  for (const RuleProofs &rule : llvm::make_second_range(rules))
    accumulate(sum, {rule.proved, rule.unknown, rule.refuted, std::nullopt,
                     rule.notAttempted});
  return sum;
}

void Proofs::add(const Proofs &other) {
  for (const auto &[name, rule] : other.rules)
    accumulate(rules[name], rule);
}

const std::string *Proofs::findRefuted() const {
  for (const auto &[key, rule] : llvm::reverse(rules))
    if (rule.refuted > 0)
      return &key;
  return nullptr;
}

std::string Proofs::keyOf(StringRef pass,
                          const std::optional<std::string> &rule) {
  return rule.value_or((passKeyPrefix + pass).str());
}

std::string Proofs::describe(StringRef key) {
  bool isPass = key.consume_front(passKeyPrefix);
  return formatStr("{0} '{1}'", isPass ? "pass" : "rule", key);
}
