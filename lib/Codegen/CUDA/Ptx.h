//===- Ptx.h ----------------------------------------------------*- C++ -*-===//
//
// The PTX instructions behind tensor-core kernels. All but `wgmma` are NVVM's
// own ops.
//
// `type` is f16 or bf16, or f32 for tf32. A word is an i32.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CODEGEN_CUDA_PTX_H
#define REWRITEBENCH_LIB_CODEGEN_CUDA_PTX_H

#include "../KernelBuilder.h"

namespace mlir::bench::ptx {

/// An i32 in shared memory, and a constant that the instruction itself adds.
struct SharedAddress {
  Value base;
  int64_t offset = 0;
};

/// The address of the block's dynamic shared memory.
Value dynamicSharedMemory(KernelBuilder &b);
/// A pointer into `buffer`, moved by each of `offsets` elements in turn.
Value globalAddress(KernelBuilder &b, Value buffer, ValueRange offsets);

/// Stores one or four words.
void storeShared(KernelBuilder &b, SharedAddress address, ValueRange words);
/// Starts to copy 16 bytes from `source`. Unless `isRead` is null or holds,
/// they are zeros instead, and nothing is read.
void copyAsync(KernelBuilder &b, SharedAddress address, Value source,
               Value isRead);
/// Shows this thread's writes to `wgmma`.
void fenceProxy(KernelBuilder &b);

Value roundToTf32(KernelBuilder &b, Value word);
/// Rounds the four floats at `address`, in place.
void roundSharedToTf32(KernelBuilder &b, SharedAddress address);
/// Loads four matrices of 8 rows of 16 bytes. Each lane addresses one row.
SmallVector<Value> loadMatrices(KernelBuilder &b, SharedAddress address);
/// Adds 16 rows times 8 columns, over 32 bytes of K, to a lane's four `sums`.
SmallVector<Value> mma(KernelBuilder &b, Type type, ValueRange rows,
                       ValueRange columns, ValueRange sums);
/// Adds 64 rows times `2 * sums.size()` columns, over 128 bytes of K, and
/// waits. Both tiles have the 128-byte swizzle, and are aligned to 1024 bytes.
SmallVector<Value> wgmma(KernelBuilder &b, Type type, Value rows, Value columns,
                         ValueRange sums);

} // namespace mlir::bench::ptx

#endif // REWRITEBENCH_LIB_CODEGEN_CUDA_PTX_H
