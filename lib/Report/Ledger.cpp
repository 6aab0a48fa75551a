//===- Ledger.cpp ---------------------------------------------------------===//
//
// What the report says about passes and rules.
//
//===----------------------------------------------------------------------===//

#include "Ablation.h"
#include "Readings.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Results/RuleNames.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace mlir;
using namespace mlir::bench;

/// Null unless all the ledgers have them, and of one pipeline.
static std::optional<std::vector<PassRun>>
sumPassRuns(ArrayRef<KernelResult> kernels) {
  std::optional<std::vector<PassRun>> sums;
  for (const KernelResult &kernel : kernels) {
    if (!kernel.ledger)
      continue;
    const std::optional<std::vector<PassRun>> &runs = kernel.ledger->passes;
    if (!runs || kernel.pipelines || (sums && sums->size() != runs->size()))
      return std::nullopt;
    if (!sums)
      sums.emplace(runs->size());
    for (auto [sum, run] : llvm::zip_equal(*sums, *runs)) {
      sum.pass = run.pass;
      sum.position = run.position;
      sum.changed += run.changed > 0 ? 1 : 0;
      addWeighted(sum.ns, run.ns, kernel.count);
    }
  }
  return sums;
}

std::optional<Ledger> bench::sumLedgers(ArrayRef<KernelResult> kernels) {
  std::optional<Ledger> total;
  std::map<LedgerKey, LedgerRow> rows;
  for (const KernelResult &kernel : kernels) {
    if (!kernel.ledger)
      continue;
    if (!total)
      total.emplace();
    total->unprofiledNs += double(kernel.count) * kernel.ledger->unprofiledNs;
    for (const LedgerRow &row : kernel.ledger->rows) {
      LedgerRow &sum =
          rows.try_emplace({row.pass, row.rule}, LedgerRow{row.pass, row.rule})
              .first->second;
      sum.attempts += kernel.count * row.attempts;
      addWeighted(sum.hits, row.hits, kernel.count);
      addWeighted(sum.opsRemoved, row.opsRemoved, kernel.count);
      addWeighted(sum.falseSuccesses, row.falseSuccesses, kernel.count);
      addWeighted(sum.falseFailures, row.falseFailures, kernel.count);
      addWeighted(sum.failedNs, row.failedNs, kernel.count);
      addWeighted(sum.rewriteNs, row.rewriteNs, kernel.count);
      addWeighted(sum.instructions, row.instructions, kernel.count);
      for (const auto &[reason, count] : row.reasons)
        sum.reasons[reason] += kernel.count * count;
    }
  }
  if (!total)
    return std::nullopt;
  total->passes = sumPassRuns(kernels);
  llvm::append_range(total->rows, llvm::make_second_range(rows));
  llvm::sort(total->rows, [](const LedgerRow &a, const LedgerRow &b) {
    return std::tuple(b.instructions, -a.totalNs(), a.pass, a.rule) <
           std::tuple(a.instructions, -b.totalNs(), b.pass, b.rule);
  });
  return total;
}

static ArrayRef<LedgerRow> rowsOf(const std::optional<Ledger> &ledger) {
  return ledger ? ArrayRef(ledger->rows) : ArrayRef<LedgerRow>();
}

const LedgerRow *bench::findCostliestRow(const std::optional<Ledger> &ledger) {
  const LedgerRow *costliest = nullptr;
  for (const LedgerRow &row : rowsOf(ledger))
    if (row.rule && row.totalNs() > (costliest ? costliest->totalNs() : 0))
      costliest = &row;
  // A pass that takes most of the time outside its rules is the one to name.
  // Where no rule has a time, so is the costliest pass.
  const LedgerRow *pass = nullptr;
  for (const LedgerRow &row : rowsOf(ledger))
    if (!row.rule && row.pass != passManagerRow &&
        row.totalNs() > (pass ? pass->totalNs() : 0))
      pass = &row;
  if (pass && (!costliest || pass->totalNs() > 0.75 * ledger->unprofiledNs))
    return pass;
  return costliest;
}

std::optional<std::string>
bench::findCostliestRule(const KernelResult &kernel) {
  const LedgerRow *row = findCostliestRow(kernel.ledger);
  if (!row)
    return std::nullopt;
  return row->rule.value_or("(" + row->pass + ")");
}

int64_t bench::countHits(const Report &report, StringRef rule) {
  int64_t hits = 0;
  for (const LedgerRow &row : rowsOf(report.summary.ledger))
    hits += row.rule == rule ? row.hits.value_or(0) : 0;
  return hits;
}

bool bench::areHitsCounted(const Report &report, StringRef rule) {
  return llvm::all_of(report.kernels, [&](const KernelResult &kernel) {
    return llvm::none_of(rowsOf(kernel.ledger), [&](const LedgerRow &row) {
      return row.rule == rule && row.attempts > 0 && !row.hits;
    });
  });
}

static bool isTimed(const LedgerRow &row) {
  return row.failedNs || row.rewriteNs;
}

double bench::sumTimes(ArrayRef<LedgerRow> rows) {
  return llvm::sum_of(llvm::map_range(
      rows, [](const LedgerRow &row) { return row.totalNs(); }));
}

static Table tabulateRows(ArrayRef<LedgerRow> rows, size_t top,
                          std::optional<int64_t> instructions) {
  Table table{{{"pass"},
               {"rule", false, Need::Key},
               {"attempts", true, Need::High},
               {"hits", true, Need::High},
               {"in failures", true},
               {"in rewrites", true, Need::Paired},
               {"share", true, Need::Vital},
               {"ops removed", true, Need::Extra}}};
  if (instructions)
    table.columns.insert(
        table.columns.end(),
        {{"instructions", true, Need::Vital}, {"share", true, Need::Paired}});
  for (const LedgerRow &row : rows) {
    if (row.attempts == 0 || table.rows.size() == top)
      continue;
    bool hasRules = llvm::any_of(rows, [&](const LedgerRow &other) {
      return other.pass == row.pass && other.rule && isTimed(other);
    });
    table.rows.push_back(
        {{row.pass},
         {row.rule.value_or(hasRules ? "(driver)" : "(whole pass)")},
         {formatCount(row.attempts)},
         {formatCount(row.hits)},
         {formatDuration(row.rule ? row.failedNs : std::nullopt)},
         {formatDuration(row.rewriteNs)},
         {isTimed(row) ? formatShare(row.totalNs(), sumTimes(rows)) : "-"},
         {formatCount(row.opsRemoved)}});
    if (instructions)
      table.rows.back().insert(
          table.rows.back().end(),
          {{formatLargeCount(row.instructions)},
           {row.instructions
                ? formatShare(double(*row.instructions), double(*instructions))
                : "-"}});
  }
  return table;
}

std::vector<Line> bench::listDishonestPatterns(const Report &report) {
  std::vector<Line> lines;
  for (const LedgerRow &row : rowsOf(report.summary.ledger))
    for (auto [count, lie] :
         {std::pair(row.falseSuccesses, "reported success and changed nothing"),
          std::pair(row.falseFailures, "changed the IR and reported failure")})
      if (count && row.rule)
        lines.push_back(
            {"suspect",
             formatStr("pattern '{0}' in pass '{1}' {2}, {3}", *row.rule,
                       row.pass, lie, plural(*count, "time")),
             Tone::Doubtful});
  return lines;
}

static std::vector<Line> listIdlePasses(const Report &report) {
  const std::optional<Ledger> &ledger = report.summary.ledger;
  if (!ledger || !ledger->passes)
    return {};
  std::vector<Line> lines(1);
  std::optional<double> idleNs;
  for (const PassRun &run : *ledger->passes) {
    if (run.changed > 0)
      continue;
    addWeighted(idleNs, run.ns, 1);
    lines.push_back({"", formatStr("pass {0}, {1}: {2}", run.position + 1,
                                   run.pass, formatDuration(run.ns))});
  }
  if (lines.size() == 1)
    return {};
  bool isCostKnown = llvm::all_of(*ledger->passes, [](const PassRun &run) {
    return run.changed > 0 || run.ns;
  });
  lines.front() = {
      "idle",
      formatStr("{0} of {1} changed nothing on any kernel{2}", lines.size() - 1,
                plural(int64_t(ledger->passes->size()), "pass run"),
                isCostKnown
                    ? formatStr(", for {0} ({1} of the time)",
                                formatDuration(idleNs),
                                formatShare(*idleNs, sumTimes(ledger->rows)))
                    : "")};
  if (const std::optional<std::string> &trimmed =
          report.summary.trimmedPipeline) {
    lines.push_back(
        Line::verbatim("trimmed", trimmed->empty() ? "(no passes)" : *trimmed));
    lines.push_back(
        {"", "That pipeline was run, and gives the same IR on every kernel."});
  }
  return lines;
}

std::string bench::renderLedger(const Report &report, size_t top,
                                TextStyle style) {
  ArrayRef<LedgerRow> rows = rowsOf(report.summary.ledger);
  Digest digest{
      digestReport(report, 0).title,
      {describeArm(report, Arm::Candidate)},
      "Costliest first, weighted by each kernel's count.",
      tabulateRows(rows, top, report.summary.totals.candidate.instructions),
      listProblems(report)};
  llvm::append_range(digest.problems, listDishonestPatterns(report));
  std::set<std::string> idle;
  for (const LedgerRow &row : rows)
    if (row.rule && (row.attempts == 0 || !row.reasons.empty()) &&
        countHits(report, *row.rule) == 0 && areHitsCounted(report, *row.rule))
      idle.insert(*row.rule);
  if (!idle.empty())
    digest.summary.push_back({"unfired", llvm::join(idle, ", ")});
  if (const std::optional<Ledger> &ledger = report.summary.ledger)
    digest.summary.push_back(
        {"total", formatStr("the rows add up to {0}, {1} of the {2} that the "
                            "pipeline takes unprofiled",
                            formatDuration(sumTimes(rows)),
                            formatShare(sumTimes(rows), ledger->unprofiledNs),
                            formatDuration(ledger->unprofiledNs))});
  llvm::append_range(digest.summary, listIdlePasses(report));
  llvm::append_range(digest.summary, summarizeCandidateReadings(report));
  return renderText(digest, style) +
         (report.ablation ? renderAblation(*report.ablation, style) : "") +
         renderConclusion(conclude(report), style);
}

std::string bench::renderReasons(const Report &report, StringRef rule,
                                 TextStyle style) {
  std::map<std::string, int64_t> counts;
  int64_t attempts = 0;
  for (const LedgerRow &row : rowsOf(report.summary.ledger)) {
    if (row.rule != rule)
      continue;
    attempts += row.attempts;
    for (const auto &[reason, count] : row.reasons)
      counts[reason] += count;
  }
  std::multimap<int64_t, std::string, std::greater<>> ranked;
  for (const auto &[reason, count] : counts)
    ranked.emplace(count, reason);
  Digest digest{
      formatStr("{0}: {1}, {2}", rule, plural(attempts, "attempt"),
                areHitsCounted(report, rule)
                    ? plural(countHits(report, rule), "hit")
                    : "hits not counted"),
      {},
      "Why it did not match, weighted by each kernel's count.",
      {{{"count", true}, {"reason", false, Need::Vital, /*wraps=*/true}}},
      listProblems(report)};
  for (const auto &[count, reason] : ranked)
    digest.table.rows.push_back({{formatCount(count)}, {reason}});
  return renderText(digest, style) + renderConclusion(conclude(report), style);
}

std::string bench::renderRuleReference(ArrayRef<RuleInfo> rules) {
  std::string text =
      "# Rules\n\nThis page is the output of `rewrite-bench rules`. "
      "`uop-views-rewrite` runs the views and reduce families,\n"
      "and `uop-simplify` every family but views. Rules keep IEEE results, the "
      "order of a reduction aside, except\n"
      "for the fast-math family, which runs only with `--enable-rule`.\n";
  StringRef family;
  for (const RuleInfo &rule : rules) {
    if (std::exchange(family, rule.family) != rule.family)
      text += formatStr("\n## {0}\n\n", rule.family);
    text += formatStr("- **{0}**{1}\n", rule.name,
                      rule.equation.empty() ? "" : ": `" + rule.equation + "`");
  }
  return text;
}
