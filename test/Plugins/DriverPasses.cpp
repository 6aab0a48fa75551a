//===- DriverPasses.cpp ---------------------------------------------------===//
//
// A plugin that runs patterns and folds, sound or not, in MLIR's drivers.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FoldInterfaces.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/Support/SaveAndRestore.h"

#include <csignal>
#include <thread>
#include <unistd.h>

using namespace mlir;

/// That of the pass that is running. Each acts on `arith.remui`.
static StringRef activeFault;

static void hang() { std::this_thread::sleep_for(std::chrono::hours(1)); }

namespace {
/// x * 2 -> x + x
struct Double : OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MulIOp op,
                                PatternRewriter &rewriter) const override {
    APInt factor;
    if (!matchPattern(op.getRhs(), m_ConstantInt(&factor)) || factor != 2)
      return failure();
    rewriter.replaceOpWithNewOp<arith::AddIOp>(op, op.getLhs(), op.getLhs());
    return success();
  }
};

/// Wrong, but it builds no op, so a conversion shows no change until it ends.
struct KeepFirst : OpRewritePattern<arith::XOrIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::XOrIOp op,
                                PatternRewriter &rewriter) const override {
    rewriter.replaceOp(op, op.getLhs());
    return success();
  }
};

struct Planted : OpRewritePattern<arith::RemUIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::RemUIOp op,
                                PatternRewriter &rewriter) const override {
    auto build = [&] {
      return arith::ConstantIndexOp::create(rewriter, op.getLoc(), 7);
    };
    if (activeFault == "hang")
      hang();
    if (activeFault == "crash")
      std::raise(SIGSEGV);
    if (activeFault == "litter")
      build();
    if (activeFault == "tidy")
      rewriter.eraseOp(build());
    if (activeFault == "mark")
      op->setAttr("marked", rewriter.getUnitAttr());
    if (activeFault == "unstable")
      op->setAttr("process", rewriter.getIndexAttr(getpid()));
    if (activeFault == "touch")
      rewriter.modifyOpInPlace(op, [] {});
    if (activeFault == "sneak")
      op->getParentOp()->setAttr("marked", rewriter.getUnitAttr());
    if (activeFault == "wrong")
      rewriter.replaceOp(op, op.getLhs());
    if (activeFault == "unroll")
      return unroll(op, rewriter);
    return success(
        llvm::is_contained({"boast", "touch", "sneak", "wrong"}, activeFault));
  }

  /// Makes thousands of rewrites of one op, and ends.
  static LogicalResult unroll(arith::RemUIOp op, PatternRewriter &rewriter) {
    auto done = op->getAttrOfType<IntegerAttr>("done");
    int64_t count = done ? done.getInt() : 0;
    if (count == 3000)
      return failure();
    Value sum =
        arith::AddIOp::create(rewriter, op.getLoc(), op.getLhs(), op.getRhs());
    rewriter.modifyOpInPlace(op, [&] {
      op.getLhsMutable().set(sum);
      op->setAttr("done", rewriter.getIndexAttr(count + 1));
    });
    return success();
  }
};

struct PlantedFolds : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;
  LogicalResult fold(Operation *op, ArrayRef<Attribute>,
                     SmallVectorImpl<OpFoldResult> &results) const override {
    if (!isa<arith::RemUIOp>(op))
      return failure();
    if (activeFault == "fold-hang")
      hang();
    if (activeFault == "fold-wrong")
      results.push_back(op->getOperand(0));
    return success(activeFault == "fold-wrong" || activeFault == "fold-cycle");
  }
};

struct DriverPass : PassWrapper<DriverPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DriverPass)
  DriverPass() = default;
  DriverPass(const DriverPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-driver"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    auto *arith = context->getLoadedDialect<arith::ArithDialect>();
    if (!arith->getRegisteredInterface<DialectFoldInterface>())
      arith->addInterfaces<PlantedFolds>();
    llvm::SaveAndRestore<StringRef> plant(activeFault, fault.getValue());
    RewritePatternSet set(context);
    set.add<Double, KeepFirst, Planted>(context);
    FrozenRewritePatternSet patterns(std::move(set));
    if (fault == "copy") {
      OwningOpRef<Operation *> copy = getOperation()->clone();
      return walkAndApplyPatterns(*copy, patterns);
    }
    if (fault == "vary") {
      static int runs = 0;
      for (int walk = ++runs; walk > 0; --walk)
        walkAndApplyPatterns(getOperation(), patterns);
      return;
    }
    if (driver == "walk")
      return walkAndApplyPatterns(getOperation(), patterns);
    if (driver == "greedy") {
      (void)applyPatternsGreedily(getOperation(), patterns);
      return;
    }
    ConversionTarget target(*context);
    target.addLegalOp<arith::AddIOp, arith::ConstantOp>();
    if (failed(applyPartialConversion(getOperation(), target, patterns)))
      signalPassFailure();
  }

  Option<std::string> driver{*this, "driver", llvm::cl::init("greedy"),
                             llvm::cl::desc("greedy, walk or conversion")};
  Option<std::string> fault{*this, "fault",
                            llvm::cl::desc("The fault to plant")};
};
} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "DriverPasses", LLVM_VERSION_STRING,
          [] { PassRegistration<DriverPass>(); }};
}
