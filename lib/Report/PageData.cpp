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
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

// Nearly all text is clean, and an object is costly to build again.
void bench::cleanForPage(json::Value &value) {
  if (std::optional<StringRef> text = value.getAsString()) {
    if (std::string clean = printableLines(*text); clean != *text)
      value = std::move(clean);
  } else if (json::Array *array = value.getAsArray()) {
    llvm::for_each(*array, cleanForPage);
  } else if (json::Object *object = value.getAsObject()) {
    std::vector<std::pair<std::string, json::Value>> renamed;
    for (auto next = object->begin(); next != object->end();) {
      auto entry = next++;
      auto &[name, member] = *entry;
      cleanForPage(member);
      bool isKept = member.kind() != json::Value::Null;
      if (isKept && llvm::all_of(StringRef(name), llvm::isPrint))
        continue;
      if (isKept)
        renamed.emplace_back(printable(name), std::move(member));
      object->erase(entry);
    }
    for (auto &[name, member] : renamed)
      (*object)[name] = std::move(member);
  }
}

/// No '<' is left in it, so nothing can end the element early.
static void appendDataElement(StringRef className, json::Value value,
                              std::string &page) {
  cleanForPage(value);
  std::string text;
  llvm::raw_string_ostream os(text);
  // Strings are written a byte at a time.
  os.SetBuffered();
  (os << value).flush();
  page +=
      formatStr(R"(<script class="{0}" type="application/json">)", className);
  page += llvm::join(llvm::split(text, '<'), "\\u003c");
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
static json::Value appendKernelData(KernelResult kernel, PageDiffs &diffs,
                                    std::string &page) {
  if (kernel.ledger)
    llvm::erase_if(kernel.ledger->rows,
                   [](const LedgerRow &row) { return row.attempts == 0; });
  json::Value whole = kernel;
  json::Object &brief = *whole.getAsObject();
  json::Object details =
      takeMembers(brief, {"ir", "steps", "samples", "ledger", "baseline_ledger",
                          "proofs", "plan", "actions", "key"});
  for (StringRef arm : {"baseline", "candidate"})
    details[arm] = takeMembers(*brief.getObject(arm), {"ir", "run"});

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
