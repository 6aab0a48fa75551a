//===- CpuEmitter.h ---------------------------------------------*- C++ -*-===//
//
// Vector code for the CPU, in blocks that the thread pool shares out.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CPU_CPUEMITTER_H
#define REWRITEBENCH_LIB_CODEGEN_CPU_CPUEMITTER_H

#include "../Emitter.h"

namespace mlir::bench {

class CpuEmitter : public Emitter {
public:
  CpuEmitter(const IndexKernel &kernel, const Plan &plan, int64_t lanes)
      : Emitter(kernel, plan), lanes(lanes) {}

protected:
  struct Entry {
    Point origin;
    /// The block's own buffers.
    ValueRange temporaries;
    Value block;
  };

  void emitMain() override { emitIndependent(); }
  void emitSumOfParts() override;
  void forEachPosition(StringRef name, int64_t size, int64_t copies,
                       PositionBody body) override;

  /// Starts a function, whose block has f32 buffers of `blockFloats` elements.
  Entry addLaunch(StringRef name, int64_t blocks,
                  ArrayRef<int64_t> blockFloats = {});
  /// How many steps of `step` a block takes from `first`, before it reaches
  /// `end` or has covered `span`.
  Value stepsFrom(Value first, int64_t span, int64_t end, int64_t step) {
    Value left = b.add(b.mul(first, -1), end + step - 1);
    return b.min(b.div(left, step), span / step);
  }

  int64_t lanes;
};

EmittedKernel emitStagedForCpu(const IndexKernel &kernel, const Plan &plan,
                               const Contraction &contraction, int64_t lanes);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CPU_CPUEMITTER_H
