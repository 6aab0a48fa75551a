//===- GrowthPlots.cpp ----------------------------------------------------===//
//
// Growth as a picture, and as a page. Each kernel is a sweep over its size.
//
//===----------------------------------------------------------------------===//

#include "Page.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Report/Sweep.h"
#include "llvm/ADT/MapVector.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

using KernelFits = SmallVector<const GrowthFit *>;

/// The fits that are drawn for each kernel. Steepest comes first in both.
static llvm::MapVector<StringRef, KernelFits>
chooseFitsToPlot(const Report &report) {
  constexpr size_t mostLines = 6;
  llvm::MapVector<StringRef, KernelFits> chosen;
  for (const GrowthFit &fit : *report.growth)
    if (fit.exponent && chosen[fit.kernel].size() < mostLines)
      chosen[fit.kernel].push_back(&fit);
  return chosen;
}

static SweepResult sweepOverSize(const KernelFits &fits) {
  constexpr size_t mostLetters = 40;
  std::set<int64_t> sizes;
  for (const GrowthFit *fit : fits)
    for (const GrowthPoint &point : fit->points)
      sizes.insert(point.ops);
  SweepResult sweep{.name = fits.front()->kernel,
                    .yLabel = "time (us)",
                    .xNames = {"ops"},
                    .isLogLog = true};
  for (int64_t ops : sizes)
    sweep.xValues.push_back(std::to_string(ops));
  for (const GrowthFit *fit : fits) {
    SweepResult::Line &line = sweep.lines.emplace_back();
    line.label = formatExponent(fit->exponent) + "  " +
                 fit->rule.value_or(fit->pass).substr(0, mostLetters);
    line.points.resize(sizes.size());
    for (const GrowthPoint &point : fit->points)
      if (point.ns >= 1)
        line.points[std::distance(sizes.begin(), sizes.find(point.ops))].value =
            point.ns / 1e3;
  }
  return sweep;
}

Expected<std::string> bench::renderGrowthPng(const Report &report) {
  auto chosen = chooseFitsToPlot(report);
  if (chosen.empty())
    return makeError("no pass has an exponent");
  return renderPng(sweepOverSize(chosen.front().second));
}

/// The numbers behind a plot.
static Digest tabulatePlot(const SweepResult &sweep, const KernelFits &fits) {
  Digest digest{.title = sweep.name,
                .caption = "The time of its steepest passes and rules.",
                .table = {{{"ops", true}}}};
  for (const GrowthFit *fit : fits)
    digest.table.columns.push_back(
        {fit->rule ? fit->pass + ": " + *fit->rule : fit->pass, true});
  for (auto [index, ops] : llvm::enumerate(sweep.xValues)) {
    auto &row = digest.table.rows.emplace_back(1, Table::Cell{ops});
    for (const SweepResult::Line &line : sweep.lines) {
      std::optional<double> micros = line.points[index].value;
      row.push_back({micros ? formatDuration(*micros * 1e3) : "-"});
    }
  }
  return digest;
}

std::string bench::renderGrowthHtml(const Report &report) {
  constexpr size_t mostRows = 50, mostPlots = 10;
  json::Array sections{describeSection(digestGrowth(report, mostRows), "")};
  for (const auto &[kernel, fits] : chooseFitsToPlot(report)) {
    if (sections.size() > mostPlots)
      break;
    SweepResult sweep = sweepOverSize(fits);
    // Without PLplot, the page still has the numbers.
    sections.push_back(
        describeSection(tabulatePlot(sweep, fits),
                        expectedToOptional(renderPng(sweep)).value_or("")));
  }
  return renderSections("Growth", std::move(sections));
}
