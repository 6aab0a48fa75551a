//===- Hooks.h --------------------------------------------------*- C++ -*-===//
//
// Looking inside MLIR's drivers. Their actions do not say whether a pattern
// matched, and a fold raises none. So this program defines the functions that
// the drivers call for those, and forwards to MLIR's own.
//
// That works where the shared MLIR library calls its exported functions through
// the dynamic linker. Where it does not, the hooks are never called.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_HOOKS_H
#define REWRITEBENCH_LIB_TRACE_HOOKS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::bench {

/// The callbacks of `PatternApplicator::matchAndRewrite`. Each may be null.
struct PatternCallbacks {
  function_ref<bool(const Pattern &)> canApply;
  function_ref<void(const Pattern &)> onFailure;
  function_ref<LogicalResult(const Pattern &)> onSuccess;
};

/// Gets this thread's calls for as long as it lives. The last argument of each
/// method does the real work.
class DriverHooks {
public:
  using Work = function_ref<LogicalResult()>;

  DriverHooks();
  DriverHooks(const DriverHooks &) = delete;
  DriverHooks &operator=(const DriverHooks &) = delete;
  virtual ~DriverHooks();

  /// `fold` fills `results`. Folding a constant, which is how its value is
  /// read, is left out.
  virtual LogicalResult onFold(Operation *op,
                               const SmallVectorImpl<OpFoldResult> &results,
                               Work fold) = 0;
  virtual LogicalResult onSimplifyRegions(RewriterBase &rewriter,
                                          Work simplify) = 0;
  /// `apply` tries each pattern on one op, until one matches.
  virtual LogicalResult
  onApplyPatterns(PatternRewriter &, const PatternCallbacks &callbacks,
                  function_ref<LogicalResult(const PatternCallbacks &)> apply) {
    return apply(callbacks);
  }

private:
  DriverHooks *previous;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_HOOKS_H
