//===- Reproducer.h ---------------------------------------------*- C++ -*-===//
//
// Writing a lit test that fails as a run did. Both functions return its path.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_REPRODUCER_H
#define REWRITEBENCH_LIB_BENCH_REPRODUCER_H

#include "Arms.h"

namespace mlir::bench {

/// `group` is the kernel's own, or a smaller one that fails alike.
Expected<std::string> writeKernelReproducer(const Workload &workload,
                                            const Arms &arms,
                                            const KernelResult &kernel,
                                            const Group &group);

Expected<std::string> writeModelReproducer(const Workload &workload,
                                           const Arms &arms, StringRef name,
                                           ModuleOp model, DeviceKind device);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_REPRODUCER_H
