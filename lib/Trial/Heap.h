//===- Heap.h ---------------------------------------------------*- C++ -*-===//
//
// The heap of code that is being timed. It is the C library's, with a record of
// the live blocks, so that what a call returns or leaks can be freed after it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_HEAP_H
#define REWRITEBENCH_LIB_TRIAL_HEAP_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::bench::trial {

/// `malloc` and its kin, by name. Their `free` passes over any block that is
/// not theirs, such as an argument.
const llvm::StringMap<void *> &heapRoutines();

/// Frees every live block, and returns how many bytes those were.
size_t freeLiveBlocks();

/// From now on, freed memory stays with this process. Otherwise a call would
/// pay for fresh pages or not, depending on what ran before it.
void keepHeapWarm();

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_HEAP_H
