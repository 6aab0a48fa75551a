//===- Growth.h -------------------------------------------------*- C++ -*-===//
//
// How the cost of a pass or pattern grows with the size of its input.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_GROWTH_H
#define REWRITEBENCH_RESULTS_GROWTH_H

#include "RewriteBench/Results/Samples.h"

namespace mlir::bench {

struct GrowthPoint {
  /// How many copies of the kernel's body there are, and their total ops.
  int64_t copies = 0, ops = 0;
  double ns = 0;

  static void fields(auto &self, auto field) {
    field("copies", self.copies);
    field("ops", self.ops);
    field("ns", self.ns);
  }
};

/// Time is about proportional to the size raised to `exponent`.
struct GrowthFit {
  std::string kernel, pass;
  /// Null for the pass as a whole.
  std::optional<std::string> rule;
  /// Null where the points are too few or too small to fit.
  std::optional<double> exponent;
  std::optional<Interval> exponentCi;
  std::vector<GrowthPoint> points;
  /// How the copies were joined.
  std::optional<std::string> layout;
  /// The path of the grown input, if it was written.
  std::optional<std::string> input;
  /// What a reader of the exponent should know, such as why growing stopped.
  std::optional<std::string> note;

  static void fields(auto &self, auto field) {
    field("kernel", self.kernel);
    field("pass", self.pass);
    field("rule", self.rule);
    field("exponent", self.exponent);
    field("exponent_ci", self.exponentCi);
    field("points", self.points);
    field("layout", self.layout);
    field("input", self.input);
    field("note", self.note);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_GROWTH_H
