//===- Rules.h --------------------------------------------------*- C++ -*-===//
//
// Named rewrite rules, their families, and the driver that runs them.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REWRITE_RULES_H
#define REWRITEBENCH_REWRITE_RULES_H

#include "mlir/IR/Action.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::uop {

struct Rule {
  StringLiteral name;
  /// What it does, as "before -> after  if condition".
  StringLiteral equation;
  std::function<std::unique_ptr<RewritePattern>(MLIRContext *)> createPattern;
};

class RuleSet {
public:
  /// `Root` is an op or an op interface.
  template <typename Root>
  using Body = LogicalResult (*)(Root, PatternRewriter &);

  template <typename Root>
  void add(StringLiteral name, StringLiteral equation, Body<Root> body) {
    rules.push_back({name, equation, [=](MLIRContext *context) {
                       auto pattern =
                           RewritePattern::create<Pattern<Root>>(context, body);
                       pattern->setDebugName(name);
                       return pattern;
                     }});
  }

  ArrayRef<Rule> all() const { return rules; }

private:
  template <typename Root>
  using PatternBase =
      std::conditional_t<std::is_base_of_v<OpState, Root> && !requires {
        typename Root::Concept;
      }, OpRewritePattern<Root>, OpInterfaceRewritePattern<Root>>;

  template <typename Root>
  struct Pattern : PatternBase<Root> {
    Pattern(MLIRContext *context, Body<Root> body)
        : PatternBase<Root>(context), body(body) {}
    LogicalResult matchAndRewrite(Root op,
                                  PatternRewriter &rewriter) const override {
      return body(op, rewriter);
    }
    Body<Root> body;
  };

  std::vector<Rule> rules;
};

void addViewRules(RuleSet &rules);
void addReduceRules(RuleSet &rules);
void addAlgebraRules(RuleSet &rules);
void addIndexRules(RuleSet &rules);
void addMaskRules(RuleSet &rules);

/// The patterns of the rules that match a glob of `only`, if it has any, and
/// none of `disable`. A glob that matches no rule is an error.
FailureOr<FrozenRewritePatternSet> selectRules(MLIRContext *context,
                                               const RuleSet &rules,
                                               ArrayRef<std::string> only,
                                               ArrayRef<std::string> disable);

enum class Order { OperandsFirst, UsersFirst };

/// Runs `patterns` to a fixed point, and fails if they do not reach one.
LogicalResult applyRules(Operation *root,
                         const FrozenRewritePatternSet &patterns, Order order);

/// Tells the context's action handler that a rule has fired. Without a
/// handler, nothing listens to the driver and this costs nothing.
class RuleFiredAction : public tracing::ActionImpl<RuleFiredAction> {
public:
  static constexpr StringLiteral tag = "uop-rule-fired";
  RuleFiredAction(ArrayRef<IRUnit> units, StringRef rule)
      : ActionImpl(units), rule(rule) {}
  void print(raw_ostream &os) const override { os << tag << ' ' << rule; }

  StringRef rule;
};

} // namespace mlir::uop

#endif // REWRITEBENCH_REWRITE_RULES_H
