#include "RewriteBench/Rewrite/Passes.h"

#include "RewriteBench/Dialect/ViewBuilders.h"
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

/// As `root->walk(visit)` for an `Op` without regions. That makes two calls for
/// each other op, which is a twentieth of the views pass.
template <typename Op>
static void forEachOp(Operation *root, function_ref<void(Op)> visit) {
  for (Region &region : root->getRegions())
    for (Block &block : region)
      for (Operation &op : llvm::make_early_inc_range(block))
        if (op.getNumRegions() > 0)
          forEachOp(&op, visit);
        else if (auto match = dyn_cast<Op>(op))
          visit(match);
}

/// Puts a view on each stored tensor, which the rules carry to the loads.
static void addRootViews(Operation *root) {
  forEachOp<StoreOp>(root, [](StoreOp store) {
    Value value = store.getValue();
    if (value.getDefiningOp<ViewOp>())
      return;
    OpBuilder builder(store);
    store.getValueMutable().set(ViewOp::create(
        builder, store.getLoc(), value.getType(), value,
        toAttr(store.getContext(), View::contiguous(shapeOf(value)))));
  });
}

/// Turns every movement op into a `uop.view`, and returns whether there was
/// one.
static bool transliterate(Operation *root) {
  IRRewriter rewriter(root->getContext());
  bool found = false;
  forEachOp<MovementOp>(root, [&](MovementOp op) {
    if (isa<ViewOp>(op) || !isViewable(op) ||
        llvm::is_contained(shapeOf(op->getResult(0)), 0))
      return;
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<ViewOp>(op, op->getResult(0).getType(),
                                        op->getOperand(0),
                                        toAttr(op.getContext(), op.asViews()));
    found = true;
  });
  return found;
}

namespace {
/// A pass that runs the rules that `Self::runs`, as its options say.
template <typename Self, template <typename> class Base>
struct RulePass : Base<Self> {
  using Base<Self>::Base;

  llvm::Error select(MLIRContext *context) {
    if (this->driver != "sweep" && this->driver != "greedy")
      return bench::makeError("the driver is sweep or greedy, not '{0}'",
                              this->driver.getValue());
    kind = this->driver == "sweep" ? DriverKind::Sweep : DriverKind::Greedy;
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
    runner = RuleDriver(context, selected);
    return llvm::Error::success();
  }

  LogicalResult initialize(MLIRContext *context) override {
    if (llvm::Error error = select(context))
      return emitError(UnknownLoc::get(context), toString(std::move(error)));
    return success();
  }

  LogicalResult apply(Order order) {
    LogicalResult result = runner.run(this->getOperation(), order, kind);
    if (failed(result))
      this->signalPassFailure();
    return result;
  }

private:
  friend Self;
  RulePass() = default;

  RuleDriver runner;
  DriverKind kind = DriverKind::Sweep;
};

struct ViewsRewrite : RulePass<ViewsRewrite, uop::impl::ViewsRewritePassBase> {
  using RulePass::RulePass;
  static bool runs(const Rule &rule) {
    return rule.family == "views" || rule.family == "reduce";
  }
  void runOnOperation() override {
    addRootViews(getOperation());
    if (succeeded(apply(Order::UsersFirst)) && transliterate(getOperation()))
      std::ignore = apply(Order::UsersFirst);
  }
};

struct Simplify : RulePass<Simplify, uop::impl::SimplifyPassBase> {
  using RulePass::RulePass;
  static bool runs(const Rule &rule) { return rule.family != "views"; }
  void runOnOperation() override { std::ignore = apply(Order::OperandsFirst); }
};

struct FileRules : RulePass<FileRules, uop::impl::RulesPassBase> {
  using RulePass::RulePass;
  bool runs(const Rule &rule) const {
    return llvm::is_contained(files, rule.family);
  }
  void runOnOperation() override { std::ignore = apply(Order::OperandsFirst); }
};

struct GraphRewriteOptions : PassPipelineOptions<GraphRewriteOptions> {
  template <typename PassOptions>
  PassOptions forPass() const {
    return {{},
            {disable.begin(), disable.end()},
            {enable.begin(), enable.end()},
            {files.begin(), files.end()},
            driver};
  }

  ListOption<std::string> disable{*this, "disable",
                                  llvm::cl::desc("As for uop-simplify")};
  ListOption<std::string> enable{*this, "enable",
                                 llvm::cl::desc("As for uop-simplify")};
  ListOption<std::string> files{*this, "rules",
                                llvm::cl::desc("As for uop-simplify")};
  Option<std::string> driver{*this, "driver",
                             llvm::cl::desc("As for uop-simplify"),
                             llvm::cl::init("sweep")};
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
