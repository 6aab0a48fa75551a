//===- HardwareCounter.h ----------------------------------------*- C++ -*-===//
//
// The processor's count of the instructions that it retires in user space.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_METER_HARDWARECOUNTER_H
#define REWRITEBENCH_LIB_TRACE_METER_HARDWARECOUNTER_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

class HardwareCounter {
public:
  enum class Scope {
    ThisThread,
    /// The programs that this thread starts from now on, once they have ended.
    Children
  };

  static Expected<std::unique_ptr<HardwareCounter>> open(Scope scope);
  /// Says why this machine has no counter that can be trusted.
  static Error check();

  HardwareCounter(const HardwareCounter &) = delete;
  HardwareCounter &operator=(const HardwareCounter &) = delete;
  ~HardwareCounter();

  /// The count so far. It allocates nothing.
  int64_t read();
  /// Fails if any count that was read may have missed instructions.
  Error checkReads() const;

private:
  explicit HardwareCounter(int file) : file(file) {}

  int file;
  bool hasGaps = false;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_METER_HARDWARECOUNTER_H
