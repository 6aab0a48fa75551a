//===- RuleDriver.h ---------------------------------------------*- C++ -*-===//
//
// Running rules in MLIR's greedy driver, and letting a tool listen.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REWRITE_RULEDRIVER_H
#define REWRITEBENCH_REWRITE_RULEDRIVER_H

#include "RewriteBench/Rewrite/Rules.h"
#include "mlir/IR/Action.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::uop {

enum class Order { OperandsFirst, UsersFirst };

class RuleDriver {
public:
  RuleDriver() = default;
  RuleDriver(MLIRContext *context, ArrayRef<const Rule *> rules);

  /// Runs the rules to a fixed point, and fails if they do not reach one.
  LogicalResult run(Operation *root, Order order) const;

private:
  /// Patterns refer to their names, which must not move.
  std::shared_ptr<std::vector<std::string>> names;
  FrozenRewritePatternSet patterns;
};

/// Offered as a driver starts. A handler that runs it gets a
/// `RuleOutcomeAction` within each attempt; otherwise nothing listens, and the
/// driver runs at speed.
class ListenToRulesAction : public tracing::ActionImpl<ListenToRulesAction> {
public:
  static constexpr StringLiteral tag = "uop-listen-to-rules";
  ListenToRulesAction(ArrayRef<IRUnit> units, ArrayRef<std::string> rules)
      : ActionImpl(units), rules(rules) {}

  ArrayRef<std::string> rules;
};

class RuleOutcomeAction : public tracing::ActionImpl<RuleOutcomeAction> {
public:
  static constexpr StringLiteral tag = "uop-rule-outcome";
  RuleOutcomeAction(ArrayRef<IRUnit> units, bool fired, StringRef reason)
      : ActionImpl(units), fired(fired), reason(reason) {}

  bool fired;
  /// Why it did not.
  StringRef reason;
};

} // namespace mlir::uop

#endif // REWRITEBENCH_REWRITE_RULEDRIVER_H
