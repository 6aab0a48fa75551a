//===- Preload.h ------------------------------------------------*- C++ -*-===//
//
// A small library that is preloaded into a process whose instructions or memory
// are measured, and never into one that is timed. It needs neither MLIR nor
// LLVM.
//
// It replaces `malloc`. MLIR hashes pointers, so with glibc's heap, one more
// allocation anywhere moves the count of a small kernel by up to 0.7%. Here a
// block's address depends only on which blocks of its size are held in its
// heap, and each step of a measurement can have a heap of its own. It also
// replaces the IDs that MLIR gives to types.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_PRELOAD_PRELOAD_H
#define REWRITEBENCH_LIB_TRACE_PRELOAD_PRELOAD_H

#include <array>
#include <cstdint>
#include <dlfcn.h>

namespace mlir::bench {

/// A process starts in the first. Each is at a fixed address.
enum class HeapName : uint8_t { General, Input, Pipeline, WarmUp, Run };

/// The library's entry points. With `--against`, the worker is of another build
/// than the library, so a change here needs a new name for the symbol.
struct Preload {
  using Caller = void (*)(void (*work)(void *), void *argument);
  static constexpr unsigned slotCount = 1024;

  /// Null unless this process has the library.
  static const Preload *find() {
    return static_cast<const Preload *>(
        dlsym(RTLD_DEFAULT, "rewriteBenchPreload1"));
  }

  /// Later blocks come from that heap.
  void (*useHeap)(HeapName);
  /// The most bytes that were held since the last call, above those held then.
  int64_t (*takePeakBytes)();

  /// These only call `work`. Callgrind is told to count within the first, and
  /// says what was executed within each of the others.
  Caller collect;
  std::array<Caller, slotCount> slots;
};

/// As Callgrind spells those functions. A slot's number follows.
constexpr const char *collectFunction = "rewriteBenchCollect(*",
                     *slotFunction = "void rewriteBenchSlot<";

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_PRELOAD_PRELOAD_H
