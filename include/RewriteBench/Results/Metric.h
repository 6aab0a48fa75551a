//===- Metric.h -------------------------------------------------*- C++ -*-===//
//
// A metric is a named quantity of which less is better. Analysis, gates and
// exports treat all metrics alike, so a new one needs only its `Measurer`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_METRIC_H
#define REWRITEBENCH_RESULTS_METRIC_H

#include "RewriteBench/Results/Samples.h"

namespace mlir::bench {

struct Metric {
  std::string name, unit;
  /// An exact metric is the same on every run. Any other is sampled, and has
  /// intervals.
  bool isExact = false;

  static void fields(auto &self, auto field) {
    field("name", self.name);
    field("unit", self.unit);
    field("exact", self.isExact);
  }
};

/// One metric, for a kernel or for a sum of kernels.
struct Measurement {
  Metric metric;
  /// Of a metric that is not exact, these are derived from the samples.
  PerArm<std::optional<double>> values;
  PerArm<std::optional<Interval>> intervals;
  std::optional<Samples> samples;
  Change change;

  static void fields(auto &self, auto field) {
    Metric::fields(self.metric, field);
    PerArm<std::optional<double>>::fields(self.values, field);
    field("baseline_ci", self.intervals.baseline);
    field("candidate_ci", self.intervals.candidate);
    field("samples", self.samples);
    Change::fields(self.change, field);
  }
};

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_METRIC_H
