//===- Terms.h --------------------------------------------------*- C++ -*-===//
//
// The index form as terms of Z3.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REFERENCE_TERMS_H
#define REWRITEBENCH_LIB_REFERENCE_TERMS_H

#include "RewriteBench/Dialect/UOps.h"

#include <z3++.h>

namespace mlir::bench {

/// Names are assigned in the order of discovery, so that equal claims become
/// the same term.
class TermBuilder {
public:
  explicit TermBuilder(z3::context &context)
      : assumptions(context), context(context) {}

  z3::expr build(Value value);
  /// `op`, as if it had `operands`.
  z3::expr build(Operation *op, ValueRange operands);

  /// That each range is within its bounds.
  z3::expr_vector assumptions;
  /// The ranges, loads and other values that were met and can be anything.
  SmallVector<Value> unknowns;
  /// Whether nothing was abstracted, so that any counter-example is real.
  bool isExact = true;

private:
  z3::sort sortOf(Type type);
  z3::expr number(Type type, const APInt &bits);
  z3::expr variable(Value value);
  z3::expr load(Value buffer, ValueRange operands);
  z3::expr convert(Value input, Type to);
  z3::expr apply(Operation *op, ValueRange operands);
  z3::expr uninterpreted(Operation *op, ValueRange operands);
  const z3::expr &termOf(Value value) const { return terms.at(value); }

  z3::context &context;
  DenseMap<Value, z3::expr> terms;
  DenseMap<Value, unsigned> buffers;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REFERENCE_TERMS_H
