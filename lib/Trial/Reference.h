//===- Reference.h ----------------------------------------------*- C++ -*-===//
//
// The function that others are compared with, and the trials in which it is
// defined.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_REFERENCE_H
#define REWRITEBENCH_LIB_TRIAL_REFERENCE_H

#include "Differences.h"
#include "Executable.h"

#include <map>

namespace mlir::bench::trial {

class Reference {
public:
  /// As `Examiner::create`.
  static Expected<std::unique_ptr<Reference>>
  create(FunctionOpInterface original, FunctionOpInterface function,
         uint64_t seed, const TrialOptions &options);

  /// Calls `visit` with each valid trial, until it returns false or the trials
  /// run out. They are the same every time. If none is valid, returns why the
  /// first was not.
  std::optional<Fault>
  forEachTrial(function_ref<bool(const Trial &, const Outcome &)> visit);

  /// Runs a trial of the caller's, which may take `extraSteps` more than the
  /// others.
  Expected<Outcome> runLong(const Trial &trial, int64_t extraSteps);

  ArrayRef<GpuLaunch> launches() const { return plain.launches; }
  ArrayRef<Stub> stubs() const { return plain.links.stubs; }
  /// Drops the differences that rounding explains. Returns false if nothing can
  /// be told from this trial.
  Expected<bool> excuseNoise(const Trial &trial, const Outcome &expected,
                             Differences &differences);

  /// The first function that it calls and that gets seeded answers.
  std::optional<StringRef> findUnknownCallee() const;

  /// Whether its trials are long enough to pay for optimised code.
  bool isHeavy() const { return budget > heavyBudget; }

  TrialOptions options;
  Interface interface;
  /// The function whose signature that is.
  FunctionOpInterface declaration;
  TrialSource source;

private:
  static constexpr int64_t heavyBudget = 400'000;

  Error bind(FunctionOpInterface original, FunctionOpInterface function);
  Error calibrate();
  /// Whether two right runs of one trial can differ.
  bool mayVary() const {
    return lowered.hasFloats || plain.links.isOpen || !plain.launches.empty();
  }
  /// Runs `trial`, which took `steps`, again with `noise`.
  Expected<Outcome> runWithNoise(const Trial &trial, int64_t steps,
                                 const Noise &noise);
  /// Each arm, and each step of a bisection, asks for the same runs. So the
  /// outcomes of long ones are kept.
  Outcome runOrRecall(const Executable &code, const Executable::Call &call);

  LoweredFunction lowered;
  Executable plain;
  std::optional<Executable> noisy, optimised;
  Binding binding;
  /// The steps after which a trial is given up.
  int64_t budget = 0;
  /// By the trial's seed and the number of the noise.
  std::map<std::pair<uint64_t, int>, Outcome> longRuns;
  size_t keptBytes = 0;
};

/// How `function`, which was compiled to `frame`, could stand for `signature`.
SmallVector<Binding> findBindings(const Signature &signature,
                                  FunctionOpInterface function,
                                  const Frame &frame);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_REFERENCE_H
