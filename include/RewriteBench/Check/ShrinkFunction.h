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

struct ShrinkOptions {
  /// Whether the kernel's arguments keep their places and types.
  bool keepsArguments = false;
  /// Whether the group is in the generic form of another program. Its ops are
  /// then unknown, and `stillFails` may get IR that is not valid.
  bool isOpaque = false;

  static void fields(auto &self, auto field) {
    field("keeps_arguments", self.keepsArguments);
    field("opaque", self.isOpaque);
  }
};

/// The smallest group found within `limit` that `stillFails`.
Group shrinkFunction(LoweringWorker &worker, Group group,
                     function_ref<bool(const Group &)> stillFails,
                     Seconds limit, ShrinkOptions options);

/// The worker's side.
void serveShrinking(WorkerServer &server,
                    std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_SHRINKFUNCTION_H
