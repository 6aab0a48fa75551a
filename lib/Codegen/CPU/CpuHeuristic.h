//===- CpuHeuristic.h -------------------------------------------*- C++ -*-===//
//
// The default actions on the CPU.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CPU_CPUHEURISTIC_H
#define REWRITEBENCH_LIB_CODEGEN_CPU_CPUHEURISTIC_H

#include "RewriteBench/Codegen/Actions.h"

namespace mlir::bench {

Actions chooseCpuTiles(const Contraction &c, const Target &target);
Actions chooseCpuLoops(const IndexKernel &kernel, const Target &target);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CPU_CPUHEURISTIC_H
