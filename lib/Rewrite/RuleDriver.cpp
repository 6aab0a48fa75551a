#include "RewriteBench/Rewrite/RuleDriver.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::uop;

RuleDriver::RuleDriver(MLIRContext *context, ArrayRef<const Rule *> rules)
    : names(std::make_shared<std::vector<std::string>>()) {
  names->reserve(rules.size());
  RewritePatternSet set(context);
  for (const Rule *rule : rules) {
    std::unique_ptr<RewritePattern> pattern = rule->createPattern(context);
    pattern->setDebugName(names->emplace_back(rule->name));
    set.add(std::move(pattern));
  }
  patterns = FrozenRewritePatternSet(std::move(set));
}

namespace {
struct Announcer : RewriterBase::Listener {
  void notifyMatchFailure(Location loc,
                          function_ref<void(Diagnostic &)> explain) override {
    if (!reason.empty())
      return;
    Diagnostic diagnostic(loc, DiagnosticSeverity::Remark);
    explain(diagnostic);
    reason = diagnostic.str();
  }
  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    pattern.getContext()->executeAction<RuleOutcomeAction>(
        [] {}, {}, succeeded(status), reason);
    reason.clear();
  }

  std::string reason;
};
} // namespace

LogicalResult RuleDriver::run(Operation *root, Order order) const {
  // Left to its defaults, the driver would follow a cycle of rules for ever.
  constexpr int64_t maxRewritesPerSweep = 1'000'000, maxSweeps = 20;
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal(order == Order::OperandsFirst)
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
      .enableFolding(false)
      .enableConstantCSE(order == Order::OperandsFirst)
      .setMaxNumRewrites(maxRewritesPerSweep)
      .setMaxIterations(maxSweeps);
  Announcer announcer;
  if (root->getContext()->hasActionHandler())
    root->getContext()->executeAction<ListenToRulesAction>(
        [&] { config.setListener(&announcer); }, {}, *names);
  if (failed(applyPatternsGreedily(root, patterns, config)))
    return root->emitError("the rules did not converge");
  return success();
}
