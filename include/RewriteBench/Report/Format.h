//===- Format.h -------------------------------------------------*- C++ -*-===//
//
// How the renderers spell numbers and names. A missing value is a dash.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REPORT_FORMAT_H
#define REWRITEBENCH_REPORT_FORMAT_H

#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

/// Three digits and a unit, as in "41.2 us".
std::string formatDuration(std::optional<double> nanoseconds);
/// The percentage change for `ratio`, with its sign: negative is slower.
std::string formatChange(std::optional<double> ratio);
/// The percentage changes for an interval of ratios, lower first.
std::string formatChangeInterval(std::optional<Interval> ratios);
std::string formatCount(std::optional<int64_t> count);
/// A throughput, with three digits or more.
std::string formatRate(std::optional<double> rate);
std::string formatShare(double part, double whole);

/// Cells of a CSV file. An apostrophe stops a spreadsheet from taking text for
/// a formula, and a missing number is empty.
std::string csvText(StringRef text);
std::string csvNumber(std::optional<double> value);
/// "1 kernel", "2 kernels".
std::string plural(int64_t count, StringRef one, StringRef many = "");

/// The kernel's first layer, or a dash.
std::string firstLayer(const KernelResult &kernel);
/// "29 slower, 2 same", leaving out zeros.
std::string formatTally(const Tally &tally);

} // namespace mlir::bench

#endif // REWRITEBENCH_REPORT_FORMAT_H
