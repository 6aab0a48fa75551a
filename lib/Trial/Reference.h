//===- Reference.h ----------------------------------------------*- C++ -*-===//
//
// The function that others are held against, and the trials in which it is
// defined.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_REFERENCE_H
#define REWRITEBENCH_LIB_TRIAL_REFERENCE_H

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

  /// Whether two right runs of one trial can differ.
  bool mayVary() const {
    return lowered.hasFloats || plain.links.isOpen || !plain.launches.empty();
  }
  ArrayRef<GpuLaunch> launches() const { return plain.launches; }
  /// Runs `trial`, which took `steps`, again with `noise`.
  Expected<Outcome> runWithNoise(const Trial &trial, int64_t steps,
                                 const Noise &noise);

  /// The first function that it calls and that gets seeded answers.
  std::optional<StringRef> findUnknownCallee() const;

  /// Whether its trials are long enough to pay for optimised code.
  bool isHeavy() const { return budget > heavyBudget; }

  TrialOptions options;
  Interface interface;
  /// The function whose signature that is.
  FunctionOpInterface declaration;

private:
  static constexpr int64_t heavyBudget = 400'000;

  Error bind(FunctionOpInterface original, FunctionOpInterface function);
  Error calibrate();
  /// Each arm, and each step of a bisection, asks for the same runs. So the
  /// outcomes of long ones are kept.
  Outcome runOrRecall(const Executable &code, const Executable::Call &call);

  LoweredFunction lowered;
  Executable plain;
  std::optional<Executable> noisy;
  Binding binding;
  TrialSource source;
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
