//===- LinearForm.h ---------------------------------------------*- C++ -*-===//
//
// An index expression as a sum of multiples of opaque terms.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REWRITE_LINEARFORM_H
#define REWRITEBENCH_LIB_REWRITE_LINEARFORM_H

#include "Memo.h"
#include "RewriteBench/Dialect/Bounds.h"
#include "mlir/IR/Builders.h"

namespace mlir::uop {

/// constant + sum(coefficient * value). No coefficient is zero, and no value
/// appears twice.
struct LinearForm {
  struct Term {
    Value value;
    int64_t coefficient;
  };

  /// Looks through sums, differences and constant multiples. Fails if a number
  /// gets so large that the rules' own arithmetic could overflow.
  static std::optional<LinearForm> of(Value index);

  /// Adds `coefficient * index`, and fails as `of` does.
  [[nodiscard]] bool add(Value index, int64_t coefficient);

  /// Returns (q, r) with `*this == divisor * q + r`. The terms of q are those
  /// whose coefficients `divisor` divides, and 0 <= r.constant < divisor.
  std::pair<LinearForm, LinearForm> splitMultiples(int64_t divisor) const;

  Bounds bounds(BoundsAnalysis &analysis) const;

  /// Emits the terms by falling size of coefficient, so that equal forms tend
  /// to become equal ops.
  Value build(PatternRewriter &rewriter, Location loc) const;

  SmallVector<Term, 8> terms;
  int64_t constant = 0;
  /// Whether reading the expression combined or cancelled anything.
  bool combined = false;

private:
  [[nodiscard]] bool addTerm(Value value, int64_t coefficient);
};

/// An index `dividend / divisor` or `dividend % divisor`, with divisor > 0.
struct Division {
  Value dividend;
  int64_t divisor;
};

/// Matches an `Op`, which is `DivOp` or `ModOp`.
template <typename Op>
std::optional<Division> matchDivision(Value value);

} // namespace mlir::uop

#endif // REWRITEBENCH_LIB_REWRITE_LINEARFORM_H
