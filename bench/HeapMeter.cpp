//===- HeapMeter.cpp ------------------------------------------------------===//
//
// These functions take the place of glibc's, and call them by their other
// names.
//
//===----------------------------------------------------------------------===//

#include "HeapMeter.h"

#include <algorithm>
#include <malloc.h>

extern "C" {
void *systemMalloc(size_t) asm("__libc_malloc");
void *systemCalloc(size_t, size_t) asm("__libc_calloc");
void *systemRealloc(void *, size_t) asm("__libc_realloc");
void *systemMemalign(size_t, size_t) asm("__libc_memalign");
void systemFree(void *) asm("__libc_free");
}

static bool isCounting = false;
static int64_t held = 0, peak = 0;

static void *count(void *block, int64_t sign) {
  if (isCounting) {
    held += sign * int64_t(malloc_usable_size(block));
    peak = std::max(peak, held);
  }
  return block;
}

extern "C" {
void *malloc(size_t size) noexcept { return count(systemMalloc(size), 1); }
void *calloc(size_t number, size_t size) noexcept {
  return count(systemCalloc(number, size), 1);
}
void *realloc(void *block, size_t size) noexcept {
  return count(systemRealloc(count(block, -1), size), 1);
}
// NOLINTNEXTLINE(readability-identifier-naming)
void *aligned_alloc(size_t alignment, size_t size) noexcept {
  return count(systemMemalign(alignment, size), 1);
}
void free(void *block) noexcept { systemFree(count(block, -1)); }
}

double mlir::bench::measurePeakBytes(llvm::function_ref<void()> work) {
  held = peak = 0;
  isCounting = true;
  work();
  isCounting = false;
  return double(peak);
}
