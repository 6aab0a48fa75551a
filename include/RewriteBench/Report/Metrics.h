//===- Metrics.h ------------------------------------------------*- C++ -*-===//
//
// Every metric of a report in one form, whether or not it has a field of its
// own.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_METRICS_H
#define REWRITEBENCH_REPORT_METRICS_H

#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

/// The metrics that have fields of their own in a report.
inline const Metric loweringTimeMetric{"time", "ns"},
    runTimeMetric{"run", "ns"}, opsMetric{"ops", "ops", /*isExact=*/true},
    rewritesMetric{"rewrites", "rewrites", /*isExact=*/true};
/// These two do too, and are there only if they were measured.
inline const Metric instructionsMetric{"instructions", "instructions",
                                       /*isExact=*/true},
    peakBytesMetric{"peak_bytes", "bytes", /*isExact=*/true};

/// A row of a ledger, and how many more instructions it has than in another.
struct GrownRow {
  std::string pass;
  std::optional<std::string> rule;
  int64_t instructions = 0;

  static void fields(auto &self, auto field) {
    field("pass", self.pass);
    field("rule", self.rule);
    field("instructions", self.instructions);
  }
};

/// The first four, whether or not they were measured, and then any others.
std::vector<Measurement> measurementsOf(const KernelResult &kernel);
std::vector<Measurement> measurementsOf(const Summary &summary);
std::vector<Measurement> measurementsOf(const ModelSummary &model);

/// Derives the change, and from any samples the values and their intervals. It
/// is one of `comparisons`.
void analyzeMeasurement(Measurement &measurement, size_t comparisons,
                        double minEffectPercent,
                        Method method = Method::Latest);

/// The sums of the kernels' `metrics`, weighted by count.
std::optional<std::vector<Measurement>>
sumMetrics(ArrayRef<KernelResult> kernels, double minEffectPercent);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_METRICS_H
