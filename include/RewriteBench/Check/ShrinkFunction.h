//===- ShrinkFunction.h -----------------------------------------*- C++ -*-===//
//
// Shrinking a function in other dialects than uop. A worker makes the edits,
// since only it knows the dialects of plugins, and a verifier may crash.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CHECK_SHRINKFUNCTION_H
#define REWRITEBENCH_CHECK_SHRINKFUNCTION_H

#include "RewriteBench/Trace/LoweringWorker.h"

namespace mlir::bench {

/// The smallest group found within `limit` that `stillFails`. With
/// `keepsArguments`, the kernel's arguments keep their places and types.
Group shrinkFunction(LoweringWorker &worker, Group group,
                     function_ref<bool(const Group &)> stillFails,
                     Seconds limit, bool keepsArguments);

/// The worker's side.
void serveShrinking(WorkerServer &server,
                    std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_SHRINKFUNCTION_H
