//===- PatternInstance.h ----------------------------------------*- C++ -*-===//
//
// Building ops in the shape that a PDL pattern looks for.
//
// A pattern leaves most types and attributes open, and only an op's verifier
// knows which are right. So they are copied from a sample of the same op, or
// guessed, and the caller tries again until the result is valid.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_PATTERNINSTANCE_H
#define REWRITEBENCH_LIB_BENCH_PATTERNINSTANCE_H

#include "RewriteBench/Frontend/Dice.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::bench {

/// What instances are made from.
struct InstanceStock {
  /// Valid ops, whose types, attributes and regions are copied. They are listed
  /// under their name, and under the empty one.
  llvm::StringMap<std::vector<Operation *>> samples;
  /// The scalar types to guess from.
  SmallVector<Type> scalars;
  Value (*createConstant)(OpBuilder &, Location, TypedAttr) = nullptr;
};

/// A valid function that returns the results of the root of `pattern`, which is
/// a `pdl.pattern`, or null if a guess was wrong. The pattern's native
/// constraints may or may not hold.
OwningOpRef<func::FuncOp> instantiatePattern(Operation *pattern,
                                             const InstanceStock &stock,
                                             Dice &dice, Location loc);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_PATTERNINSTANCE_H
