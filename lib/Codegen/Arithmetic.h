//===- Arithmetic.h ---------------------------------------------*- C++ -*-===//
//
// The elementwise ops in upstream dialects, on scalars or vectors.
//
// A type of under 32 bits, or an unsigned one, lives in a wider register, and
// is rounded or wrapped after each op. In memory, a 16-bit float is an i16 and
// a truth value an i8.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_ARITHMETIC_H
#define REWRITEBENCH_LIB_CODEGEN_ARITHMETIC_H

#include "KernelBuilder.h"
#include "RewriteBench/Dialect/UOps.h"

namespace mlir::bench {

Type registerType(KernelBuilder &b, Type element);
Type storageType(Type element);

Value fromStorage(KernelBuilder &b, Value stored, Type element);
Value toStorage(KernelBuilder &b, Value value, Type element);
/// Rounds or wraps a register to `element`.
Value roundTo(KernelBuilder &b, Value value, Type element);

/// `scalar`, in a register.
Value emitConstant(KernelBuilder &b, TypedAttr scalar);

/// Computes `op` from its operands' registers. `isUnsigned` says that neither
/// operand of a division can be negative.
Value emitAlu(KernelBuilder &b, uop::AluOp op, ValueRange operands,
              bool isUnsigned);

/// One step of a reduction, which does not round.
Value emitCombine(KernelBuilder &b, uop::ReduceKind kind, Value accumulator,
                  Value term);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CODEGEN_ARITHMETIC_H
