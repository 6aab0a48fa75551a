//===- Emit.h ---------------------------------------------------*- C++ -*-===//
//
// From the index form to upstream dialects, for each kind of device.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_EMIT_H
#define REWRITEBENCH_LIB_CODEGEN_EMIT_H

#include "RewriteBench/Codegen/Compile.h"

namespace mlir::bench {

/// A module of `func.func`s that take buffers, then the block's number.
/// `contraction` is that of the plan's stage action, if it has one.
EmittedKernel emitForCpu(const IndexKernel &kernel, const Plan &plan,
                         const std::optional<Contraction> &contraction,
                         int64_t lanes);

/// A module with one `gpu.module`.
EmittedKernel emitForGpu(const IndexKernel &kernel, const Plan &plan,
                         const std::optional<Contraction> &contraction);

/// Replaces the `gpu.module` with host functions that report each access and
/// barrier to the simulator.
void instrumentForSimulator(ModuleOp module);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_EMIT_H
