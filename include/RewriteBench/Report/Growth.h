//===- Growth.h -------------------------------------------------*- C++ -*-===//
//
// The analysis, gate and renderers for a report of the `growth` command.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_GROWTH_H
#define REWRITEBENCH_REPORT_GROWTH_H

#include "RewriteBench/Report/Digest.h"

namespace mlir::bench {

/// Caches and a logarithm can take the exponent of a linear pass this far.
constexpr double aboutLinear = 1.3;

/// These three take any report.
Error validateGrowth(const Report &report);
/// Fits the exponents to the points, and puts the steepest first.
void analyzeGrowth(Report &report);
/// --max-exponent.
std::vector<GateFinding> checkExponents(const Report &report);

std::string formatExponent(std::optional<double> exponent);

/// The table has the `top` steepest passes and rules.
Digest digestGrowth(const Report &report, size_t top);
/// A row for each point.
std::string renderGrowthCsv(const Report &report);
/// The steepest kernel's steepest passes and rules, on log axes.
Expected<std::string> renderGrowthPng(const Report &report);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_GROWTH_H
