//===- Proofs.cpp ---------------------------------------------------------===//
//
// What a report says about Z3's proofs.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Renderers.h"

using namespace mlir;
using namespace mlir::bench;

static std::string explainUnattempted(const Proofs &proofs) {
  for (const auto &[name, rule] : proofs.rules)
    if (rule.example && rule.unknown == 0 && rule.refuted == 0)
      return formatStr(", as for {0}: {1}", Proofs::describe(name),
                       *rule.example);
  return "";
}

static std::vector<Line> describe(const Proofs &proofs) {
  RuleProofs total = proofs.total();
  Tone tone = total.unknown > 0 ? Tone::Doubtful : Tone::Good;
  std::vector<Line> lines{
      {"proofs",
       formatStr("integer rewrites: {0} proved, {1} refuted, {2} unknown",
                 total.proved, total.refuted, total.unknown),
       total.refuted > 0 ? Tone::Bad : tone}};
  if (total.notAttempted)
    lines.push_back({"proofs", plural(*total.notAttempted, "rewrite") +
                                   " not attempted" +
                                   explainUnattempted(proofs)});
  // A refuted rule is among its kernel's problems.
  for (const auto &[name, rule] : proofs.rules)
    if (rule.unknown > 0 && rule.refuted == 0)
      lines.push_back(
          {"unknown",
           formatStr("{0}, {1}, as in {2}", Proofs::describe(name),
                     plural(rule.unknown, "time"), rule.example.value_or("-")),
           Tone::Doubtful});
  return lines;
}

std::vector<Line> bench::summarizeProofs(ArrayRef<KernelResult> kernels) {
  std::optional<Proofs> all;
  for (const KernelResult &kernel : kernels)
    if (kernel.proofs)
      (all ? *all : all.emplace()).add(*kernel.proofs);
  return all ? describe(*all) : std::vector<Line>();
}

std::string bench::renderProofs(const Proofs &proofs, TextStyle style) {
  return renderText(describe(proofs), style);
}
