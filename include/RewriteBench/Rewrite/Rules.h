//===- Rules.h --------------------------------------------------*- C++ -*-===//
//
// Named rewrite rules, and their families.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REWRITE_RULES_H
#define REWRITEBENCH_REWRITE_RULES_H

#include "RewriteBench/Support/Error.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::uop {

struct Rule {
  std::string name;
  /// What it does, as "before -> after  if condition".
  std::string equation;
  std::string family;
  std::function<std::unique_ptr<RewritePattern>(MLIRContext *)> createPattern;
  /// If not empty, the only ops on which the pattern is tried.
  std::vector<StringRef> roots;
  /// The `pdl.pattern` of a rule from a file, which `createPattern` keeps
  /// alive.
  Operation *source = nullptr;

  /// Whether it runs only on request, because it may change results.
  bool isOptIn() const { return family == "fast-math"; }
};

class RuleSet {
public:
  /// `Root` is an op, an op interface, or `Operation *`.
  template <typename Root>
  using Body = LogicalResult (*)(Root, PatternRewriter &);

  /// A rule on several kinds of op is tried on `Only` those, if any are given.
  template <typename Root, typename... Only>
  void add(StringRef name, StringRef equation, Body<Root> body) {
    add(name, equation, [body](MLIRContext *context) {
      return std::make_unique<Pattern<Root>>(context, body);
    });
    rules.back().roots = {Only::getOperationName()...};
  }
  void add(StringRef name, StringRef equation,
           decltype(Rule::createPattern) createPattern,
           Operation *source = nullptr) {
    rules.push_back({name.str(),
                     equation.str(),
                     family,
                     std::move(createPattern),
                     {},
                     source});
  }

  /// The rules that are added from now on belong to `name`.
  void beginFamily(StringRef name) { family = name; }

  ArrayRef<Rule> all() const { return rules; }

private:
  template <typename Root>
  static constexpr bool isInterface = requires { typename Root::Concept; };

  /// `OpRewritePattern` would add a virtual call to each attempt.
  template <typename Root>
  struct Pattern : RewritePattern {
    Pattern(MLIRContext *context, Body<Root> body)
      requires std::derived_from<Root, OpState> && (!isInterface<Root>)
        : RewritePattern(Root::getOperationName(), 1, context), body(body) {}
    Pattern(MLIRContext *context, Body<Root> body)
      requires isInterface<Root>
        : RewritePattern(MatchInterfaceOpTypeTag(), Root::getInterfaceID(), 1,
                         context),
          body(body) {}
    Pattern(MLIRContext *context, Body<Root> body)
      requires std::is_pointer_v<Root>
        : RewritePattern(MatchAnyOpTypeTag(), 1, context), body(body) {}

    LogicalResult matchAndRewrite(Operation *op,
                                  PatternRewriter &rewriter) const override {
      return body(Root(op), rewriter);
    }
    Body<Root> body;
  };

  std::string family;
  std::vector<Rule> rules;
};

void addViewRules(RuleSet &rules);
void addReduceRules(RuleSet &rules);
void addAlgebraRules(RuleSet &rules);
void addIndexRules(RuleSet &rules);
void addMaskRules(RuleSet &rules);
void addFastMathRules(RuleSet &rules);

/// Adds each pattern of a PDLL file, or of an MLIR file in the pdl dialect. The
/// family is the file's path, and the rules work only in `context`.
llvm::Error addRuleFile(RuleSet &rules, MLIRContext &context, StringRef path);

/// Every built-in rule, then those of `files`.
llvm::Expected<RuleSet> collectRules(MLIRContext &context,
                                     ArrayRef<std::string> files);

/// The names that match one of `globs`. A glob that matches none is an error.
llvm::Expected<std::vector<std::string>>
matchRuleNames(ArrayRef<std::string> names, ArrayRef<std::string> globs);

} // namespace mlir::uop

#endif // REWRITEBENCH_REWRITE_RULES_H
