//===- GpuEmitter.h ---------------------------------------------*- C++ -*-===//
//
// GPU code, in blocks of threads.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_GPUEMITTER_H
#define REWRITEBENCH_LIB_CODEGEN_GPUEMITTER_H

#include "Emitter.h"

namespace mlir::bench {

class GpuEmitter : public Emitter {
public:
  using Emitter::Emitter;

protected:
  void emitMain() override;
  void forEachPosition(StringRef name, int64_t size, int64_t copies,
                       PositionBody body) override;

  /// Starts a kernel, with f32 shared buffers of `sharedFloats` elements.
  Point begin(StringRef name, int64_t blocks, int64_t threads,
              ArrayRef<int64_t> sharedFloats = {});

  Value block, thread;
  SmallVector<Value, 2> shared;

private:
  void emitGroup(const Point &origin, const Coordinates &coordinates,
                 Value part);
};

/// A block computes one tile of a product, over one part of K.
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
  /// `operand` at `k`, or zero past the end of K.
  Value emitTerm(const Point &point, Value operand, Value k);
  /// Finishes the sums of `row` of the tile, which are at `columns`.
  void finishRow(const Point &origin, Value row, ArrayRef<Value> columns,
                 ArrayRef<Value> sums);

  StageAction stage;
  const Contraction &c;
  int64_t threads, steps;
  Value part, firstRow, firstColumn, firstK;
};

EmittedKernel emitStagedForGpu(const IndexKernel &kernel, const Plan &plan,
                               const Contraction &contraction);
EmittedKernel emitForTensorCores(const IndexKernel &kernel, const Plan &plan,
                                 const Contraction &contraction);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_GPUEMITTER_H
