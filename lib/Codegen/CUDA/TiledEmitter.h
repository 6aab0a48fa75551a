//===- TiledEmitter.h -------------------------------------------*- C++ -*-===//
//
// What the GPU's staged products share. A block computes one tile of a product,
// over one part of K.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CUDA_TILEDEMITTER_H
#define REWRITEBENCH_LIB_CODEGEN_CUDA_TILEDEMITTER_H

#include "GpuEmitter.h"
#include "RewriteBench/Dialect/Bounds.h"
#include "Runs.h"

namespace mlir::bench {

class TiledGpuEmitter : public GpuEmitter {
public:
  TiledGpuEmitter(const IndexKernel &kernel, const Plan &plan,
                  const Contraction &c)
      : GpuEmitter(kernel, plan), stage(plan.stage.value_or(StageAction())),
        c(c), threads(plan.threads()),
        steps(llvm::divideCeilSigned(c.k.size(), parts * stage.tileK)) {
    parts = llvm::divideCeilSigned(c.k.size(), steps * stage.tileK);
  }

protected:
  /// Starts the kernel, and returns the point of its batch.
  Point beginTile(ArrayRef<int64_t> sharedFloats);

  /// One term of the sum, or the first of an aligned run of them.
  struct Term {
    Point point;
    /// Whether it lies within K. Null if every term does.
    Value isInside;
  };
  /// `point` at term `offset` of `step`, which must be below `steps`.
  Term termAt(const Point &point, Value step, Value offset, int64_t length = 1);
  /// A pointer to what `load` reads at the point of a term.
  Value emitAddress(Point &point, uop::LoadAtOp load);
  /// Whether `load` reads anything for `term`. Null if it always does.
  Value emitGate(Term &term, uop::LoadAtOp load);
  /// What it reads, as memory has it, or else zero.
  Value emitStored(Term &term, uop::LoadAtOp load);
  /// `operand` at that term, or zero past the end of K.
  Value emitTerm(Term term, Value operand);

  /// How many neighbouring columns, up to `limit`, can be finished together.
  int64_t longestRun(int64_t limit) const;
  /// Finishes this thread's sums, which are as [row][run][column of the run].
  /// `rows` and the first columns of `runs` are within the tile.
  void finishTile(const Point &origin, ArrayRef<Value> rows,
                  ArrayRef<Value> runs, ArrayRef<Value> sums);

  StageAction stage;
  const Contraction &c;
  int64_t threads, steps;
  Value firstRow, firstColumn;

private:
  RunEmitter alongM{b, kernel, c.m}, alongN{b, kernel, c.n};
  uop::BoundsAnalysis bounds;
  Value part;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CUDA_TILEDEMITTER_H
