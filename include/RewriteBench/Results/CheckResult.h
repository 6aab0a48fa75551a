//===- CheckResult.h --------------------------------------------*- C++ -*-===//
//
// The outcome of checking a kernel or a model.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_CHECKRESULT_H
#define REWRITEBENCH_RESULTS_CHECKRESULT_H

#include "RewriteBench/Support/Arm.h"

namespace mlir::bench {

/// In rising order of concern.
enum class CheckStatus { Match, Skipped, Inconclusive, Mismatch };
constexpr auto enumNames(CheckStatus) {
  return std::array{"match", "skipped", "inconclusive", "mismatch"};
}

/// Overrides the derived bound on a float's error with `atol + rtol *
/// |reference|`. If only one is given, the other is 0.
struct Tolerance {
  std::optional<double> rtol, atol;

  bool isGiven() const { return rtol || atol; }
  double around(double reference) const {
    return atol.value_or(0) + rtol.value_or(0) * std::abs(reference);
  }
  static void fields(auto &self, auto field) {
    field("rtol", self.rtol);
    field("atol", self.atol);
  }
};

struct CheckResult {
  CheckStatus status = CheckStatus::Skipped;
  /// For every status but a match.
  std::optional<std::string> reason;
  /// For a kernel, the furthest that either arm is from the reference. For a
  /// model, the relative L2 distance between the arms.
  std::optional<double> maxError;
  /// How many output elements there are, how many differ in their bits between
  /// the arms, and how many the reference evaluated.
  std::optional<int64_t> elements, differing, referencePoints;
  /// "activations" or "seeded".
  std::optional<std::string> inputs;
  /// The row-major position of the wrong element that `reason` names.
  std::optional<int64_t> firstBad;
  /// For a function in other dialects: how many sets of inputs were valid and
  /// compared; "baseline" if that arm's output stood for the original; and the
  /// device that its GPU kernels ran on.
  std::optional<int64_t> trials;
  std::optional<std::string> reference, gpu;

  static void fields(auto &self, auto field) {
    field("status", self.status);
    field("reason", self.reason);
    field("max_error", self.maxError);
    field("elements", self.elements);
    field("differing", self.differing);
    field("reference_points", self.referencePoints);
    field("inputs", self.inputs);
    field("first_bad", self.firstBad);
    field("trials", self.trials);
    field("reference", self.reference);
    field("gpu", self.gpu);
  }
};

/// The step of a pipeline after which a kernel is wrong.
struct Blame {
  Arm arm = Arm::Candidate;
  std::string pass;
  /// Null for a fold, or for work that the pass does without patterns.
  std::optional<std::string> rule;
  /// What is wrong after it, and the IR around it. These may be of a smaller
  /// kernel, which the same step breaks.
  std::string effect, before, after;
  /// The passes just before it whose output cannot be run, so that the fault
  /// may be theirs.
  std::optional<std::vector<std::string>> uncheckedPasses;

  static void fields(auto &self, auto field) {
    field("arm", self.arm);
    field("pass", self.pass);
    field("rule", self.rule);
    field("effect", self.effect);
    field("before", self.before);
    field("after", self.after);
    field("unchecked_passes", self.uncheckedPasses);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_CHECKRESULT_H
