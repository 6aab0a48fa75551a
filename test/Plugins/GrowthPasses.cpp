//===- GrowthPasses.cpp ---------------------------------------------------===//
//
// A plugin with patterns whose growth is known, and a pass that fails at a
// size.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <chrono>
#include <csignal>
#include <thread>

using namespace mlir;

/// Takes `steps` steps of work that no compiler can shorten.
static void work(size_t steps) {
  volatile uint64_t state = 1;
  for (size_t step = 0; step < steps; ++step)
    state = state * 3 + 1;
}

namespace {
// Each is tried once on each arith.muli, and never matches.

struct PlantedLinear : OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MulIOp,
                                PatternRewriter &) const override {
    work(200);
    return failure();
  }
};

/// It walks the block, so it also leaves each cache in turn.
struct PlantedQuadratic : OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MulIOp op,
                                PatternRewriter &) const override {
    for (Operation &other : *op->getBlock())
      work(other.getNumResults());
    return failure();
  }
};

struct PlantedCubic : OpRewritePattern<arith::MulIOp> {
  using OpRewritePattern::OpRewritePattern;
  LogicalResult matchAndRewrite(arith::MulIOp op,
                                PatternRewriter &) const override {
    size_t ops = op->getBlock()->getOperations().size();
    work(ops * ops / 16);
    return failure();
  }
};

struct PlantedGrowthPass : PassWrapper<PlantedGrowthPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlantedGrowthPass)
  PlantedGrowthPass() = default;
  PlantedGrowthPass(const PlantedGrowthPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-growth"; }
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add<PlantedLinear>(&getContext());
    if (degree >= 2)
      patterns.add<PlantedQuadratic>(&getContext());
    if (degree >= 3)
      patterns.add<PlantedCubic>(&getContext());
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }

  Option<int> degree{*this, "degree",
                     llvm::cl::desc("The patterns up to this exponent"),
                     llvm::cl::init(3)};
};

struct SizeLimitPass : PassWrapper<SizeLimitPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SizeLimitPass)
  SizeLimitPass() = default;
  SizeLimitPass(const SizeLimitPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-size-limit"; }
  void runOnOperation() override {
    int64_t count = 0;
    getOperation()->walk([&](Operation *) { ++count; });
    if (count <= ops)
      return;
    if (kind == "slow")
      return std::this_thread::sleep_for(std::chrono::milliseconds(130));
    if (kind == "crash")
      std::raise(SIGSEGV);
    if (kind == "hang")
      std::this_thread::sleep_for(std::chrono::hours(1));
    getOperation()->emitError("too many ops");
    signalPassFailure();
  }

  Option<int64_t> ops{*this, "ops", llvm::cl::desc("The most that it takes")};
  Option<std::string> kind{*this, "kind",
                           llvm::cl::desc("slow, crash, hang, or else fail")};
};
} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GrowthPasses", LLVM_VERSION_STRING, [] {
            PassRegistration<PlantedGrowthPass>();
            PassRegistration<SizeLimitPass>();
          }};
}
