//===- Stability.h ----------------------------------------------*- C++ -*-===//
//
// Lowering each kernel a second time, in another process, to detect
// nondeterminism such as iterating over a set of pointers.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_STABILITY_H
#define REWRITEBENCH_LIB_BENCH_STABILITY_H

#include "Comparison.h"

#include <future>

namespace mlir::bench {

class StabilityCheck {
public:
  /// Starts on the large kernels at once, if there is a core to spare.
  explicit StabilityCheck(Comparison &comparison);

  /// Once the comparison has lowered its kernels, marks the unstable ones.
  void finish();

private:
  /// By the index of a kernel, and an arm.
  using Outputs = std::map<std::pair<int64_t, Arm>, std::string>;

  Comparison &comparison;
  std::future<Outputs> early;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_STABILITY_H
