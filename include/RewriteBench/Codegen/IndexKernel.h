//===- IndexKernel.h --------------------------------------------*- C++ -*-===//
//
// What code generation needs to know about a kernel in index form.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CODEGEN_INDEXKERNEL_H
#define REWRITEBENCH_CODEGEN_INDEXKERNEL_H

#include "RewriteBench/Dialect/UOps.h"
#include "RewriteBench/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::bench {

/// Ranges that are counted through as one, the last of them fastest.
struct RangeSet {
  SmallVector<uop::RangeOp> ranges;

  /// The ranges that `reduction` runs over.
  static RangeSet of(uop::ReduceOverOp reduction);

  /// Saturates, so that an absurd kernel can be refused.
  int64_t size() const;
};

class IndexKernel {
public:
  /// Fails, saying why, unless `module` is one function in index form with one
  /// store. The module must outlive the result.
  static Expected<IndexKernel> analyze(ModuleOp module);

  /// The output, then the inputs.
  Block::BlockArgListType buffers() const {
    return store->getBlock()->getArguments();
  }

  /// The ranges of the kernel's reduction. None unless it has exactly one.
  RangeSet terms() const {
    return reductions.size() == 1 ? RangeSet::of(reductions.front())
                                  : RangeSet();
  }

  bool dependsOn(Value value, uop::RangeOp range) const;
  /// As `dependsOn`, for any of `others`.
  bool dependsOnAny(Value value, ArrayRef<uop::RangeOp> others) const {
    return llvm::any_of(
        others, [&](uop::RangeOp range) { return dependsOn(value, range); });
  }
  /// Whether an index is never negative, wherever the ranges are in bounds.
  bool isNonNegative(Value index) const { return nonNegative.contains(index); }

  /// The float operations of a launch, each counted once for every point of the
  /// ranges that it depends on.
  double countFlops() const;
  /// The bytes of its buffers, less those that it has too few loads to reach.
  double countBytes() const;

  uop::StoreAtOp store;
  /// The ranges that the store depends on, by axis.
  RangeSet outputs;
  SmallVector<uop::ReduceOverOp, 1> reductions;
  /// i32 if the ranges prove that every index fits, and otherwise i64.
  IntegerType indexType;

private:
  Error findOps(Block &body);
  Error findRanges();
  void findIndexType();
  double countPoints(Value value) const;

  SmallVector<uop::RangeOp> ranges;
  /// Which of `ranges` each value depends on, those reduced away aside.
  DenseMap<Value, llvm::SmallBitVector> dependences;
  DenseSet<Value> nonNegative;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_CODEGEN_INDEXKERNEL_H
