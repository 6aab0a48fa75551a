#include "RewriteBench/Rewrite/Passes.h"

#include "RewriteBench/Lowering/Passes.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::uop {
#define GEN_PASS_DEF_VIEWSREWRITEPASS
#define GEN_PASS_DEF_SIMPLIFYPASS
#define GEN_PASS_DEF_RULESPASS
#define GEN_PASS_REGISTRATION
#include "RewriteBench/Rewrite/Passes.h.inc"
} // namespace mlir::uop

using namespace mlir;
using namespace mlir::uop;

/// Turns every movement op into a `uop.view`, and puts one on each stored
/// tensor, which the rules carry from there to the loads.
static void transliterate(Operation *root) {
  IRRewriter rewriter(root->getContext());
  auto createView = [&](Location loc, Value input, Type type,
                        ArrayRef<View> views) {
    return ViewOp::create(rewriter, loc, type, input,
                          toAttr(rewriter.getContext(), views));
  };
  root->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto store = dyn_cast<StoreOp>(op)) {
      Value value = store.getValue();
      if (!value.getDefiningOp<ViewOp>())
        store.getValueMutable().set(
            createView(op->getLoc(), value, value.getType(),
                       View::contiguous(shapeOf(value))));
      return;
    }
    auto movement = dyn_cast<MovementOp>(op);
    if (!movement || isa<ViewOp>(op) ||
        llvm::is_contained(shapeOf(op->getOperand(0)), 0) ||
        llvm::is_contained(shapeOf(op->getResult(0)), 0))
      return;
    rewriter.replaceOp(op, createView(op->getLoc(), op->getOperand(0),
                                      op->getResult(0).getType(),
                                      movement.asViews()));
  });
}

namespace {
/// A pass that runs the rules that `Self::runs`, as its options say.
template <typename Self, template <typename> class Base>
struct RulePass : Base<Self> {
  using Base<Self>::Base;

  llvm::Error select(MLIRContext *context) {
    RB_TRY_ASSIGN(RuleSet rules, collectRules(*context, *this->files));
    auto names = llvm::map_to_vector(
        rules.all(), [](const Rule &rule) { return rule.name; });
    RB_TRY_ASSIGN(auto kept, matchRuleNames(names, *this->only));
    RB_TRY_ASSIGN(auto disabled, matchRuleNames(names, *this->disable));
    RB_TRY_ASSIGN(auto enabled, matchRuleNames(names, *this->enable));
    SmallVector<const Rule *> selected;
    for (const Rule &rule : rules.all()) {
      auto isIn = [&](ArrayRef<std::string> list) {
        return llvm::is_contained(list, rule.name);
      };
      bool byDefault = kept.empty() ? !rule.isOptIn() : isIn(kept);
      if (static_cast<Self *>(this)->runs(rule) &&
          (isIn(enabled) || (byDefault && !isIn(disabled))))
        selected.push_back(&rule);
    }
    driver = RuleDriver(context, selected);
    return llvm::Error::success();
  }

  LogicalResult initialize(MLIRContext *context) override {
    if (llvm::Error error = select(context))
      return emitError(UnknownLoc::get(context), toString(std::move(error)));
    return success();
  }

  void apply(Order order) {
    if (failed(driver.run(this->getOperation(), order)))
      this->signalPassFailure();
  }

private:
  friend Self;
  RulePass() = default;

  RuleDriver driver;
};

struct ViewsRewrite : RulePass<ViewsRewrite, uop::impl::ViewsRewritePassBase> {
  using RulePass::RulePass;
  static bool runs(const Rule &rule) {
    return rule.family == "views" || rule.family == "reduce";
  }
  void runOnOperation() override {
    transliterate(getOperation());
    apply(Order::UsersFirst);
  }
};

struct Simplify : RulePass<Simplify, uop::impl::SimplifyPassBase> {
  using RulePass::RulePass;
  static bool runs(const Rule &rule) { return rule.family != "views"; }
  void runOnOperation() override { apply(Order::OperandsFirst); }
};

struct FileRules : RulePass<FileRules, uop::impl::RulesPassBase> {
  using RulePass::RulePass;
  bool runs(const Rule &rule) const {
    return llvm::is_contained(files, rule.family);
  }
  void runOnOperation() override { apply(Order::OperandsFirst); }
};

struct GraphRewriteOptions : PassPipelineOptions<GraphRewriteOptions> {
  template <typename PassOptions>
  PassOptions forPass() const {
    return {{},
            {disable.begin(), disable.end()},
            {enable.begin(), enable.end()},
            {files.begin(), files.end()}};
  }

  ListOption<std::string> disable{*this, "disable",
                                  llvm::cl::desc("As for uop-simplify")};
  ListOption<std::string> enable{*this, "enable",
                                 llvm::cl::desc("As for uop-simplify")};
  ListOption<std::string> files{*this, "rules",
                                llvm::cl::desc("As for uop-simplify")};
};
} // namespace

void uop::registerPassesAndPipelines() {
  if (PassPipelineInfo::lookup("uop-graph-rewrite"))
    return;
  registerDirectLowering();
  registerRewritePasses();
  PassPipelineRegistration<GraphRewriteOptions>(
      "uop-graph-rewrite",
      "Lower to the index form by rewrite rules, and simplify",
      [](OpPassManager &pm, const GraphRewriteOptions &options) {
        pm.addPass(
            createViewsRewritePass(options.forPass<ViewsRewritePassOptions>()));
        pm.addPass(createIndexPass());
        pm.addPass(createSimplifyPass(options.forPass<SimplifyPassOptions>()));
      });
}
