//===- PatternTable.h -------------------------------------------*- C++ -*-===//
//
// The patterns that the sweep driver tries on each kind of op.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REWRITE_PATTERNTABLE_H
#define REWRITEBENCH_LIB_REWRITE_PATTERNTABLE_H

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::uop {

/// Has the patterns in the order in which `PatternApplicator` tries them. That
/// class works the order out again at each attempt, which takes longer than
/// most of our rules take to fail.
class PatternTable {
public:
  PatternTable() = default;
  /// `set` must have only native patterns.
  explicit PatternTable(FrozenRewritePatternSet set)
      : patterns(std::move(set)) {
    for (const RewritePattern &pattern : patterns.getMatchAnyOpNativePatterns())
      add(forAnyOp, &pattern);
    for (const auto &[name, own] : patterns.getOpSpecificNativePatterns()) {
      List &list = byName[name];
      for (const RewritePattern *pattern : own)
        add(list, pattern);
      for (const RewritePattern *pattern : forAnyOp)
        add(list, pattern);
    }
  }

  ArrayRef<const RewritePattern *> lookup(OperationName name) const {
    auto found = byName.find(name);
    return found == byName.end() ? forAnyOp : found->second;
  }
  const FrozenRewritePatternSet &all() const { return patterns; }

private:
  using List = std::vector<const RewritePattern *>;

  static void add(List &list, const RewritePattern *pattern) {
    auto precedes = [](const RewritePattern *a, const RewritePattern *b) {
      return a->getBenefit() > b->getBenefit();
    };
    if (!pattern->getBenefit().isImpossibleToMatch())
      list.insert(llvm::upper_bound(list, pattern, precedes), pattern);
  }

  FrozenRewritePatternSet patterns;
  DenseMap<OperationName, List> byName;
  List forAnyOp;
};

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_REWRITE_PATTERNTABLE_H
