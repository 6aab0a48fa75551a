//===- FunctionTimer.h ------------------------------------------*- C++ -*-===//
//
// Timing lowerings of a function in upstream's dialects against each other, on
// the CPU. docs/run-time.md has the method.
//
// The code runs in this process, as with `Examiner`, but nothing catches a
// crash.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRIAL_FUNCTIONTIMER_H
#define REWRITEBENCH_TRIAL_FUNCTIONTIMER_H

#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Results/Timing.h"
#include "RewriteBench/Trial/TrialOptions.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::bench {

struct FunctionTimerOptions {
  uint64_t seed = 0;
  TrialOptions trials;
  TimerOptions timer;
  /// How often each subject's code generation is timed.
  int64_t codegenSamples = 0;
  /// Whether to check the subjects on the inputs for timing too, where those
  /// are larger than the check's.
  bool verify = false;
  Tolerance tolerance;

  static void fields(auto &self, auto field) {
    field("seed", self.seed);
    field("trials", self.trials);
    field("timer", self.timer);
    field("codegen_samples", self.codegenSamples);
    field("verify", self.verify);
    field("tolerance", self.tolerance);
  }
};

struct TimedSubject {
  /// For messages, as in "the candidate".
  std::string name;
  FunctionOpInterface function;
};

struct FunctionTimes {
  /// For each subject. A sample is the time of one call.
  std::vector<Timing> timings;
  std::vector<std::vector<double>> codegenSamplesNs;
  bool sameCode = true;
  /// Of the arguments and the results.
  double bytes = 0;
  std::string inputs;
  ClockRecord clock;
};

/// `original` and `trusted` are as for `Examiner::create`. An error is
/// `Uncompilable` if another lowering might run, and a `KernelFault` if a
/// subject is wrong. `keepAlive` is called between steps.
Expected<FunctionTimes> timeFunctions(FunctionOpInterface original,
                                      FunctionOpInterface trusted,
                                      ArrayRef<TimedSubject> subjects,
                                      const FunctionTimerOptions &options,
                                      function_ref<Error()> keepAlive);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRIAL_FUNCTIONTIMER_H
