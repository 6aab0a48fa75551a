//===- Differences.h --------------------------------------------*- C++ -*-===//
//
// Where two outcomes of one trial differ, less what rounding explains.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_DIFFERENCES_H
#define REWRITEBENCH_LIB_TRIAL_DIFFERENCES_H

#include "Array.h"
#include "RewriteBench/Results/CheckResult.h"

namespace mlir::bench::trial {

/// One way in which the subject is wrong.
struct Finding {
  std::string text;
  /// What the reference has there, unless the subject failed as a whole.
  std::optional<Observation> expected;
  /// Null if the extents differ.
  std::optional<int64_t> position;
  /// Whether a real machine may happen to give the right value.
  bool isOnlyPoison = false;
};

class Differences {
public:
  /// `expected` has no fault. Both must outlive this object.
  Differences(const Outcome &expected, const Outcome &actual,
              const Tolerance &tolerance);

  bool empty() const { return !overall && elements.empty(); }

  /// Drops the differences that a run of the reference with noise explains:
  /// those up to `reach` times that run's deviation. Returns false if the noise
  /// changed the run's control flow, so that the trial shows nothing.
  bool excuse(const Outcome &noisy, double reach);

  /// The most informative difference that is left.
  Finding describe() const;

  /// Of the floats that are finite on both sides.
  double maxError = 0;
  /// How many elements the reference defines, less those that noise showed to
  /// have no single right value.
  int64_t judged = 0;

private:
  struct Pair {
    const Observation *expected;
    const Array *actual;
  };
  struct Place {
    uint32_t pair;
    int64_t position;
  };

  void compare(const Observation &want, const Array &got,
               const Tolerance &tolerance);

  const Outcome &expected;
  std::optional<Finding> overall;
  std::vector<Pair> pairs;
  std::vector<Place> elements;
  bool hasTolerance;
};

/// For example "4x8", or "a scalar".
std::string formatShape(ArrayRef<int64_t> shape);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_DIFFERENCES_H
