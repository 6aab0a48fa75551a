#include "RewriteBench/Rewrite/RuleDriver.h"

#include "Sweep.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::uop;

struct RuleDriver::Patterns {
  /// Patterns refer to their names, which must not move.
  std::vector<std::string> names;
  PatternTable table;
};

namespace {
/// A pattern, on one of the ops that it could match.
struct RootedPattern : RewritePattern {
  RootedPattern(StringRef root, std::unique_ptr<RewritePattern> pattern)
      : RewritePattern(root, pattern->getBenefit(), pattern->getContext()),
        pattern(std::move(pattern)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return pattern->matchAndRewrite(op, rewriter);
  }

  std::unique_ptr<RewritePattern> pattern;
};

/// Turns what a driver tells its listener into actions.
class Announcer : public RewriterBase::Listener {
public:
  void notifyPatternBegin(const Pattern &pattern, Operation *op) override {
    rule = pattern.getDebugName();
    root = op;
    operands.assign(op->operand_begin(), op->operand_end());
  }

  void notifyMatchFailure(Location loc,
                          function_ref<void(Diagnostic &)> explain) override {
    if (!reason.empty())
      return;
    Diagnostic diagnostic(loc, DiagnosticSeverity::Remark);
    explain(diagnostic);
    reason = diagnostic.str();
  }

  using Listener::notifyOperationReplaced;
  void notifyOperationReplaced(Operation *op, ValueRange replacement) override {
    announce(op, op->getOperands(), replacement);
    // Do not announce the modification of its users, whose values do not
    // change.
    root = nullptr;
  }

  void notifyOperationModified(Operation *op) override {
    if (op == root)
      announce(op, operands, op->getResults());
  }

  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    pattern.getContext()->executeAction<RuleOutcomeAction>(
        [] {}, {}, succeeded(status), reason);
    reason.clear();
    rule = {};
  }

private:
  void announce(Operation *op, ValueRange before, ValueRange after) {
    if (!rule.empty() && after.size() == 1)
      op->getContext()->executeAction<ReplaceValueAction>(
          [] {}, {}, rule, op, before, after.front());
  }

  StringRef rule;
  Operation *root = nullptr;
  SmallVector<Value> operands;
  std::string reason;
};
} // namespace

RuleDriver::RuleDriver(MLIRContext *context, ArrayRef<const Rule *> rules)
    : patterns(std::make_shared<Patterns>()) {
  patterns->names.reserve(rules.size());
  RewritePatternSet set(context);
  for (const Rule *rule : rules) {
    StringRef name = patterns->names.emplace_back(rule->name);
    auto add = [&](std::unique_ptr<RewritePattern> pattern) {
      pattern->setDebugName(name);
      set.add(std::move(pattern));
    };
    if (rule->roots.empty())
      add(rule->createPattern(context));
    for (StringRef root : rule->roots)
      add(std::make_unique<RootedPattern>(root, rule->createPattern(context)));
  }
  patterns->table = PatternTable(std::move(set));
}

static LogicalResult applyGreedily(Operation *root,
                                   const FrozenRewritePatternSet &patterns,
                                   Order order,
                                   RewriterBase::Listener *listener) {
  // Left to its defaults, the driver would follow a cycle of rules for ever.
  constexpr int64_t maxIterations = 20;
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal(order == Order::OperandsFirst)
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
      .enableFolding(false)
      .enableConstantCSE(order == Order::OperandsFirst)
      .setMaxNumRewrites(maxRewrites)
      .setMaxIterations(maxIterations)
      .setListener(listener);
  return applyPatternsGreedily(root, patterns, config);
}

LogicalResult RuleDriver::run(Operation *root, Order order,
                              DriverKind kind) const {
  if (!patterns)
    return RuleDriver(root->getContext(), {}).run(root, order, kind);
  Announcer announcer;
  RewriterBase::Listener *listener = nullptr;
  if (root->getContext()->hasActionHandler())
    root->getContext()->executeAction<ListenToRulesAction>(
        [&] { listener = &announcer; }, {}, patterns->names);
  if (failed(kind == DriverKind::Sweep
                 ? applyInSweeps(root, patterns->table, order, listener)
                 : applyGreedily(root, patterns->table.all(), order, listener)))
    return root->emitError("the rules did not converge");
  return success();
}
