//===- TimeFunction.h -------------------------------------------*- C++ -*-===//
//
// Timing the arms of a function in other dialects, in a judge's worker. The
// arms are lowered as they are for the check, and the judge's reference says
// which inputs are valid.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CHECK_TIMEFUNCTION_H
#define REWRITEBENCH_CHECK_TIMEFUNCTION_H

#include "RewriteBench/Check/Judge.h"
#include "RewriteBench/Run/KernelTimes.h"

namespace mlir::bench {

struct FunctionTimingJob {
  /// The arms to time, and what each made of the group.
  SmallVector<std::pair<Arm, std::string>, 2> outputs;
  TimerOptions timer;
  bool timesCodegen = false, verify = false;
};

/// An error says why the function cannot be timed. It is a `KernelFault` if an
/// arm is wrong on the inputs for timing.
Expected<KernelTimes> timeFunction(const Judge &judge, const Group &group,
                                   const FunctionTimingJob &job);

/// The worker's side.
void serveFunctionTiming(WorkerServer &server,
                         std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_TIMEFUNCTION_H
