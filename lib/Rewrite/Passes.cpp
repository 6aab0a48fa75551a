#include "RewriteBench/Rewrite/Passes.h"

#include "RewriteBench/Lowering/Passes.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::uop {
#define GEN_PASS_DEF_VIEWSREWRITEPASS
#define GEN_PASS_DEF_SIMPLIFYPASS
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
/// A pass that runs the rules of `Families`, less those its options leave out.
template <typename Base, auto... Families>
struct RulePass : Base {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    RuleSet rules;
    (Families(rules), ...);
    auto selected = selectRules(context, rules, *this->only, *this->disable);
    if (succeeded(selected))
      patterns = std::move(*selected);
    return selected;
  }

  void apply(Order order) {
    if (failed(applyRules(this->getOperation(), patterns, order)))
      this->signalPassFailure();
  }

  FrozenRewritePatternSet patterns;
};

struct ViewsRewrite : RulePass<uop::impl::ViewsRewritePassBase<ViewsRewrite>,
                               addViewRules, addReduceRules> {
  using RulePass::RulePass;
  void runOnOperation() override {
    transliterate(getOperation());
    apply(Order::UsersFirst);
  }
};

struct Simplify
    : RulePass<uop::impl::SimplifyPassBase<Simplify>, addAlgebraRules,
               addIndexRules, addMaskRules, addReduceRules> {
  using RulePass::RulePass;
  void runOnOperation() override { apply(Order::OperandsFirst); }
};
} // namespace

void uop::registerPassesAndPipelines() {
  if (PassPipelineInfo::lookup("uop-graph-rewrite"))
    return;
  registerDirectLowering();
  registerRewritePasses();
  PassPipelineRegistration<>(
      "uop-graph-rewrite",
      "Lower to the index form by rewrite rules, and simplify",
      [](OpPassManager &pm) {
        pm.addPass(createViewsRewritePass());
        pm.addPass(createIndexPass());
        pm.addPass(createSimplifyPass());
      });
}
