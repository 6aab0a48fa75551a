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
/// The percentage change for `ratio`, with its sign: negative is slower. From
/// twice as slow it is "2.4× slower", and from ten times as fast "12× faster".
/// From ten times as slow it is the time that is added to `baselineNs`, if that
/// is given, as in "+26 ms".
std::string formatChange(std::optional<double> ratio,
                         std::optional<double> baselineNs = std::nullopt);
/// An interval of ratios, in percentages or in factors to suit `formatChange`.
std::string formatChangeInterval(std::optional<Interval> ratios);
/// Both, as in "-7.5% [-9.0, -6.0]".
std::string formatChange(const Change &change,
                         std::optional<double> baselineNs = std::nullopt);
/// With its verdict: "SUBJECT is slower: -7.5%", or "SUBJECT is 2.4× slower".
std::string stateChange(StringRef subject, const Change &change,
                        std::optional<double> baselineNs);
/// "2.4×" or "120×".
std::string formatFactor(double factor);
/// "41.2 us -> 50.0 us".
std::string formatDurations(std::optional<double> fromNs,
                            std::optional<double> toNs);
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
