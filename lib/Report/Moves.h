//===- Moves.h --------------------------------------------------*- C++ -*-===//
//
// What differs between the arms: which kernels' IR, cost and results moved.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_MOVES_H
#define REWRITEBENCH_LIB_REPORT_MOVES_H

#include "RewriteBench/Report/Digest.h"

namespace mlir::bench {

/// Whether both arms gave IR, and not the same.
bool hasMovedIr(const KernelResult &kernel);

/// Nothing, unless the arms are different compilers or must give the same IR.
Moves findMoves(const Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_MOVES_H
