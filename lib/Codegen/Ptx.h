//===- Ptx.h ----------------------------------------------------*- C++ -*-===//
//
// The PTX instructions behind tensor-core kernels, as inline assembly.
//
// A shared address is an i32. `type` is f16 or bf16, or f32 for tf32.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_PTX_H
#define REWRITEBENCH_LIB_CODEGEN_PTX_H

#include "KernelBuilder.h"

namespace mlir::bench::ptx {

/// Stores one or four words.
void storeShared(KernelBuilder &b, Value address, ValueRange words);
/// Starts to copy `bytes` from a generic i64 address, and fills up to 16 with
/// zeros.
void copyAsync(KernelBuilder &b, Value address, Value source, Value bytes);
void commitCopies(KernelBuilder &b);
/// Waits until at most `pending` of this thread's groups of copies are left.
void waitForCopies(KernelBuilder &b, int64_t pending);
/// Shows this thread's writes to `wgmma`.
void fenceProxy(KernelBuilder &b);

Value roundToTf32(KernelBuilder &b, Value word);
/// Loads four matrices of 8 rows of 16 bytes. Each lane addresses one row.
SmallVector<Value> loadMatrices(KernelBuilder &b, Value address);
/// Adds 16 rows times 8 columns, over 32 bytes of K, to a lane's four `sums`.
SmallVector<Value> mma(KernelBuilder &b, Type type, ValueRange rows,
                       ValueRange columns, ValueRange sums);
/// Adds 64 rows times `2 * sums.size()` columns, over 128 bytes of K, and
/// waits. Both tiles have the 128-byte swizzle, and are aligned to 1024 bytes.
SmallVector<Value> wgmma(KernelBuilder &b, Type type, Value rows, Value columns,
                         ValueRange sums);

} // namespace mlir::bench::ptx

#endif // REWRITEBENCH_LIB_CODEGEN_PTX_H
