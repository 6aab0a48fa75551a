//===- Plot.cpp -----------------------------------------------------------===//
//
// A sweep as a picture, drawn by PLplot.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Sweep.h"
#include "RewriteBench/Report/Table.h"

#include <cstdio>
#include <plplot.h>

using namespace mlir;
using namespace mlir::bench;

static constexpr const char *driver = "pngcairo";

/// Without it, PLplot would ask on the terminal for another.
static bool hasDriver() {
  std::array<const char *, 128> menus{}, names{};
  const char **menuList = menus.data(), **nameList = names.data();
  int count = names.size();
  plgFileDevs(&menuList, &nameList, &count);
  return llvm::is_contained(ArrayRef(names).take_front(count),
                            StringRef(driver));
}

/// PLplot reads commands after a '#', and ends the process on bad UTF-8.
static std::string escapeForPlot(StringRef text) {
  std::string escaped,
      plain = paint(text.take_front(80), Tone::Plain, /*color=*/false);
  for (char c : json::isUTF8(plain) ? plain : json::fixUTF8(plain))
    escaped.append(c == '#' ? 2 : 1, c);
  return escaped;
}

namespace {
class Plotter {
public:
  explicit Plotter(const SweepResult &sweep);
  void draw() const;

private:
  /// Colour 0 is the background. The lines' colours are Okabe and Ito's.
  static constexpr int ink = 1, grid = 2, firstLine = 3;
  static constexpr std::array palette{0xFFFFFF, 0x222222, 0xE2E2E2,
                                      0x0072B2, 0xD55E00, 0x009E73,
                                      0xCC79A7, 0xE69F00, 0x56B4E9};
  static int colorOf(size_t line) {
    return firstLine + int(line % (palette.size() - firstLine));
  }

  double scaled(double value) const {
    return sweep.isLogLog ? std::log10(std::max(value, 1e-30)) : value;
  }
  void drawAxes() const;
  void drawLine(const SweepResult::Line &line) const;

  const SweepResult &sweep;
  std::vector<double> xs;
  Interval across{}, up{HUGE_VAL, -HUGE_VAL};
};
} // namespace

static Interval withMargin(Interval range) {
  double margin = range.high > range.low ? (range.high - range.low) * 0.06 : 1;
  return {range.low - margin, range.high + margin};
}

Plotter::Plotter(const SweepResult &sweep) : sweep(sweep) {
  for (StringRef text : sweep.xValues)
    if (double x = 0; !text.getAsDouble(x) && std::abs(x) < 1e18 &&
                      (x > 0 || !sweep.isLogLog))
      xs.push_back(scaled(x));
  // Values that are not all numbers are spaced evenly.
  if (xs.size() < sweep.xValues.size()) {
    xs.resize(sweep.xValues.size());
    std::iota(xs.begin(), xs.end(), 0);
  }
  across = withMargin({*llvm::min_element(xs), *llvm::max_element(xs)});
  for (const SweepResult::Line &line : sweep.lines)
    for (const SweepPoint &point : line.points)
      if (point.value)
        for (double y :
             {*point.value, point.interval ? point.interval->low : *point.value,
              point.interval ? point.interval->high : *point.value})
          up = {std::min(up.low, scaled(y)), std::max(up.high, scaled(y))};
  if (up.low > up.high)
    up = {0, 1};
  up = sweep.isLogLog ? withMargin(up)
                      : Interval{0, withMargin({0, up.high}).high};
}

void Plotter::drawAxes() const {
  auto share = [](double value, Interval range) {
    return (value - range.low) / (range.high - range.low);
  };
  auto tick = [&](double y, double value) {
    plcol0(grid);
    pljoin(across.low, y, across.high, y);
    plcol0(ink);
    plmtex("lv", 0.6, share(y, up), 1, formatRate(value).c_str());
  };
  if (sweep.isLogLog && up.high - up.low > 0.7) {
    for (int decade = int(std::floor(up.low)); decade <= int(up.high); ++decade)
      for (double digit : {1, 2, 5})
        if (double y = decade + std::log10(digit);
            y >= up.low && y <= up.high && (digit == 1 || up.high - up.low < 5))
          tick(y, std::pow(10, y));
  } else {
    Interval values =
        sweep.isLogLog ? Interval{std::pow(10, up.low), std::pow(10, up.high)}
                       : up;
    double step =
        std::pow(10, std::floor(std::log10((values.high - values.low) / 2)));
    step *= (values.high - values.low) / step > 10 ? 2 : 1;
    for (auto index = int64_t(std::ceil(values.low / step));
         double(index) * step <= values.high; ++index)
      tick(scaled(double(index) * step), double(index) * step);
  }
  plcol0(ink);
  plbox("b", 0, 0, "b", 0, 0);
  double last = -HUGE_VAL;
  for (auto [x, text] : llvm::zip_equal(xs, sweep.xValues)) {
    if (std::abs(share(x, across) - last) < 0.04)
      continue;
    last = share(x, across);
    plmtex("b", 1.4, last, 0.5, escapeForPlot(text).c_str());
  }
  plmtex("b", 3.4, 0.5, 0.5,
         escapeForPlot(llvm::join(sweep.xNames, ", ")).c_str());
  plmtex("l", 5.5, 0.5, 0.5, escapeForPlot(sweep.yLabel).c_str());
  plmtex("t", 1.5, 0.5, 0.5, escapeForPlot(sweep.name).c_str());
}

void Plotter::drawLine(const SweepResult::Line &line) const {
  for (auto [index, x, point] : llvm::enumerate(xs, line.points)) {
    if (!point.value)
      continue;
    double y = scaled(*point.value);
    plstring(1, &x, &y, "\u25CF");
    if (const std::optional<double> &before =
            line.points[index - (index > 0 ? 1 : 0)].value;
        before && index > 0)
      pljoin(xs[index - 1], scaled(*before), x, y);
    if (point.interval) {
      double low = scaled(point.interval->low),
             high = scaled(point.interval->high);
      plerry(1, &x, &low, &high);
    }
  }
}

void Plotter::draw() const {
  for (auto [index, color] : llvm::enumerate(palette))
    plscol0(int(index), color >> 16, color >> 8 & 0xFF, color & 0xFF);
  plsdev(driver);
  plspage(0, 0, 900, 560, 0, 0);
  plinit();
  pladv(0);
  plschr(0, 0.8);
  // The legend takes what its longest label needs, up to half of the width.
  double legend = 0.21;
  for (const SweepResult::Line &line : sweep.lines)
    legend = std::clamp(0.04 + 0.0095 * double(line.label.size()), legend, 0.5);
  plvpor(0.11, 1 - legend, 0.13, 0.9);
  plwind(across.low, across.high, up.low, up.high);
  drawAxes();
  plwidth(2);
  for (auto [index, line] : llvm::enumerate(sweep.lines)) {
    plcol0(colorOf(index));
    drawLine(line);
    plmtex("rv", 1, 0.95 - 0.06 * double(index), 0,
           ("\u25CF " + escapeForPlot(line.label)).c_str());
  }
}

Expected<std::string> bench::renderPng(const SweepResult &sweep) {
  if (!hasDriver())
    return makeError("PLplot has no {0} driver; install plplot-driver-cairo, "
                     "or give --no-plot",
                     driver);
  char *data = nullptr;
  size_t size = 0;
  // PLplot closes the stream as it ends.
  plsfile(open_memstream(&data, &size));
  Plotter(sweep).draw();
  plend();
  std::string png(data, size);
  std::free(data);
  return png;
}
