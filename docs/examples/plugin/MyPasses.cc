// A pass plugin that knows only upstream MLIR. Its rule has a bug.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace {
/// x - (y - z) -> (x - y) - z, which should end in + z.
struct FlattenDifference : OpRewritePattern<arith::SubFOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(arith::SubFOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = op.getRhs().getDefiningOp<arith::SubFOp>();
    if (!inner)
      return failure();
    Value first = arith::SubFOp::create(rewriter, op.getLoc(), op.getLhs(),
                                        inner.getLhs());
    rewriter.replaceOpWithNewOp<arith::SubFOp>(op, first, inner.getRhs());
    return success();
  }
};

struct Flatten : PassWrapper<Flatten, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Flatten)
  StringRef getArgument() const override { return "my-flatten"; }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<FlattenDifference>(&getContext());
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "MyPasses", "1",
          [] { PassRegistration<Flatten>(); }};
}
