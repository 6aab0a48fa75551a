#include "RewriteBench/Rewrite/Rules.h"

#include "RewriteBench/Support/Error.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/GlobPattern.h"

using namespace mlir;
using namespace mlir::uop;

/// Which of `rules` match one of `globs`.
static llvm::Expected<llvm::BitVector> match(ArrayRef<Rule> rules,
                                             ArrayRef<std::string> globs) {
  llvm::BitVector matched(rules.size());
  for (const std::string &text : globs) {
    RB_TRY_ASSIGN(llvm::GlobPattern glob, llvm::GlobPattern::create(text));
    llvm::BitVector own;
    for (const Rule &rule : rules)
      own.push_back(glob.match(rule.name));
    if (own.none())
      return bench::makeError(
          "no rule is named '{0}'{1}", text,
          bench::suggestNearest(
              text, llvm::map_to_vector(rules, [](const Rule &rule) {
                return rule.name.str();
              })));
    matched |= own;
  }
  return matched;
}

FailureOr<FrozenRewritePatternSet>
uop::selectRules(MLIRContext *context, const RuleSet &rules,
                 ArrayRef<std::string> only, ArrayRef<std::string> disable) {
  auto kept = match(rules.all(), only);
  auto dropped = match(rules.all(), disable);
  if (llvm::Error error = joinErrors(kept.takeError(), dropped.takeError()))
    return emitError(UnknownLoc::get(context), toString(std::move(error)));

  RewritePatternSet patterns(context);
  for (auto [index, rule] : llvm::enumerate(rules.all()))
    if ((only.empty() || kept->test(index)) && !dropped->test(index))
      patterns.add(rule.createPattern(context));
  return FrozenRewritePatternSet(std::move(patterns));
}

namespace {
struct Announcer : RewriterBase::Listener {
  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    if (succeeded(status))
      pattern.getContext()->executeAction<RuleFiredAction>(
          [] {}, {}, pattern.getDebugName());
  }
};
} // namespace

LogicalResult uop::applyRules(Operation *root,
                              const FrozenRewritePatternSet &patterns,
                              Order order) {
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
    config.setListener(&announcer);
  if (failed(applyPatternsGreedily(root, patterns, config)))
    return root->emitError("the rules did not converge");
  return success();
}
