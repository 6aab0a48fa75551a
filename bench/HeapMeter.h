//===- HeapMeter.h ----------------------------------------------*- C++ -*-===//
//
// Counting what a program holds on glibc's heap.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_HEAPMETER_H
#define REWRITEBENCH_BENCH_HEAPMETER_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::bench {

/// The most bytes that `work` holds at once. No other thread may allocate
/// meanwhile.
double measurePeakBytes(llvm::function_ref<void()> work);

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_HEAPMETER_H
