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
  /// The first counter-example, or else the first rewrite that is unknown.
  std::optional<std::string> example;

  static void fields(auto &self, auto field) {
    field("proved", self.proved);
    field("unknown", self.unknown);
    field("refuted", self.refuted);
    field("example", self.example);
  }
};

struct Proofs {
  /// Over all rules, and without an example.
  RuleProofs total() const;
  void add(const Proofs &other);

  std::map<std::string, RuleProofs> rules;

  static void fields(auto &self, auto field) { field("rules", self.rules); }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_PROOFS_H
