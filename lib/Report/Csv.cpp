//===- Csv.cpp ------------------------------------------------------------===//
//
// One row for each kernel, as in RFC 4180. What was not measured is empty.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Render.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

/// An apostrophe stops a spreadsheet from taking the text for a formula.
static std::string cell(StringRef text) {
  if (text.empty())
    return "";
  std::string quoted =
      StringRef("=+-@\t\r").contains(text.front()) ? "\"'" : "\"";
  for (char c : text)
    quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

static std::string number(std::optional<double> value) {
  return value ? formatStr("{0}", llvm::format("%.12g", *value)) : "";
}

static std::vector<std::pair<StringRef, std::string>>
rowOf(const Report &report, const KernelResult &kernel) {
  const Change &change = kernel.change;
  const auto &[baseline, candidate] = kernel.arms;
  return {{"model", cell(report.model)},
          {"commit", cell(report.commit.value_or(""))},
          {"label", cell(report.label.value_or(""))},
          {"timestamp", cell(report.timestamp)},
          {"kernel", cell(kernel.name)},
          {"key", cell(kernel.key)},
          {"layers", cell(llvm::join(kernel.layers, " "))},
          {"count", number(kernel.count)},
          {"baseline_lower_ns", number(baseline.lowerNs)},
          {"candidate_lower_ns", number(candidate.lowerNs)},
          {"ratio", number(change.ratio)},
          {"ratio_low", change.ratioCi ? number(change.ratioCi->low) : ""},
          {"ratio_high", change.ratioCi ? number(change.ratioCi->high) : ""},
          {"pct_change", number(change.pctChange)},
          {"verdict", change.verdict ? nameOf(*change.verdict).str() : ""},
          {"baseline_ops", number(baseline.ops)},
          {"candidate_ops", number(candidate.ops)},
          {"candidate_rewrites", number(candidate.rewrites)},
          {"check", nameOf(kernel.check.status).str()},
          {"max_error", number(kernel.check.maxError)}};
}

std::string bench::renderCsv(const Report &report) {
  std::string text =
      llvm::join(llvm::make_first_range(rowOf(report, {})), ",") + "\r\n";
  for (const KernelResult &kernel : report.kernels)
    text += llvm::join(llvm::make_second_range(rowOf(report, kernel)), ",") +
            "\r\n";
  return text;
}
