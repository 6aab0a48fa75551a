//===- GpuLoops.h -----------------------------------------------*- C++ -*-===//
//
// A GPU's default actions for the kernels that are not staged.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CUDA_GPULOOPS_H
#define REWRITEBENCH_LIB_CODEGEN_CUDA_GPULOOPS_H

#include "RewriteBench/Codegen/Actions.h"

namespace mlir::bench {

/// An H100 has this many, and no smaller card minds the blocks that fill it.
constexpr int64_t gpuProcessors = 132;

/// A product with this few rows or columns is a matrix times a few vectors.
constexpr int64_t fewVectors = 4;

Actions chooseGpuLoops(const IndexKernel &kernel);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CUDA_GPULOOPS_H
