//===- Proofs.h -------------------------------------------------*- C++ -*-===//
//
// What Z3 made of the integer rewrites in one lowering.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_PROOFS_H
#define REWRITEBENCH_RESULTS_PROOFS_H

#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

struct RuleProofs {
  int64_t proved = 0, unknown = 0, refuted = 0;
  /// The first counter-example, or else the first rewrite that is unknown, or
  /// else why one was not attempted.
  std::optional<std::string> example;
  /// How many rewrites were beyond the prover. Null stands for none.
  std::optional<int64_t> notAttempted;

  static void fields(auto &self, auto field) {
    field("proved", self.proved);
    field("unknown", self.unknown);
    field("refuted", self.refuted);
    field("example", self.example);
    field("not_attempted", self.notAttempted);
  }
};

struct Proofs {
  /// Over all rules, and without an example.
  RuleProofs total() const;
  void add(const Proofs &other);
  /// The key of a rule that was refuted, or null.
  const std::string *findRefuted() const;

  /// The key in `rules` for a rule, or for what a pass does outside its rules.
  static std::string keyOf(StringRef pass,
                           const std::optional<std::string> &rule);
  /// Such a key as a message names it: "rule 'mod-mod'" or "pass 'cse'".
  static std::string describe(StringRef key);

  std::map<std::string, RuleProofs> rules;

  static void fields(auto &self, auto field) { field("rules", self.rules); }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_PROOFS_H
