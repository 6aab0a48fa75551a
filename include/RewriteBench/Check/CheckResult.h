//===- CheckResult.h --------------------------------------------*- C++ -*-===//
//
// The outcome of checking a kernel or a model.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CHECK_CHECKRESULT_H
#define REWRITEBENCH_CHECK_CHECKRESULT_H

#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

/// In rising order of concern.
enum class CheckStatus { Match, Skipped, Inconclusive, Mismatch };
constexpr auto enumNames(CheckStatus) {
  return std::array{"match", "skipped", "inconclusive", "mismatch"};
}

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

  static void fields(auto &self, auto field) {
    field("status", self.status);
    field("reason", self.reason);
    field("max_error", self.maxError);
    field("elements", self.elements);
    field("differing", self.differing);
    field("reference_points", self.referencePoints);
    field("inputs", self.inputs);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_CHECKRESULT_H
