#include "RewriteBench/Report/Digest.h"

#include "Moves.h"
#include "Readings.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Conclusion.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Report/Suite.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

Tone bench::toneOf(std::optional<Verdict> verdict) {
  constexpr std::array tones{Tone::Bad, Tone::Good, Tone::Plain, Tone::Doubtful,
                             Tone::Bad};
  return verdict ? tones[size_t(*verdict)] : Tone::Plain;
}

Tone bench::toneOf(CheckStatus status) {
  constexpr std::array tones{Tone::Good, Tone::Plain, Tone::Doubtful,
                             Tone::Bad};
  return tones[size_t(status)];
}

Table::Cell bench::describeVerdict(std::optional<Verdict> verdict) {
  return {verdict ? nameOf(*verdict).str() : "-", toneOf(verdict)};
}

Table::Cell bench::describeCheck(CheckStatus status) {
  return {nameOf(status).str(), toneOf(status)};
}

/// The nodes of the schedule that are not kernels.
static std::string listUnranked(const ScheduleCounts &counts, bool withZeros) {
  std::vector<std::string> parts;
  auto add = [&](int64_t count, StringRef one, StringRef many = "") {
    if (count > 0 || withZeros)
      parts.push_back(plural(count, one, many));
  };
  add(counts.parameters, "parameter");
  add(counts.copies, "copy", "copies");
  add(counts.empty, "empty group");
  return llvm::join(parts, ", ");
}

static std::string describeModel(const Report &report) {
  const ScheduleCounts &counts = report.summary.schedule;
  std::string batch = report.options.batch
                          ? formatStr(", batch {0}", *report.options.batch)
                          : "";
  if (report.options.precision)
    batch += ", " + nameOf(*report.options.precision).str();
  if (report.options.tuned == true)
    batch += ", tuned";
  if (report.options.dimensions)
    for (const auto &[name, extent] : *report.options.dimensions)
      batch += formatStr(", {0} {1}", name, extent);
  std::string unranked = listUnranked(counts, /*withZeros=*/false);
  return formatStr("{0}{1}: {2}, {3} distinct{4}", report.model, batch,
                   plural(counts.kernels, "kernel"), counts.distinct,
                   unranked.empty() ? "" : " (not ranked: " + unranked + ")");
}

Line bench::describeArm(const Report &report, Arm arm) {
  const RunOptions &options = report.options;
  std::string text =
      report.pipelines[arm].empty() ? "no passes" : report.pipelines[arm];
  if (options.opts)
    text += ", in " + (*options.opts)[arm];
  else if (options.against && arm == Arm::Baseline)
    text += ", in " + *options.against;
  if (options.armPlugins && !(*options.armPlugins)[arm].empty())
    text += ", with " + llvm::join((*options.armPlugins)[arm], " and ");
  return {nameOf(arm).str(), text};
}

static std::vector<Line> describeSetup(const Report &report) {
  const RunOptions &options = report.options;
  std::vector<Line> lines{describeArm(report, Arm::Baseline),
                          describeArm(report, Arm::Candidate)};
  if (options.optArguments && !options.optArguments->empty())
    lines.push_back({"arguments", llvm::join(*options.optArguments, " ")});
  if (report.commit)
    lines.push_back({"commit", *report.commit});
  if (report.label)
    lines.push_back({"label", *report.label});
  if (report.shard)
    lines.push_back({"shard", formatStr("{0} of {1}", report.shard->index,
                                        report.shard->count)});
  if (!report.suite)
    lines.push_back(Line::detail(
        "unranked", listUnranked(report.summary.schedule, /*withZeros=*/true)));
  return lines;
}

static Table rankKernels(ArrayRef<KernelResult> kernels) {
  bool hasViews = llvm::any_of(kernels, [](const KernelResult &kernel) {
    return kernel.viewStage.has_value();
  });
  // Where the rows agree, the conclusion says as much as this column.
  bool areChecksAlike = llvm::all_equal(llvm::map_range(
      kernels, [](const KernelResult &kernel) { return kernel.check.status; }));
  Table table{{{"kernel"},
               {"layer"},
               {"count", true, Need::Extra},
               {"baseline", true, Need::High},
               {"candidate", true, Need::Paired},
               {"change", true, Need::Vital},
               {"95% interval", true},
               {"verdict", false, Need::Vital}}};
  if (hasViews)
    table.columns.push_back({"views only", true, Need::Extra});
  table.columns.insert(
      table.columns.end(),
      {{"ops", true, Need::Extra},
       {"check", false, areChecksAlike ? Need::Extra : Need::Vital}});
  bool hasRules = llvm::any_of(kernels, [](const KernelResult &kernel) {
    return findCostliestRule(kernel).has_value();
  });
  if (hasRules)
    table.columns.push_back({"costliest rule"});

  for (const KernelResult &kernel : kernels) {
    const auto &[baseline, candidate] = kernel.arms;
    const Change &change = kernel.change;
    std::vector<Table::Cell> &row = table.rows.emplace_back();
    row = {
        {kernel.name},
        {firstLayer(kernel)},
        {formatCount(kernel.count)},
        {formatDuration(baseline.lowerNs)},
        {formatDuration(candidate.lowerNs)},
        {formatChange(change.ratio, baseline.lowerNs), toneOf(change.verdict)},
        {formatChangeInterval(change.ratioCi)},
        describeVerdict(change.verdict)};
    if (hasViews)
      row.push_back({formatChange(
          kernel.viewStage ? kernel.viewStage->change.ratio : std::nullopt)});
    row.push_back({formatStr("{0} -> {1}", formatCount(baseline.ops),
                             formatCount(candidate.ops))});
    row.push_back(describeCheck(kernel.check.status));
    if (hasRules)
      row.push_back({findCostliestRule(kernel).value_or("-")});
  }
  return table;
}

static Digest digestFindings(const Report &report, size_t top) {
  if (report.growth)
    return digestGrowth(report, top);
  if (report.summary.seconds.search)
    return {describeModel(report),
            describeSetup(report),
            "The time of one launch, with the default actions and with the "
            "best that passed the check.",
            tabulateTuning(report.kernels),
            listProblems(report),
            summarizeReport(report)};
  if (report.nodes)
    return {describeModel(report),
            describeSetup(report),
            "The schedule's nodes in order, and the time of one launch.",
            tabulateNodes(report),
            listProblems(report),
            summarizeReport(report)};
  ArrayRef<KernelResult> shown = ArrayRef(report.kernels).take_front(top);
  Digest digest{describeModel(report),
                describeSetup(report),
                formatStr("Lowering time: the {0} worst of {1}. A negative "
                          "percentage is slower.",
                          shown.size(),
                          plural(int64_t(report.kernels.size()), "kernel")),
                rankKernels(shown),
                listProblems(report),
                summarizeReport(report),
                "Run time of the same kernels, for one launch.",
                tabulatePayback(shown),
                findMoves(report)};
  llvm::append_range(digest.problems, listDishonestPatterns(report));
  addReadingsToDigest(report, shown, digest);
  addSuiteToDigest(report, top, digest);
  return digest;
}

Digest bench::digestReport(const Report &report, size_t top) {
  Digest digest = digestFindings(report, top);
  digest.conclusion = conclude(report);
  return digest;
}
