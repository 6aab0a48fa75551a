//===- RuleNames.h ----------------------------------------------*- C++ -*-===//
//
// A ledger's `rule` is a pattern's name, or one of the names that are made
// here.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_RULENAMES_H
#define REWRITEBENCH_RESULTS_RULENAMES_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// The `pass` and `rule` of a ledger's row, which no other row has.
using LedgerKey = std::pair<std::string, std::optional<std::string>>;

constexpr StringLiteral foldRulePrefix = "fold ";
constexpr StringLiteral simplifyRegionsRule = "simplify regions";
/// The pass of a rule, where an `*-opt` program does not tell which ran it.
constexpr StringLiteral anyPassRow = "(any pass)";

inline bool namesPattern(StringRef rule) {
  return !rule.starts_with(foldRulePrefix) && rule != simplifyRegionsRule;
}

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_RULENAMES_H
