//===- GrowthPlots.cpp ----------------------------------------------------===//
//
// Growth as a picture: a sweep over the size of the steepest kernel.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Report/Sweep.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

using KernelFits = SmallVector<const GrowthFit *>;

/// The steepest fits of the kernel that has the steepest of all.
static KernelFits chooseFitsToPlot(const Report &report) {
  constexpr size_t mostLines = 6;
  KernelFits chosen;
  for (const GrowthFit &fit : *report.growth)
    if (fit.exponent && chosen.size() < mostLines &&
        fit.kernel == report.growth->front().kernel)
      chosen.push_back(&fit);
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
  KernelFits chosen = chooseFitsToPlot(report);
  if (chosen.empty())
    return makeError("no pass has an exponent");
  return renderPng(sweepOverSize(chosen));
}
