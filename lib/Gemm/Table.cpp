#include "RewriteBench/Gemm/Table.h"

#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/TextWidth.h"
#include "RewriteBench/Support/Timeouts.h"

using namespace mlir;
using namespace mlir::bench;

Expected<GemmCell> bench::measureGemmCell(StringRef program, const GemmJob &job,
                                          Seconds timeout) {
  GemmCell cell{job.shape};
  if (Error error = measureGemm(program, job, timeout).moveInto(cell.results)) {
    auto [failure, message] = takeFailure(underKernelTimeout(std::move(error)));
    if (failure.kind == FailureKind::MissingLibrary ||
        failure.kind == FailureKind::Killed)
      return makeError(failure, "{0}", message);
    cell.problem = message;
  }
  for (const GemmResult &result : cell.results)
    if (!cell.problem && result.check.status == CheckStatus::Mismatch)
      cell.problem =
          result.implementation + ": " + result.check.reason.value_or("");
  return cell;
}

static std::optional<Distribution> timesOf(const GemmCell &cell,
                                           size_t implementation = 0) {
  if (cell.problem || implementation >= cell.results.size())
    return std::nullopt;
  return Distribution::of(cell.results[implementation].timing.samplesNs);
}

static std::string inMilliseconds(std::optional<double> nanoseconds) {
  return nanoseconds
             ? formatStr("{0}", llvm::format("%.6f", *nanoseconds / 1e6))
             : "";
}

std::string bench::renderCsv(const GemmLine &line) {
  auto side = [](const GemmCell &cell) {
    auto [b, m, k, n] = cell.shape;
    std::optional<Distribution> times = timesOf(cell);
    return formatStr("{0},{1},{2},{3},{4},{5}", b, m, k, n,
                     times ? inMilliseconds(times->mean) : "",
                     times ? inMilliseconds(times->stdev) : "");
  };
  return side(line.perBatch) + ",," + side(line.perSample) + "\n";
}

/// Rows are printed as they are measured, so the columns have fixed widths.
static std::string layOutGemm(StringRef mode, ArrayRef<std::string> cells,
                              bool hasBeside) {
  constexpr std::array widths{4, 6, 8, 6, 9, 9, 8, 9, 6};
  std::string text = formatStr("{0,-7}", mode);
  for (auto [cell, width] :
       llvm::zip(cells.drop_back(hasBeside ? 0 : 2), widths))
    text += formatStr("{0} ", llvm::right_justify(cell, width - 1));
  return text;
}

std::string bench::renderGemmHeading(StringRef beside) {
  return layOutGemm("per",
                    {"b", "m", "k", "n", "mean", "stdev", "GFLOP/s",
                     beside.str(), "ratio"},
                    !beside.empty()) +
         " layer\n";
}

std::string bench::renderTerminal(const GemmLine &line, bool hasBeside,
                                  TextStyle style) {
  auto side = [&](StringRef mode, const GemmCell &cell) {
    auto [b, m, k, n] = cell.shape;
    std::vector<std::string> cells{formatCount(b), formatCount(m),
                                   formatCount(k), formatCount(n)};
    std::optional<Distribution> first = timesOf(cell),
                                second = timesOf(cell, 1);
    if (first)
      cells.insert(cells.end(),
                   {formatDuration(first->mean), formatDuration(first->stdev),
                    formatRate(cell.shape.flops() / first->mean)});
    if (first && second)
      cells.insert(cells.end(),
                   {formatDuration(second->mean),
                    formatStr("{0:F2}", first->mean / second->mean)});
    cells.resize(9, "-");
    constexpr size_t leastName = 7;
    std::string text = layOutGemm(mode, cells, hasBeside) + " ";
    text += elide(line.origin,
                  std::max(style.width, text.size() + leastName) - text.size());
    return paint(text, cell.problem ? Tone::Bad : Tone::Plain, style.color) +
           "\n";
  };
  return side("batch", line.perBatch) + side("sample", line.perSample);
}

std::string bench::renderGemmSummary(ArrayRef<GemmLine> lines,
                                     const DeviceInfo &device,
                                     const TimerOptions &timer,
                                     TextStyle style) {
  std::vector<Line> summary;
  Tally checks;
  const GemmCell *example = nullptr;
  double logRatios = 0, compared = 0;
  bool throttled = false;
  for (const GemmLine &line : lines) {
    for (const GemmCell *cell : {&line.perBatch, &line.perSample}) {
      if (cell->problem)
        summary.push_back(
            {"failed", line.origin + ": " + *cell->problem, Tone::Bad});
      for (const GemmResult &result : cell->results) {
        ++checks[nameOf(result.check.status).str()];
        throttled |= result.timing.throttled == true;
        example = cell;
      }
      if (std::optional<Distribution> second = timesOf(*cell, 1)) {
        logRatios += std::log(timesOf(*cell)->mean / second->mean);
        ++compared;
      }
    }
  }
  if (example) {
    summary.push_back(
        {"timed",
         formatStr("{0} on {1} ({2})", example->results.front().implementation,
                   nameOf(device.kind), device.name)});
    if (compared > 0)
      summary.push_back(
          {"geomean",
           formatStr("{0:F3}x the time of {1}", std::exp(logRatios / compared),
                     example->results.back().implementation)});
    summary.push_back(
        {"timer", describeTimer({example->results.front().clock, timer})});
  }
  if (throttled)
    summary.push_back({"warning", "the GPU throttled", Tone::Doubtful});
  summary.push_back({"check", formatTally(checks)});
  return "\n" + renderText(summary, style);
}
