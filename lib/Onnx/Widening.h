//===- Widening.h -----------------------------------------------*- C++ -*-===//
//
// Computing 16-bit floats in f32, while they stay narrow in memory.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_WIDENING_H
#define REWRITEBENCH_LIB_ONNX_WIDENING_H

#include "mlir/IR/Block.h"
#include "mlir/IR/Types.h"

namespace mlir::bench {

inline bool isNarrowFloat(Type type) { return type.isF16() || type.isBF16(); }

/// Moves each cast from a 16-bit float to f32 past any movement, and gives each
/// user a copy. The cast then fuses with its user. Otherwise a matmul, for one,
/// would first store its weights as f32. This leaves dead ops behind.
void sinkWideningCasts(Block &body);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_WIDENING_H
