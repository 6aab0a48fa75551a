//===- Html.cpp -----------------------------------------------------------===//
//
// The page. Its script draws everything from the report's own JSON.
//
//===----------------------------------------------------------------------===//

#include "IrDiff.h"
#include "Page.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Support/Config.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Mustache.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral pageTemplate =
#include "page.html.inc"
    ;
static constexpr StringLiteral pageStyle =
#include "page.css.inc"
    ;
static constexpr StringLiteral pageScript =
#include "page.js.inc"
    ;
static constexpr StringLiteral chartScript =
#if REWRITE_BENCH_HAS_CHART_JS
#include "chart.js.inc"
#else
    ""
#endif
    ;

/// JSON in which nothing can end the script element that holds it.
static std::string scriptSafeJson(const Report &report) {
  std::string safe;
  for (char c : renderJson(report)) {
    if (c == '<')
      safe += "\\u003c";
    else
      safe += c;
  }
  return safe;
}

json::Array bench::toArray(ArrayRef<Line> lines) {
  json::Array array;
  for (const Line &line : lines)
    array.push_back(json::Object{{"label", line.label},
                                 {"text", line.text},
                                 {"tone", nameOf(line.tone)}});
  return array;
}

static json::Value toSection(const Moves &moves) {
  if (moves.lines.empty() && moves.diffs.empty())
    return false;
  json::Array diffs;
  for (const auto &[title, hunks] : moves.diffs) {
    std::vector<Line> lines;
    for (StringRef line : llvm::split(hunks, '\n'))
      lines.push_back({"", line.str(), toneOfDiffLine(line)});
    diffs.push_back(json::Object{{"title", title}, {"hunks", toArray(lines)}});
  }
  return json::Object{{"heading", Moves::heading},
                      {"lines", toArray(moves.lines)},
                      {"diffs", std::move(diffs)},
                      {"note", moves.note}};
}

std::string bench::renderHtml(const Report &report) {
  if (report.growth)
    return renderGrowthHtml(report);
  Digest digest = digestReport(report, /*top=*/0);
  json::Object data{
      {"model", report.model},
      {"title", digest.title},
      {"timestamp", report.timestamp},
      {"host", formatStr("{0} ({1})", report.host.name, report.host.cpu)},
      {"setup", toArray(digest.setup)},
      {"problems", toArray(digest.problems)},
      {"summary", toArray(digest.summary)},
      {"moves", toSection(digest.moves)},
      {"report", scriptSafeJson(report)},
      {"script", pageScript},
      {"chart", chartScript}};
  return fillPage(pageTemplate, std::move(data));
}

std::string bench::fillPage(StringRef pageTemplate, json::Object data) {
  data["style"] = pageStyle;
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::mustache::MustacheContext context(allocator, saver);
  std::string page;
  llvm::raw_string_ostream os(page);
  llvm::mustache::Template(pageTemplate, context).render(std::move(data), os);
  return page;
}
