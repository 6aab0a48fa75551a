//===- Sweep.h --------------------------------------------------*- C++ -*-===//
//
// A measurement over a range of one parameter, as a table, a plot and a page.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_SWEEP_H
#define REWRITEBENCH_REPORT_SWEEP_H

#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Report/TextStyle.h"
#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

enum class SweepQuantity { Lowering, Run, Gflops, Gbps };
constexpr auto enumNames(SweepQuantity) {
  return std::array{"lowering", "run", "gflops", "gbps"};
}

struct SweepPoint {
  /// Null until it is measured, and if it fails.
  std::optional<double> value;
  std::optional<Interval> interval;
  std::optional<std::string> failure;
};

/// Over the whole model: lowering time in microseconds, run time in
/// milliseconds, or a throughput.
SweepPoint readSweepPoint(const Report &report, SweepQuantity quantity,
                          Arm arm);

struct SweepResult {
  struct Line {
    std::string label;
    /// One for each x.
    std::vector<SweepPoint> points;
  };

  std::string name, yLabel;
  /// The parameters that are tied to x, and its values.
  std::vector<std::string> xNames, xValues;
  std::vector<Line> lines;
  bool isLogLog = false;
  /// The device that ran the kernels, if one did.
  std::string device;
  /// Empty if there is no plot.
  std::string png;
};

std::string renderTerminal(const SweepResult &sweep, TextStyle style);
/// A row for each x: the lines' values, their intervals, and why any is
/// missing.
std::string renderCsv(const SweepResult &sweep);
Expected<std::string> renderPng(const SweepResult &sweep);
/// One page that needs no other file.
std::string renderHtml(ArrayRef<SweepResult> sweeps);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_SWEEP_H
