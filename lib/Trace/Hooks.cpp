#include "Hooks.h"

#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/SaveAndRestore.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::bench;

static thread_local DriverHooks *hooks = nullptr;
/// One overload of `Operation::fold` calls the other.
static thread_local Operation *folding = nullptr;

DriverHooks::DriverHooks() : previous(std::exchange(hooks, this)) {}
DriverHooks::~DriverHooks() { hooks = previous; }

/// MLIR's own definition. A method takes `this` as its first argument.
template <typename... Args>
static auto findOriginal(const char *symbol) {
  return reinterpret_cast<LogicalResult (*)(Args...)>(dlsym(RTLD_NEXT, symbol));
}

using FoldResults = SmallVectorImpl<OpFoldResult>;

static const auto originalFold = findOriginal<Operation *, FoldResults &>(
    "_ZN4mlir9Operation4foldERN4llvm15SmallVectorImplINS_12OpFoldResultEEE");
static const auto originalFoldWith =
    findOriginal<Operation *, ArrayRef<Attribute>, FoldResults &>(
        "_ZN4mlir9Operation4foldEN4llvm8ArrayRefINS_9AttributeEEERNS1_"
        "15SmallVectorImplINS_12OpFoldResultEEE");
static const auto originalSimplifyRegions =
    findOriginal<RewriterBase &, MutableArrayRef<Region>, bool>(
        "_ZN4mlir15simplifyRegionsERNS_12RewriterBaseEN4llvm15MutableArrayRefI"
        "NS_6RegionEEEb");
static const auto originalMatchAndRewrite =
    findOriginal<PatternApplicator *, Operation *, PatternRewriter &,
                 decltype(PatternCallbacks::canApply),
                 decltype(PatternCallbacks::onFailure),
                 decltype(PatternCallbacks::onSuccess)>(
        "_ZN4mlir17PatternApplicator15matchAndRewriteEPNS_9OperationERNS_"
        "15PatternRewriterEN4llvm12function_refIFbRKNS_7PatternEEEENS6_IFvS9_"
        "EEENS6_IFNS5_13LogicalResultES9_EEE");

static bool isHookedFold(Operation *op) {
  return hooks && op != folding && !op->hasTrait<OpTrait::ConstantLike>();
}

static LogicalResult hookFold(Operation *op, const FoldResults &results,
                              DriverHooks::Work fold) {
  llvm::SaveAndRestore within(folding, op);
  return hooks->onFold(op, results, fold);
}

LogicalResult Operation::fold(FoldResults &results) {
  auto run = [&] { return originalFold(this, results); };
  return isHookedFold(this) ? hookFold(this, results, run) : run();
}

LogicalResult Operation::fold(ArrayRef<Attribute> operands,
                              FoldResults &results) {
  auto run = [&] { return originalFoldWith(this, operands, results); };
  return isHookedFold(this) ? hookFold(this, results, run) : run();
}

LogicalResult mlir::simplifyRegions(RewriterBase &rewriter,
                                    MutableArrayRef<Region> regions,
                                    bool mergeBlocks) {
  auto run = [&] {
    return originalSimplifyRegions(rewriter, regions, mergeBlocks);
  };
  return hooks ? hooks->onSimplifyRegions(rewriter, run) : run();
}

LogicalResult PatternApplicator::matchAndRewrite(
    Operation *op, PatternRewriter &rewriter,
    function_ref<bool(const Pattern &)> canApply,
    function_ref<void(const Pattern &)> onFailure,
    function_ref<LogicalResult(const Pattern &)> onSuccess) {
  auto run = [&](const PatternCallbacks &callbacks) {
    return originalMatchAndRewrite(this, op, rewriter, callbacks.canApply,
                                   callbacks.onFailure, callbacks.onSuccess);
  };
  PatternCallbacks given{canApply, onFailure, onSuccess};
  return hooks ? hooks->onApplyPatterns(rewriter, given, run) : run(given);
}
