//===- CostPass.cpp -------------------------------------------------------===//
//
// A pass that changes nothing, at a known cost in instructions and memory. It
// is built twice, as two commits of one compiler. In the later one its pattern
// spins $PLANTED_SPINS more times.
//
//===----------------------------------------------------------------------===//

#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include <cstdlib>
#include <string>

using namespace mlir;

#if IS_PLANTED
static const char *const plantedText = std::getenv("PLANTED_SPINS");
static const int64_t plantedSpins = plantedText ? std::stoll(plantedText) : 0;
#endif

/// The same instructions in every kind of build: two for each turn.
static void spin(int64_t turns) {
  if (turns <= 0)
    return;
#ifdef __aarch64__
  asm volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(turns)::"cc");
#else
  asm volatile("1: dec %0; jnz 1b" : "+r"(turns)::"cc");
#endif
}

namespace {
/// Is tried once in each function.
struct Spin : RewritePattern {
  Spin(MLIRContext *context, int64_t spins)
      : RewritePattern("func.return", 1, context), spins(spins) {}

  LogicalResult matchAndRewrite(Operation *, PatternRewriter &) const override {
    spin(spins);
#if IS_PLANTED
    spin(plantedSpins);
#endif
    return failure();
  }

  int64_t spins;
};

struct CostPass : PassWrapper<CostPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CostPass)
  CostPass() = default;
  CostPass(const CostPass &other) : PassWrapper(other) {}

  StringRef getArgument() const override { return "test-cost"; }
  void runOnOperation() override {
    // Half comes from malloc and half from new, and a peak must have both.
    void *volatile first = std::malloc(bytes / 2);
    void *volatile second = operator new(bytes / 2);
    operator delete(second);
    std::free(first);

    RewritePatternSet patterns(&getContext());
    patterns.add<Spin>(&getContext(), spins);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }

  Option<int64_t> spins{*this, "spins", llvm::cl::desc("Turns of the pattern")};
  Option<int64_t> bytes{*this, "bytes", llvm::cl::desc("What the pass holds")};
};
} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Cost", LLVM_VERSION_STRING,
          [] { PassRegistration<CostPass>(); }};
}
