//===- RuleDriver.h ---------------------------------------------*- C++ -*-===//
//
// Running rules in one of two drivers, and letting a tool listen.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REWRITE_RULEDRIVER_H
#define REWRITEBENCH_REWRITE_RULEDRIVER_H

#include "RewriteBench/Rewrite/Rules.h"
#include "mlir/IR/Action.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::uop {

enum class Order { OperandsFirst, UsersFirst };

/// MLIR's greedy driver, or one that visits each op about once.
enum class DriverKind { Greedy, Sweep };

class RuleDriver {
public:
  RuleDriver() = default;
  RuleDriver(MLIRContext *context, ArrayRef<const Rule *> rules);

  /// Runs the rules to a fixed point, and fails if they do not reach one.
  LogicalResult run(Operation *root, Order order,
                    DriverKind kind = DriverKind::Greedy) const;

private:
  struct Patterns;
  std::shared_ptr<Patterns> patterns;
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

/// Raised within an attempt, while all of its values still exist: what `op`
/// computes from `operands` is from now on `replacement`.
class ReplaceValueAction : public tracing::ActionImpl<ReplaceValueAction> {
public:
  static constexpr StringLiteral tag = "uop-replace-value";
  ReplaceValueAction(ArrayRef<IRUnit> units, StringRef rule, Operation *op,
                     ValueRange operands, Value replacement)
      : ActionImpl(units), rule(rule), op(op), operands(operands),
        replacement(replacement) {}

  StringRef rule;
  Operation *op;
  ValueRange operands;
  Value replacement;
};

} // namespace mlir::uop

#endif // REWRITEBENCH_REWRITE_RULEDRIVER_H
