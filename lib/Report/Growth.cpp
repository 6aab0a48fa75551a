#include "RewriteBench/Report/Growth.h"

#include "RewriteBench/Measure/Exponent.h"
#include "RewriteBench/Report/Format.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

//===----------------------------------------------------------------------===//
// Analysis
//===----------------------------------------------------------------------===//

Error bench::validateGrowth(const Report &report) {
  if (!report.growth)
    return Error::success();
  // Sizes that nearly double stay far below this.
  constexpr size_t mostPoints = 1000;
  for (const GrowthFit &fit : *report.growth) {
    bool isSound = fit.points.size() <= mostPoints;
    GrowthPoint last;
    for (const GrowthPoint &point : fit.points) {
      isSound &= point.copies > last.copies && point.ops > last.ops &&
                 point.ns >= 0 && point.ns < 1e18;
      last = point;
    }
    if (!isSound)
      return makeError("the points of '{0}' on '{1}' are not times at growing "
                       "sizes",
                       fit.rule.value_or(fit.pass), fit.kernel);
  }
  return Error::success();
}

void bench::analyzeGrowth(Report &report) {
  if (!report.growth)
    return;
  for (GrowthFit &fit : *report.growth) {
    std::optional<Exponent> exponent = fitExponent(fit.points);
    fit.exponent = exponent ? std::optional(exponent->value) : std::nullopt;
    fit.exponentCi =
        exponent ? std::optional(exponent->interval) : std::nullopt;
  }
  llvm::sort(*report.growth, [](const GrowthFit &a, const GrowthFit &b) {
    return std::tie(b.exponent, a.kernel, a.pass, a.rule) <
           std::tie(a.exponent, b.kernel, b.pass, b.rule);
  });
}

std::string bench::formatExponent(std::optional<double> exponent) {
  return exponent ? formatStr("{0:F2}", *exponent) : "-";
}

static std::string describeFit(const GrowthFit &fit) {
  return formatStr("{0}: {1}pass '{2}' has the exponent {3} ({4} to {5})",
                   fit.kernel, fit.rule ? "rule '" + *fit.rule + "' in " : "",
                   fit.pass, formatExponent(fit.exponent),
                   formatExponent(fit.exponentCi->low),
                   formatExponent(fit.exponentCi->high));
}

/// Each kernel that was not fully measured, and why.
static std::set<std::pair<std::string, std::string>>
findShortfalls(ArrayRef<GrowthFit> fits) {
  std::set<std::pair<std::string, std::string>> shortfalls;
  llvm::StringSet<> seen;
  for (const GrowthFit &fit : fits) {
    bool isSteepest = seen.insert(fit.kernel).second;
    if (fit.note || (isSteepest && !fit.exponent))
      shortfalls.emplace(fit.kernel,
                         fit.note.value_or("its passes are too quick to fit"));
  }
  return shortfalls;
}

std::vector<GateFinding> bench::checkExponents(const Report &report) {
  constexpr const char *gate = "max-exponent";
  std::optional<double> limit = report.gates.maxExponent;
  std::vector<GateFinding> findings;
  if (!limit || !report.growth)
    return findings;
  for (const GrowthFit &fit : *report.growth)
    if (fit.exponentCi && fit.exponentCi->high > *limit)
      findings.push_back(
          {gate, fit.kernel,
           fit.exponentCi->low > *limit ? GateStatus::Exceeded
                                        : GateStatus::Unclear,
           formatStr("{0}, and the limit is {1}", describeFit(fit),
                     llvm::format("%g", *limit))});
  // A kernel must not pass for want of measurements.
  for (const auto &[kernel, why] : findShortfalls(*report.growth))
    findings.push_back({gate, kernel, GateStatus::Unclear,
                        formatStr("{0}: {1}", kernel, why)});
  return findings;
}

//===----------------------------------------------------------------------===//
// Text
//===----------------------------------------------------------------------===//

static Tone toneOfExponent(const GrowthFit &fit) {
  return fit.exponentCi->low > aboutLinear ? Tone::Bad
         : fit.exponent > aboutLinear      ? Tone::Doubtful
                                           : Tone::Plain;
}

static Table tabulateExponents(ArrayRef<GrowthFit> fits) {
  Table table{{{"kernel"},
               {"exponent", true, Need::Vital},
               {"interval", true, Need::High},
               {"at ops", true},
               {"time", true},
               {"copies", false, Need::Extra},
               {"pass", false, Need::Key},
               {"rule", false, Need::Key}}};
  for (const GrowthFit &fit : fits)
    table.rows.push_back(
        {{fit.kernel},
         {formatExponent(fit.exponent), toneOfExponent(fit)},
         {formatStr("[{0}, {1}]", formatExponent(fit.exponentCi->low),
                    formatExponent(fit.exponentCi->high))},
         {formatCount(fit.points.back().ops)},
         {formatDuration(fit.points.back().ns)},
         {fit.layout.value_or("-")},
         {fit.pass},
         {fit.rule.value_or("(whole pass)")}});
  return table;
}

/// Less those that are listed as a failure, or as the finding of a gate.
static std::vector<Line> listGrowthNotes(const Report &report, size_t top) {
  std::vector<Line> lines;
  if (report.gates.maxExponent)
    return lines;
  llvm::StringSet<> failed;
  for (const KernelResult &kernel : report.kernels)
    if (kernel.error)
      failed.insert(kernel.name);
  for (const auto &[kernel, why] : findShortfalls(*report.growth))
    if (!failed.contains(kernel))
      lines.push_back(
          {"note", formatStr("{0}: {1}", kernel, why), Tone::Doubtful});
  if (lines.size() > top) {
    std::string rest =
        formatStr("and {0} more; raise --top", lines.size() - top);
    lines.resize(top);
    lines.push_back({"", rest});
  }
  return lines;
}

Digest bench::digestGrowth(const Report &report, size_t top) {
  ArrayRef<GrowthFit> fitted =
      ArrayRef(*report.growth).take_while([](const GrowthFit &fit) {
        return fit.exponent.has_value();
      });
  ArrayRef<GrowthFit> shown = fitted.take_front(top);
  Digest digest{
      formatStr("{0}: the growth of {1}", report.model,
                plural(int64_t(report.kernels.size()), "kernel")),
      {describeArm(report, Arm::Candidate)},
      formatStr(
          "Time grows as size^exponent: the {0} steepest of {1}.", shown.size(),
          plural(int64_t(fitted.size()), "pass or rule", "passes and rules")),
      tabulateExponents(shown),
      listGrowthNotes(report, top)};
  if (report.commit)
    digest.setup.push_back({"commit", *report.commit});
  if (report.label)
    digest.setup.push_back({"label", *report.label});
  llvm::append_range(digest.problems, listProblems(report));

  if (!fitted.empty())
    digest.summary.push_back({"steepest", describeFit(fitted.front()),
                              toneOfExponent(fitted.front())});
  llvm::StringSet<> inputs;
  for (const GrowthFit &fit : *report.growth)
    if (fit.input && inputs.insert(*fit.input).second)
      digest.summary.push_back(Line::verbatim("input", *fit.input));
  digest.summary.push_back(Line::detail(
      "time", formatStr("{0:F2} s", report.summary.seconds.total)));
  return digest;
}

std::string bench::renderGrowthCsv(const Report &report) {
  std::string text =
      "model,commit,label,timestamp,kernel,pass,rule,layout,note,"
      "exponent,exponent_low,exponent_high,copies,ops,ns\r\n";
  for (const GrowthFit &fit : *report.growth) {
    std::vector<std::string> cells;
    for (const std::string &cell :
         {report.model, report.commit.value_or(""), report.label.value_or(""),
          report.timestamp, fit.kernel, fit.pass, fit.rule.value_or(""),
          fit.layout.value_or(""), fit.note.value_or("")})
      cells.push_back(csvText(cell));
    cells.push_back(csvNumber(fit.exponent));
    for (auto end : {&Interval::low, &Interval::high})
      cells.push_back(fit.exponentCi ? csvNumber(*fit.exponentCi.*end) : "");
    std::string start = llvm::join(cells, ",");
    if (fit.points.empty())
      text += start + ",,,\r\n";
    for (const GrowthPoint &point : fit.points)
      text += formatStr("{0},{1},{2},{3}\r\n", start, point.copies, point.ops,
                        csvNumber(point.ns));
  }
  return text;
}
