#include "RewriteBench/Report/Sweep.h"

#include "Page.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "llvm/Support/Base64.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral sweepsTemplate =
#include "sweeps.html.inc"
    ;

static Digest digestSweep(const SweepResult &sweep) {
  std::string xLabel = llvm::join(sweep.xNames, ",");
  Digest digest{sweep.name,
                {},
                sweep.yLabel + ", with 95% intervals.",
                {{{xLabel, true}}}};
  if (!sweep.device.empty())
    digest.setup.push_back({"device", sweep.device});
  for (const SweepResult::Line &line : sweep.lines)
    digest.table.columns.push_back({line.label, true});
  for (auto [index, x] : llvm::enumerate(sweep.xValues)) {
    std::vector<Table::Cell> &row =
        digest.table.rows.emplace_back(1, Table::Cell{x});
    for (const SweepResult::Line &line : sweep.lines) {
      const SweepPoint &point = line.points[index];
      row.push_back({formatRate(point.value)});
      if (point.interval)
        row.back().text +=
            formatStr(" [{0}, {1}]", formatRate(point.interval->low),
                      formatRate(point.interval->high));
      if (point.failure)
        digest.problems.push_back({"gap",
                                   formatStr("{0} at {1}={2}: {3}", line.label,
                                             xLabel, x, *point.failure),
                                   Tone::Bad});
    }
  }
  return digest;
}

std::string bench::renderTerminal(const SweepResult &sweep, TextStyle style) {
  // Each column is a line that was asked for, so none is left out.
  style.isVerbose = true;
  return renderText(digestSweep(sweep), style);
}

std::string bench::renderCsv(const SweepResult &sweep) {
  auto header = llvm::map_to_vector(sweep.xNames, csvText);
  for (const char *suffix : {"", " low", " high", " failure"})
    for (const SweepResult::Line &line : sweep.lines)
      header.push_back(csvText(line.label + suffix));
  std::string text = llvm::join(header, ",") + "\r\n";
  for (auto [index, x] : llvm::enumerate(sweep.xValues)) {
    SmallVector<std::string> row(
        sweep.xNames.size(), llvm::all_of(x, llvm::isDigit) ? x : csvText(x));
    std::array<SmallVector<std::string>, 4> parts;
    for (const SweepResult::Line &line : sweep.lines) {
      const SweepPoint &point = line.points[index];
      parts[0].push_back(csvNumber(point.value));
      parts[1].push_back(point.interval ? csvNumber(point.interval->low) : "");
      parts[2].push_back(point.interval ? csvNumber(point.interval->high) : "");
      parts[3].push_back(
          csvText(point.failure.value_or(point.value ? "" : "not measured")));
    }
    for (const SmallVector<std::string> &part : parts)
      row.append(part);
    text += llvm::join(row, ",") + "\r\n";
  }
  return text;
}

static json::Value describeSection(const Digest &digest, StringRef png) {
  json::Array columns, rows;
  for (const Table::Column &column : digest.table.columns)
    columns.push_back(json::Object{{"text", column.title}});
  for (const std::vector<Table::Cell> &row : digest.table.rows)
    rows.push_back(json::Object{
        {"cells", json::Array(llvm::map_range(
                      row, [](const Table::Cell &cell) -> json::Value {
                        return json::Object{{"text", cell.text}};
                      }))}});
  std::vector<Line> lines = digest.setup;
  llvm::append_range(lines, digest.problems);
  llvm::append_range(lines, digest.summary);
  return json::Object{
      {"name", digest.title},
      {"caption", digest.caption},
      {"lines", toArray(lines)},
      {"columns", std::move(columns)},
      {"rows", std::move(rows)},
      {"plot", png.empty() ? json::Value(false)
                           : json::Object{{"png", llvm::encodeBase64(png)}}}};
}

std::string bench::renderHtml(ArrayRef<SweepResult> sweeps) {
  json::Array sections;
  for (const SweepResult &sweep : sweeps)
    sections.push_back(describeSection(digestSweep(sweep), sweep.png));
  return fillPage(sweepsTemplate,
                  json::Object{{"sweeps", std::move(sections)}});
}
