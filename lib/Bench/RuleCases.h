//===- RuleCases.h ----------------------------------------------*- C++ -*-===//
//
// Fuzzing cases that are built from a rule's left-hand side. Random ops seldom
// fall into the shape that a rule of three or four ops looks for.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_RULECASES_H
#define REWRITEBENCH_LIB_BENCH_RULECASES_H

#include "Arms.h"

namespace mlir::bench {

struct RuleCases {
  /// For upstream's dialects a function for each case, and for uop one model
  /// that has them all. Their layers name the rule.
  std::string ir;
  int64_t count = 0;

  static void fields(auto &self, auto field) {
    field("ir", self.ir);
    field("count", self.count);
  }
};

/// Some cases that `rule`, from a file, matches. There may be none.
Expected<RuleCases> buildRuleCases(LoweringWorker &worker, const RuleInfo &rule,
                                   FuzzDialect dialect,
                                   const LoadOptions &options);

/// The worker's side.
void serveRuleCases(WorkerServer &server,
                    std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_RULECASES_H
