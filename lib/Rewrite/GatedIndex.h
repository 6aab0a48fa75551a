//===- GatedIndex.h ---------------------------------------------*- C++ -*-===//
//
// What a gate says of the indices that it guards.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REWRITE_GATEDINDEX_H
#define REWRITEBENCH_LIB_REWRITE_GATEDINDEX_H

#include "LinearForm.h"

namespace mlir::uop {

/// Conditions that all hold wherever `gate` does. Taking only the nearest keeps
/// a long conjunction linear.
SmallVector<Value> consequencesOf(Value gate);

/// Bounds that hold wherever all of `conditions` do.
BoundsAnalysis boundsUnder(ArrayRef<Value> conditions,
                           PatternRewriter &rewriter);

/// Simplifies the divs and mods of an index, for wherever a gate holds.
class GatedIndex {
public:
  GatedIndex(Value gate, PatternRewriter &rewriter)
      : gate(gate), rewriter(rewriter) {}

  /// `index` with one div or mod removed, or given a smaller divisor. It looks
  /// into dividends `depth` deep, and returns null if nothing is simpler.
  Value simplify(Value index, int depth);

private:
  BoundsAnalysis &analysis();
  Bounds boundsOfForm(LinearForm form);
  std::optional<LinearForm>
  dropDivision(LinearForm index, LinearForm::Term term, Division division);
  Value shrinkDivisor(Value value, Division division);
  /// A div or mod, whichever `like` is.
  Value divide(Value like, Value dividend, int64_t divisor);

  Value gate;
  PatternRewriter &rewriter;
  std::optional<BoundsAnalysis> underGate;
};

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_REWRITE_GATEDINDEX_H
