#include "Heap.h"

#include "RewriteBench/Support/MemoryLimits.h"
#include "llvm/ADT/DenseSet.h"

#include <climits>
#include <cstdlib>
#include <malloc.h>

using namespace mlir;
using namespace mlir::bench;
using namespace mlir::bench::trial;

static DenseSet<void *> &liveBlocks() {
  static DenseSet<void *> blocks;
  return blocks;
}

static void *recordBlock(void *block) {
  if (block)
    liveBlocks().insert(block);
  else
    exitIfPastMemoryLimit();
  return block;
}

const llvm::StringMap<void *> &trial::heapRoutines() {
  auto any = [](auto routine) { return reinterpret_cast<void *>(+routine); };
  static void *const allocate =
      any([](size_t size) { return recordBlock(std::malloc(size)); });
  static void *const allocateAligned = any([](size_t alignment, size_t size) {
    return recordBlock(std::aligned_alloc(alignment, size));
  });
  static void *const release = any([](void *block) {
    if (liveBlocks().erase(block))
      std::free(block);
  });
  static const llvm::StringMap<void *> table{
      {"malloc", allocate},
      {"aligned_alloc", allocateAligned},
      {"free", release},
      {"calloc", any([](size_t count, size_t size) {
         return recordBlock(std::calloc(count, size));
       })},
      {"_mlir_memref_to_llvm_alloc", allocate},
      {"_mlir_memref_to_llvm_aligned_alloc", allocateAligned},
      {"_mlir_memref_to_llvm_free", release}};
  return table;
}

size_t trial::freeLiveBlocks() {
  size_t bytes = 0;
  for (void *block : liveBlocks()) {
    bytes += malloc_usable_size(block);
    std::free(block);
  }
  liveBlocks().clear();
  return bytes;
}

void trial::keepHeapWarm() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}
