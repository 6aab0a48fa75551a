//===- Strides.h ------------------------------------------------*- C++ -*-===//
//
// How far apart an operand's elements lie.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_STRIDES_H
#define REWRITEBENCH_LIB_CODEGEN_STRIDES_H

#include "RewriteBench/Codegen/IndexKernel.h"

namespace mlir::bench {

/// The size of the step that the first load of `operand` to depend on `range`
/// takes along it, in the middle of the kernel. 0 if there is no such load.
/// This guides choices, and proves nothing.
int64_t strideOf(const IndexKernel &kernel, Value operand, uop::RangeOp range);

/// Whether each aligned run of `length` steps along `range` is proved to read
/// an aligned run of elements, under one gate.
bool readsAlignedRuns(const IndexKernel &kernel, uop::LoadAtOp load,
                      uop::RangeOp range, int64_t length);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_STRIDES_H
