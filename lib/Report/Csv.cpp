//===- Csv.cpp ------------------------------------------------------------===//
//
// One row for each kernel, as in RFC 4180. What was not measured is empty.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Report/Renderers.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// Each cell, after the name of its column.
using CsvRow = std::vector<std::pair<std::string, std::string>>;

static CsvRow fixedColumnsOf(const Report &report, const KernelResult &kernel) {
  const Change &change = kernel.change;
  const auto &[baseline, candidate] = kernel.arms;
  RunComparison run = kernel.run.value_or(RunComparison());
  return {{"model", csvText(report.model)},
          {"commit", csvText(report.commit.value_or(""))},
          {"label", csvText(report.label.value_or(""))},
          {"timestamp", csvText(report.timestamp)},
          {"kernel", csvText(kernel.name)},
          {"key", csvText(kernel.key)},
          {"layers", csvText(llvm::join(kernel.layers, " "))},
          {"count", csvNumber(kernel.count)},
          {"baseline_lower_ns", csvNumber(baseline.lowerNs)},
          {"candidate_lower_ns", csvNumber(candidate.lowerNs)},
          {"ratio", csvNumber(change.ratio)},
          {"ratio_low", change.ratioCi ? csvNumber(change.ratioCi->low) : ""},
          {"ratio_high", change.ratioCi ? csvNumber(change.ratioCi->high) : ""},
          {"pct_change", csvNumber(change.pctChange)},
          {"verdict", change.verdict ? nameOf(*change.verdict).str() : ""},
          {"baseline_ops", csvNumber(baseline.ops)},
          {"candidate_ops", csvNumber(candidate.ops)},
          {"candidate_rewrites", csvNumber(candidate.rewrites)},
          {"check", nameOf(kernel.check.status).str()},
          {"max_error", csvNumber(kernel.check.maxError)},
          {"baseline_run_ns", csvNumber(baseline.runNs)},
          {"candidate_run_ns", csvNumber(candidate.runNs)},
          {"run_ratio", csvNumber(run.change.ratio)},
          {"payback", run.payback ? nameOf(run.payback->status).str() : ""},
          {"payback_launches",
           csvNumber(run.payback ? run.payback->launches : std::nullopt)}};
}

/// A suite adds three columns, and so does each further metric.
static CsvRow rowOf(const Report &report, const KernelResult &kernel) {
  CsvRow row = fixedColumnsOf(report, kernel);
  if (report.suite) {
    row.emplace_back(
        "tests", csvText(kernel.tests ? llvm::join(*kernel.tests, " ") : ""));
    for (Arm arm : bothArms)
      row.emplace_back(
          formatStr("{0}_pipeline", nameOf(arm)),
          csvText(kernel.pipelines ? (*kernel.pipelines)[arm] : ""));
  }
  // The first metrics are in the fixed columns.
  static const size_t fixedMetrics = measurementsOf(Summary()).size();
  std::vector<Measurement> totals = measurementsOf(report.summary);
  if (totals.size() == fixedMetrics)
    return row;
  std::map<std::string, Measurement> measured;
  for (Measurement &measurement : measurementsOf(kernel))
    measured[measurement.metric.name] = measurement;
  for (const Measurement &total : llvm::drop_begin(totals, fixedMetrics)) {
    const std::string &name = total.metric.name;
    for (Arm arm : bothArms)
      row.emplace_back(csvText(formatStr("{0}_{1}", nameOf(arm), name)),
                       csvNumber(measured[name].values[arm]));
    row.emplace_back(csvText(name + "_ratio"),
                     csvNumber(measured[name].change.ratio));
  }
  return row;
}

/// Timing kernels adds two columns, at the end.
static CsvRow wholeRowOf(const Report &report, const KernelResult &kernel) {
  CsvRow row = rowOf(report, kernel);
  if (!report.timer)
    return row;
  std::optional<Interval> launches = kernel.run && kernel.run->payback
                                         ? kernel.run->payback->launchesCi
                                         : std::nullopt;
  row.emplace_back("payback_launches_low",
                   launches ? csvNumber(launches->low) : "");
  row.emplace_back("payback_launches_high",
                   launches ? csvNumber(launches->high) : "");
  return row;
}

std::string bench::renderCsv(const Report &report) {
  if (report.growth)
    return renderGrowthCsv(report);
  std::string text =
      llvm::join(llvm::make_first_range(wholeRowOf(report, {})), ",") + "\r\n";
  for (const KernelResult &kernel : report.kernels)
    text +=
        llvm::join(llvm::make_second_range(wholeRowOf(report, kernel)), ",") +
        "\r\n";
  return text;
}
