//===- Html.cpp -----------------------------------------------------------===//
//
// The page. Its script draws everything from the report's own JSON.
//
//===----------------------------------------------------------------------===//

#include "Page.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Support/Config.h"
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

std::string bench::renderHtml(const Report &report) {
  Digest digest = digestReport(report, /*top=*/0);
  json::Object data{
      {"model", report.model},
      {"title", digest.title},
      {"timestamp", report.timestamp},
      {"host", formatStr("{0} ({1})", report.host.name, report.host.cpu)},
      {"setup", toArray(digest.setup)},
      {"problems", toArray(digest.problems)},
      {"summary", toArray(digest.summary)},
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
