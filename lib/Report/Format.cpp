#include "RewriteBench/Report/Format.h"

#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

std::string bench::formatDuration(std::optional<double> nanoseconds) {
  if (!nanoseconds)
    return "-";
  constexpr std::array units{"ns", "us", "ms", "s"};
  double value = *nanoseconds;
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit)
    value /= 1000;
  int decimals = int(value < 9.995) + int(value < 99.95);
  return formatStr("{0} {1}", llvm::format("%.*f", decimals, value),
                   units[unit]);
}

std::string bench::formatDurations(std::optional<double> fromNs,
                                   std::optional<double> toNs) {
  return formatDuration(fromNs) + " -> " + formatDuration(toNs);
}

/// Beyond these ratios, a percentage is hard to read.
static constexpr double muchSlower = 2, muchFaster = 0.1, farSlower = 10;

static std::string signedPercent(double ratio) {
  return formatStr("{0}", llvm::format("%+.1f", (1 - ratio) * 100));
}

std::string bench::formatFactor(double factor) {
  if (factor >= 10 && factor < 1e6)
    return formatStr("{0:F0}×", factor);
  return formatStr(
      "{0}×",
      llvm::format(factor >= 1 && factor < 10 ? "%.1f" : "%.2g", factor));
}

std::string bench::formatChange(std::optional<double> ratio,
                                std::optional<double> baselineNs) {
  if (!ratio)
    return "-";
  if (*ratio >= farSlower && baselineNs)
    return "+" + formatDuration(*baselineNs * (*ratio - 1));
  if (*ratio >= muchSlower)
    return formatFactor(*ratio) + " slower";
  if (*ratio <= muchFaster && *ratio > 0)
    return formatFactor(1 / *ratio) + " faster";
  return signedPercent(*ratio) + "%";
}

std::string bench::formatChangeInterval(std::optional<Interval> ratios) {
  if (!ratios)
    return "-";
  auto [low, high] = *ratios;
  // An interval is symmetric in the logarithm.
  double ratio = std::sqrt(low * high);
  if (ratio <= muchFaster && low > 0)
    return formatStr("[{0}, {1}]", formatFactor(1 / high),
                     formatFactor(1 / low));
  if (ratio >= muchSlower || high >= farSlower)
    return formatStr("[{0}, {1}]", formatFactor(low), formatFactor(high));
  return formatStr("[{0}, {1}]", signedPercent(high), signedPercent(low));
}

std::string bench::formatChange(const Change &change,
                                std::optional<double> baselineNs) {
  return formatChange(change.ratio, baselineNs) + " " +
         formatChangeInterval(change.ratioCi);
}

std::string bench::stateChange(StringRef subject, const Change &change,
                               std::optional<double> baselineNs) {
  std::string figure = formatChange(change.ratio, baselineNs);
  if (change.verdict == Verdict::Same)
    return formatStr("{0} is unchanged: {1}", subject, figure);
  if (change.verdict != Verdict::Slower && change.verdict != Verdict::Faster)
    return formatStr("{0} shows no clear change: {1}", subject, figure);
  StringRef verdict = nameOf(*change.verdict);
  return StringRef(figure).ends_with(verdict)
             ? formatStr("{0} is {1}", subject, figure)
             : formatStr("{0} is {1}: {2}", subject, verdict, figure);
}

std::string bench::formatCount(std::optional<int64_t> count) {
  return count ? std::to_string(*count) : "-";
}

std::string bench::plural(int64_t count, StringRef one, StringRef many) {
  if (count == 1)
    return formatStr("1 {0}", one);
  return many.empty() ? formatStr("{0} {1}s", count, one)
                      : formatStr("{0} {1}", count, many);
}

std::string bench::firstLayer(const KernelResult &kernel) {
  return kernel.layers.empty() ? "-" : kernel.layers.front();
}

std::string bench::formatTally(const Tally &tally) {
  std::vector<std::string> parts;
  for (const auto &[name, count] : tally)
    if (count > 0)
      parts.push_back(formatStr("{0} {1}", count, name));
  return parts.empty() ? "none" : llvm::join(parts, ", ");
}

std::string bench::formatRate(std::optional<double> rate) {
  return rate ? formatStr("{0}",
                          llvm::format(*rate < 100 ? "%.3g" : "%.0f", *rate))
              : "-";
}

std::string bench::formatShare(double part, double whole) {
  return whole > 0 ? formatStr("{0:P1}", part / whole) : "-";
}

std::string bench::csvText(StringRef text) {
  if (text.empty())
    return "";
  std::string quoted =
      StringRef("=+-@\t\r").contains(text.front()) ? "\"'" : "\"";
  for (char c : printableLines(text))
    quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string bench::csvNumber(std::optional<double> value) {
  return value ? formatStr("{0}", llvm::format("%.12g", *value)) : "";
}
