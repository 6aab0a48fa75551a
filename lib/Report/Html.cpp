//===- Html.cpp -----------------------------------------------------------===//
//
// The page. Its sentences are filled in here, so they show without JavaScript.
// The scripts in Page/ add the tables, charts and diffs.
//
//===----------------------------------------------------------------------===//

#include "IrDiff.h"
#include "Page.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Support/Config.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Mustache.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral pageTemplate =
#include "page.html.inc"
    ;
static constexpr StringLiteral pageStyle =
#include "page.css.inc"
    ;
static constexpr StringLiteral chartScript =
#if REWRITE_BENCH_HAS_CHART_JS
#include "chart.js.inc"
#else
    ""
#endif
    ;
// Each may use what is above it.
// clang-format off
static constexpr StringLiteral pageScript =
#include "elements.js.inc"
#include "metrics.js.inc"
#include "table.js.inc"
#include "diff.js.inc"
#include "charts.js.inc"
#include "passes.js.inc"
#include "kernel.js.inc"
#include "overview.js.inc"
#include "main.js.inc"
    ;
// clang-format on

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
                      {"diffs", std::move(diffs)}};
}

/// The first few of `lines`, some more that are folded away, and a count of the
/// rest.
static json::Value toFoldedList(ArrayRef<Line> lines) {
  constexpr size_t mostShown = 6, mostFolded = 200;
  if (lines.empty())
    return false;
  json::Object list{{"shown", toArray(lines.take_front(mostShown))}};
  if (lines.size() > mostShown) {
    std::vector<Line> folded =
        lines.drop_front(mostShown).take_front(mostFolded);
    if (size_t rest = lines.size() - mostShown - folded.size())
      folded.push_back({"", formatStr("and {0} more", rest)});
    list["more"] = json::Object{{"count", lines.size() - mostShown},
                                {"folded", toArray(folded)}};
  }
  return list;
}

/// The scripts show the kernels that went wrong, so their lines are set apart.
static void addProblems(const Report &report, ArrayRef<Line> problems,
                        json::Object &data) {
  llvm::StringSet<> ofFaults;
  for (const KernelResult &kernel : report.kernels)
    if (kernel.hasGoneWrong())
      for (const Line &line : listProblems(kernel, /*withCheck=*/true))
        ofFaults.insert(line.text);
  std::vector<Line> faults, notes, lesser;
  for (const Line &line : problems) {
    if (ofFaults.contains(line.text))
      faults.push_back(line);
    else
      (line.tone == Tone::Bad ? notes : lesser).push_back(line);
  }
  llvm::append_range(notes, lesser);
  data["faults"] = toFoldedList(faults);
  data["notes"] = toFoldedList(notes);
}

/// Never good: a run that passes may still have bad news about its times.
static Tone toneOfConclusion(const Summary &summary) {
  if (ExitCode(summary.exitCode) != ExitCode::Success)
    return Tone::Bad;
  return summary.check == CheckStatus::Match && summary.gates.empty()
             ? Tone::Plain
             : Tone::Doubtful;
}

static json::Value toConclusion(const Summary &summary) {
  if (!summary.conclusion)
    return false;
  auto [findings, advice, command] = splitConclusion(*summary.conclusion);
  return json::Object{{"tone", nameOf(toneOfConclusion(summary))},
                      {"findings", llvm::join(findings, "\n")},
                      {"advice", advice},
                      {"next", command.empty()
                                   ? json::Value(false)
                                   : json::Object{{"command", command}}}};
}

std::string bench::renderHtml(const Report &report) {
  // The page has tables of its own, but wants every note on growth.
  Digest digest =
      digestReport(report, report.growth ? report.growth->size() : 0);
  // What the terminal keeps for --verbose goes to the foot of the page.
  std::vector<Line> setup;
  for (const Line &line : digest.setup)
    (line.brief == "" ? digest.summary : setup).push_back(line);
  json::Object data{
      {"model", report.model},
      {"title", digest.title},
      {"interrupted", report.summary.interrupted == true},
      {"conclusion", toConclusion(report.summary)},
      {"timestamp", report.timestamp},
      {"host", formatStr("{0} ({1})", report.host.name, report.host.cpu)},
      {"version", report.version},
      {"setup", toArray(setup)},
      {"summary", toArray(digest.summary)},
      {"moves", toSection(digest.moves)}};
  addProblems(report, digest.problems, data);
  // The data may be large, so it does not pass through the template.
  std::string page = fillPage(pageTemplate, std::move(data));
  appendPageData(report, page);
  page += formatStr("<script>{0}</script>\n<script>\n\"use strict\";\n{1}"
                    "</script>\n</body>\n</html>\n",
                    chartScript, pageScript);
  return page;
}

std::string bench::fillPage(StringRef pageTemplate, json::Object data) {
  data["style"] = pageStyle;
  json::Value cleaned = std::move(data);
  cleanForPage(cleaned);
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::mustache::MustacheContext context(allocator, saver);
  std::string page;
  llvm::raw_string_ostream os(page);
  llvm::mustache::Template(pageTemplate, context).render(cleaned, os);
  return page;
}
