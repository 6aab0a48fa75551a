//===- PageData.cpp -------------------------------------------------------===//
//
// What the page's scripts read: the report's JSON, cut into parts. One part
// holds all that the overview shows. The IR, steps, samples and ledger of each
// kernel are a part of their own, which is parsed only when it is opened.
//
//===----------------------------------------------------------------------===//

#include "Page.h"
#include "PageDiffs.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Support/Printable.h"

using namespace mlir;
using namespace mlir::bench;

void bench::cleanForPage(json::Value &value) {
  if (std::optional<StringRef> text = value.getAsString()) {
    value = printableLines(*text);
  } else if (json::Array *array = value.getAsArray()) {
    llvm::for_each(*array, cleanForPage);
  } else if (json::Object *object = value.getAsObject()) {
    json::Object cleaned;
    for (auto &[name, member] : *object) {
      cleanForPage(member);
      if (member != nullptr)
        cleaned[printable(name)] = std::move(member);
    }
    *object = std::move(cleaned);
  }
}

/// No '<' is left in it, so nothing can end the element early.
static void appendDataElement(StringRef className, json::Value value,
                              std::string &page) {
  cleanForPage(value);
  page +=
      formatStr(R"(<script class="{0}" type="application/json">)", className);
  for (char c : formatStr("{0}", value)) {
    if (c == '<')
      page += "\\u003c";
    else
      page += c;
  }
  page += "</script>\n";
}

static json::Object takeMembers(json::Object &from,
                                std::initializer_list<StringLiteral> names) {
  json::Object taken;
  for (StringLiteral name : names)
    taken[name] = std::exchange(from[name], nullptr);
  return taken;
}

/// Appends the kernel's own part, and returns what the overview needs of it.
static json::Value appendKernelData(const KernelResult &kernel,
                                    PageDiffs &diffs, std::string &page) {
  json::Value whole = kernel;
  json::Object &brief = *whole.getAsObject();
  json::Object details =
      takeMembers(brief, {"ir", "steps", "samples", "ledger", "baseline_ledger",
                          "proofs", "plan", "actions", "key"});
  for (StringRef arm : {"baseline", "candidate"})
    details[arm] = takeMembers(*brief.getObject(arm), {"ir", "run"});

  if (json::Object *ledger = details.getObject("ledger")) {
    json::Array tried;
    for (const LedgerRow &row : kernel.ledger->rows)
      if (row.attempts > 0)
        tried.push_back(row);
    (*ledger)["rows"] = std::move(tried);
  }
  const auto &[baseline, candidate] = kernel.arms;
  if (baseline.ir && candidate.ir)
    details["arms_diff"] = diffs.encode(*baseline.ir, *candidate.ir);
  if (kernel.blame)
    details["blame_diff"] =
        diffs.encode(kernel.blame->before, kernel.blame->after);
  if (kernel.steps)
    details["step_diffs"] = diffs.encodeSteps(*kernel.steps);
  details["problems"] = toArray(listProblems(kernel, /*withCheck=*/true));
  brief["costliest_rule"] = findCostliestRule(kernel);
  appendDataElement("kernel-data", std::move(details), page);
  cleanForPage(whole);
  return whole;
}

static json::Value encodeTable(StringRef heading, const Table &table) {
  json::Array columns, rows;
  for (const Table::Column &column : table.columns)
    columns.push_back(
        json::Object{{"title", column.title}, {"numeric", column.isNumeric}});
  for (ArrayRef<Table::Cell> row : table.rows)
    rows.push_back(json::Array(llvm::map_range(
        row, [](const Table::Cell &cell) { return cell.text; })));
  return json::Object{{"heading", heading},
                      {"columns", std::move(columns)},
                      {"rows", std::move(rows)}};
}

void bench::appendPageData(const Report &report, std::string &page) {
  PageDiffs diffs(report);
  json::Array kernels;
  for (const KernelResult &kernel : report.kernels)
    kernels.push_back(appendKernelData(kernel, diffs, page));
  json::Object data{{"kernels", std::move(kernels)},
                    {"baseline", report.pipelines.baseline},
                    {"candidate", report.pipelines.candidate},
                    {"summary", report.summary},
                    {"models", encodeMember(report.models)},
                    {"ablation", encodeMember(report.ablation)},
                    {"suite", encodeMember(report.suite)},
                    {"growth", encodeMember(report.growth)}};
  diffs.addSharedTo(data);
  if (report.summary.seconds.search)
    data["launches"] = encodeTable("Tuning", tabulateTuning(report.kernels));
  else if (report.nodes)
    data["launches"] = encodeTable("The schedule", tabulateNodes(report));
  appendDataElement("report-data", std::move(data), page);
}
