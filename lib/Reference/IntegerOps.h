//===- IntegerOps.h ---------------------------------------------*- C++ -*-===//
//
// What the integer ops of `arith` and `index` do to one element, in terms of
// Z3. Where MLIR's documents are silent, an op does what it does in LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REFERENCE_INTEGEROPS_H
#define REWRITEBENCH_LIB_REFERENCE_INTEGEROPS_H

#include "mlir/IR/Operation.h"

#include <z3++.h>

namespace mlir::bench {

/// A scalar, or one element of a vector or a tensor.
struct Lane {
  z3::expr bits, isPoison;
};

struct LaneOutcome {
  std::vector<Lane> results;
  z3::expr isUndefined;
};

/// The bits of an `index` or a signless integer, and 0 for any other type.
unsigned integerWidthOf(Type type);

/// Null for any other op. Its operands and results must be such integers.
std::optional<LaneOutcome> applyIntegerOp(Operation *op,
                                          ArrayRef<Lane> operands);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REFERENCE_INTEGEROPS_H
