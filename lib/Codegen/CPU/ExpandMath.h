//===- ExpandMath.h ---------------------------------------------*- C++ -*-===//
//
// Math functions of f32 as inline arithmetic, since libm takes one lane at a
// time.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CPU_EXPANDMATH_H
#define REWRITEBENCH_LIB_CODEGEN_CPU_EXPANDMATH_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// Replaces exp, log, tanh, erf, sin and cos of f32, and its small constant
/// powers. The relative error is under 2^-22, and a lane's result does
/// not depend on the other lanes or on their number. The result is fast only
/// on a processor with a fused multiply-add.
void expandMath(ModuleOp module);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_CPU_EXPANDMATH_H
