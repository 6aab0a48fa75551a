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

static std::string signedPercent(double ratio) {
  return formatStr("{0}", llvm::format("%+.1f", (1 - ratio) * 100));
}

std::string bench::formatChange(std::optional<double> ratio) {
  return ratio ? signedPercent(*ratio) + "%" : "-";
}

std::string bench::formatChangeInterval(std::optional<Interval> ratios) {
  return ratios ? formatStr("[{0}, {1}]", signedPercent(ratios->high),
                            signedPercent(ratios->low))
                : "-";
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
