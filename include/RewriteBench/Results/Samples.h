//===- Samples.h ------------------------------------------------*- C++ -*-===//
//
// Paired samples, and the change between the arms that they show.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_SAMPLES_H
#define REWRITEBENCH_RESULTS_SAMPLES_H

#include "RewriteBench/Support/Arm.h"

namespace mlir::bench {

/// Times in nanoseconds, as [worker][pair]. Both arms have the same shape.
struct Samples : PerArm<std::vector<std::vector<double>>> {
  size_t workers() const { return baseline.size(); }
  void append(const Samples &more);
  /// Whether the shapes agree, no worker is empty and every time is positive.
  bool isWellFormed() const;

  static void fields(auto &self, auto field) {
    field("baseline_ns", self.baseline);
    field("candidate_ns", self.candidate);
  }
};

struct Interval {
  double low, high;
};

json::Value toJSON(const Interval &interval);
bool fromJSON(const json::Value &value, Interval &interval, json::Path path);

enum class Verdict { Slower, Faster, Same, Unclear, Failed };
constexpr auto enumNames(Verdict) {
  return std::array{"slower", "faster", "same", "unclear", "failed"};
}

/// Candidate over baseline. All of it is null where nothing was timed.
struct Change {
  std::optional<double> ratio;
  std::optional<Interval> ratioCi;
  /// (baseline - candidate) / baseline * 100, so negative is slower.
  std::optional<double> pctChange;
  std::optional<Verdict> verdict;

  static void fields(auto &self, auto field) {
    field("ratio", self.ratio);
    field("ratio_ci", self.ratioCi);
    field("pct_change", self.pctChange);
    field("verdict", self.verdict);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_SAMPLES_H
