//===- Launch.h -------------------------------------------------*- C++ -*-===//
//
// Running a kernel's PTX on the host, and watching all that it does.
//
// Blocks run one after another, and so do the warps of a block between two
// barriers. No check depends on that order.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_RUNTIME_SIMULATOR_LAUNCH_H
#define REWRITEBENCH_LIB_RUNTIME_SIMULATOR_LAUNCH_H

#include "Memory.h"

namespace mlir::bench::sim {

struct LaunchOptions {
  std::array<uint32_t, 3> grid{1, 1, 1}, block{1, 1, 1};
  uint64_t dynamicSharedBytes = 0;
  /// The compute capability whose tensor cores are imitated.
  unsigned capability = 90;
};

/// Fails unless `kernel` can be launched with blocks of that shape.
Error checkBlockShape(const Function &kernel, const LaunchOptions &options);

/// `arguments` points to the value of each parameter. Stops at the first fault,
/// and says where it is.
Error launch(const Module &module, const Function &kernel,
             const LaunchOptions &options, ArrayRef<const void *> arguments,
             GlobalMemory &memory);

} // namespace mlir::bench::sim

#endif // REWRITEBENCH_LIB_RUNTIME_SIMULATOR_LAUNCH_H
