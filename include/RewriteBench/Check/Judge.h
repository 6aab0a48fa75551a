//===- Judge.h --------------------------------------------------*- C++ -*-===//
//
// Asking whether one lowering of a group is still right, with no device.
//
// A uop kernel is interpreted and held against the reference, on seeded inputs
// with and without special values. A function in other dialects is run on the
// CPU and held against the same function before any pipeline.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CHECK_JUDGE_H
#define REWRITEBENCH_CHECK_JUDGE_H

#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Trace/LoweringWorker.h"

namespace mlir::bench {

/// The main process's side.
struct Judge {
  /// `ir` is `group` at any stage of its lowering. The result is skipped if
  /// that cannot be run. `suspect` is an output position to look at in any
  /// case.
  CheckResult operator()(const Group &group, StringRef ir,
                         std::optional<int64_t> suspect = std::nullopt) const;

  /// Judges both arms, and says which is wrong.
  CheckResult both(const Group &group, const PerArm<std::string> &arms) const;

  LoweringWorker &worker;
  uint64_t seed;
  Seconds timeout;
  /// For functions in other dialects.
  Tolerance tolerance = {};
};

/// The worker's side.
void serveJudge(WorkerServer &server,
                std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_JUDGE_H
