//===- MemoryLimits.h -------------------------------------------*- C++ -*-===//
//
// Living within --memory-limit and `ulimit -v`, and saying which of them a
// process has run into.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_MEMORYLIMITS_H
#define REWRITEBENCH_SUPPORT_MEMORYLIMITS_H

#include "RewriteBench/Support/Failure.h"
#include "llvm/Support/Threading.h"

namespace mlir::bench {

/// The bytes that `ulimit -v` allows, if it is set.
std::optional<uint64_t> addressSpaceLimit();

/// `bytes`, or else `1 / share` of the address space if that is less. The
/// result is then a power of two.
uint64_t fitAddressSpace(uint64_t bytes, uint64_t share);

/// A thread for each core, unless their stacks would crowd the address space.
llvm::ThreadPoolStrategy defaultThreads();
/// Fails if the address space is too small for the stacks of so many threads.
Error checkThreadsFit(int64_t threads);

/// Has `new` and LLVM's allocators call `handler` when they fail. It must end
/// the process.
void onFailedAllocation(void (*handler)());

/// Prepares a worker process: its threads keep within the address space, and a
/// failed allocation ends it with a code that `describeMemoryExit` knows.
void prepareWorkerMemory();
/// Applies --memory-limit to such a process. From then on, a crash that follows
/// a failed `malloc` or `mmap` ends it in the same way.
void limitWorkerData(uint64_t bytes);
/// Ends such a process if the last system call to fail ran into --memory-limit.
/// It is for errors from code that does not say why it has failed.
void exitIfPastMemoryLimit();

/// Nothing unless a worker exits with `code` for lack of memory.
std::optional<DescribedFailure> describeMemoryExit(int code);
/// "ran out of memory", and then what `adviseOnMemory` says.
DescribedFailure describeOutOfMemory(bool hasMemoryLimit);
/// The end of a message, which names each limit that may be the cause.
std::string adviseOnMemory(bool hasMemoryLimit);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_MEMORYLIMITS_H
