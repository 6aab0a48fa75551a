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
  /// How many `units` of that much work make a block that is worth handing to
  /// another thread. A unit of work is one output, or one term of one.
  static int64_t unitsPerBlock(int64_t units, int64_t work);

  int64_t lanes;
};

/// For a plan with `Vector` pieces.
EmittedKernel emitVectorLoops(const IndexKernel &kernel, const Plan &plan,
                              int64_t lanes);
EmittedKernel emitStagedForCpu(const IndexKernel &kernel, const Plan &plan,
                               const Contraction &contraction, int64_t lanes);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CPU_CPUEMITTER_H
