//===- GpuEmitter.h ---------------------------------------------*- C++ -*-===//
//
// GPU code, in blocks of threads.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CUDA_GPUEMITTER_H
#define REWRITEBENCH_LIB_CODEGEN_CUDA_GPUEMITTER_H

#include "../Emitter.h"

namespace mlir::bench {

class GpuEmitter : public Emitter {
public:
  using Emitter::Emitter;

protected:
  void emitMain() override;
  void emitSumOfParts() override;
  void forEachPosition(StringRef name, int64_t size, int64_t copies,
                       PositionBody body) override;
  void loadTogether(MutableArrayRef<Point> points, Value value) override;
  void finishOutputs(MutableArrayRef<Output> outputs, ArrayRef<Value> totals,
                     Value part) override;

  /// Starts a kernel, with f32 shared buffers of `sharedFloats` elements.
  Point begin(StringRef name, int64_t blocks, int64_t threads,
              ArrayRef<int64_t> sharedFloats = {});
  /// Allows the current kernel 128 registers for each thread, if two blocks of
  /// `threads` can then share a processor.
  void budgetRegisters(int64_t threads);

  Value block, thread;
  SmallVector<Value, 2> shared;

private:
  /// The length of the runs that a thread's outputs come in.
  size_t runLength() const;
  /// How many of a group's threads add up their sums by shuffles.
  int64_t shuffleWidth() const;
  void emitGroup(const Point &origin, const Coordinates &coordinates,
                 Value part);
};

EmittedKernel emitStagedForGpu(const IndexKernel &kernel, const Plan &plan,
                               const Contraction &contraction);
EmittedKernel emitForTensorCores(const IndexKernel &kernel, const Plan &plan,
                                 const Contraction &contraction);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CUDA_GPUEMITTER_H
