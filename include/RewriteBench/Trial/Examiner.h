//===- Examiner.h -----------------------------------------------*- C++ -*-===//
//
// Comparing a function with what it was before a pipeline, over many trials.
// docs/checking-functions.md has the method.
//
// The code runs in this process. Its context needs every upstream dialect, and
// their passes must be registered.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRIAL_EXAMINER_H
#define REWRITEBENCH_TRIAL_EXAMINER_H

#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Trial/TrialOptions.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::bench {

class Examiner {
public:
  /// `reference` is `original`, or a lowering of it that is trusted. Both must
  /// outlive the examiner. An error says in one line why it cannot be run.
  static Expected<std::unique_ptr<Examiner>>
  create(FunctionOpInterface original, FunctionOpInterface reference,
         uint64_t seed, const TrialOptions &options);
  virtual ~Examiner() = default;

  /// Fails if `subject` cannot be run.
  virtual Expected<CheckResult> examine(FunctionOpInterface subject,
                                        const Tolerance &tolerance) = 0;
  /// What `examine` would say of a copy of the reference.
  virtual CheckResult examineUnchanged() = 0;

  /// For the mismatch that `examine` has just found in `subject`.
  virtual Expected<StandAlone> writeStandAlone(FunctionOpInterface subject) = 0;
};

/// The names that --input and --dim know `function` by.
std::vector<std::string> inputNamesOf(FunctionOpInterface function);
std::vector<std::string> dimensionNamesOf(FunctionOpInterface function);

/// Fails if a file or an extent in `options` does not fit `function`, or a
/// library does not load.
Error checkOptionsFit(FunctionOpInterface function,
                      const TrialOptions &options);

/// Calls `function` once, on ordinary values that depend only on `seed` and
/// its signature.
Expected<std::vector<FunctionOutput>> runOnce(FunctionOpInterface function,
                                              uint64_t seed,
                                              function_ref<void()> onLaunch);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRIAL_EXAMINER_H
