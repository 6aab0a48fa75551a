#include "RewriteBench/Report/Stored.h"

#include "Readings.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;

static bool isUsable(const Samples &samples) {
  return samples.workers() >= 2 && samples.isWellFormed();
}

static bool hasUsableSamples(const KernelResult &kernel) {
  auto isSound = [](const Measurement &measurement) {
    return !measurement.samples || isUsable(*measurement.samples);
  };
  return (!kernel.samples || isUsable(*kernel.samples)) &&
         (!kernel.viewStage || isUsable(kernel.viewStage->samples)) &&
         (!kernel.metrics || llvm::all_of(*kernel.metrics, isSound));
}

/// Whether no sum of its counts can overflow.
static bool hasModestCounts(const KernelResult &kernel) {
  SmallVector<std::optional<int64_t>> counts;
  for (Arm arm : bothArms)
    counts.append({kernel.arms[arm].ops, kernel.arms[arm].rewrites});
  for (const LedgerRow &row : kernel.ledger.value_or(Ledger()).rows) {
    counts.append({row.attempts, row.hits, row.opsRemoved, row.falseSuccesses,
                   row.falseFailures});
    llvm::append_range(counts, llvm::make_second_range(row.reasons));
  }
  if (kernel.proofs)
    for (const auto &[name, rule] : kernel.proofs->rules)
      counts.append(
          {rule.proved, rule.unknown, rule.refuted, rule.notAttempted});
  if (kernel.tuning)
    counts.push_back(kernel.tuning->candidates);
  return llvm::all_of(counts, [](std::optional<int64_t> count) {
    return llvm::isInt<33>(count.value_or(0));
  });
}

/// Likewise for instructions and bytes, which may be far more.
static bool hasPossibleReadings(const KernelResult &kernel) {
  SmallVector<std::optional<int64_t>> figures;
  for (Arm arm : bothArms) {
    figures.append({kernel.arms[arm].instructions, kernel.arms[arm].peakBytes});
    if (const std::optional<Ledger> &ledger = ledgerOf(kernel, arm))
      for (const LedgerRow &row : ledger->rows)
        figures.push_back(row.instructions);
  }
  return llvm::all_of(figures, [](std::optional<int64_t> figure) {
    return llvm::isUInt<42>(figure.value_or(0));
  });
}

Error bench::validateReport(const Report &report) {
  if (report.shard &&
      (report.shard->index < 1 || report.shard->index > report.shard->count))
    return makeError("it claims to be shard {0} of {1}", report.shard->index,
                     report.shard->count);
  if (report.suite)
    for (const auto &[name, tally] : report.suite->patterns)
      for (int64_t count : {tally.attempts, tally.hits, tally.uncounted})
        if (!llvm::isUInt<40>(count))
          return makeError("the pattern '{0}' has an impossible count", name);
  RB_TRY(validateGrowth(report));
  llvm::StringSet<> names;
  for (const KernelResult &kernel : report.kernels) {
    if (!names.insert(kernel.name).second)
      return makeError("it has two kernels named '{0}'", kernel.name);
    if (kernel.count < 1 || kernel.count != int64_t(kernel.layers.size()))
      return makeError("the count of '{0}' is not the number of its layers",
                       kernel.name);
    if (!hasModestCounts(kernel))
      return makeError("'{0}' has a count past the limit of 2^32", kernel.name);
    if (!hasPossibleReadings(kernel))
      return makeError("'{0}' has instructions or bytes outside 0 to 2^42",
                       kernel.name);
    const auto &[baseline, candidate] = kernel.arms;
    if ((baseline.run && !baseline.run->timing.isWellFormed()) ||
        (candidate.run && !candidate.run->timing.isWellFormed()) ||
        (baseline.run && candidate.run &&
         baseline.run->timing.samplesNs.size() !=
             candidate.run->timing.samplesNs.size()))
      return makeError(
          "the launches of '{0}' are not whole repeats, alike in both arms",
          kernel.name);
    for (Arm arm : bothArms)
      if (const auto &samples = kernel.arms[arm].codegenSamplesNs;
          samples && !Timing{1, *samples}.isWellFormed())
        return makeError("the codegen samples of '{0}' are not times",
                         kernel.name);
    if (kernel.uses && llvm::any_of(*kernel.uses, [&](const auto &use) {
          return use.second < 1 || use.second > kernel.count;
        }))
      return makeError("the uses of '{0}' do not fit its count", kernel.name);
    if (!hasUsableSamples(kernel))
      return makeError("the samples of '{0}' are not positive pairs from two "
                       "or more workers",
                       kernel.name);
  }
  return Error::success();
}

/// The objects in the array `kernels` of a report's text, as far as it is
/// whole.
static std::vector<StringRef> findKernelTexts(StringRef text) {
  std::vector<StringRef> found;
  StringRef key;
  int64_t depth = 0;
  for (size_t at = 0, start = 0; at < text.size(); ++at) {
    if (char c = text[at]; c == '"') {
      size_t first = ++at;
      while (at < text.size() && text[at] != '"')
        at += text[at] == '\\' ? 2 : 1;
      if (depth == 1)
        key = text.slice(first, at);
    } else if (c == '{' || c == '[') {
      if (++depth == 3)
        start = at;
    } else if ((c == '}' || c == ']') && depth-- == 3 && key == "kernels") {
      found.push_back(text.slice(start, at + 1));
    }
  }
  return found;
}

/// As a tree of JSON values, thousands of kernels would take gigabytes. So they
/// are decoded one by one, up to the first bad one, and each becomes a padded
/// 0 in `text`. An error in what is left then has its true position.
static std::vector<KernelResult> takeKernels(std::string &text) {
  std::vector<KernelResult> kernels;
  for (StringRef own : findKernelTexts(text)) {
    std::optional<json::Value> value = expectedToOptional(parseJson(own));
    std::optional<KernelResult> kernel;
    if (value)
      kernel = expectedToOptional(decodeJson<KernelResult>(*value, "kernel"));
    if (!kernel)
      break;
    kernels.push_back(std::move(*kernel));
    MutableArrayRef place(&text[own.data() - text.data()], own.size());
    std::ranges::replace_if(place, [](char c) { return c != '\n'; }, ' ');
    place.front() = '0';
  }
  return kernels;
}

Expected<Report> bench::parseReport(StringRef contents) {
  RB_TRY_ASSIGN(std::string decoded, decodeText(contents));
  std::vector<KernelResult> kernels = takeKernels(decoded);
  StringRef text = decoded;
  Expected<json::Value> value = parseJson(text);
  if (!value) {
    bool looksCut = text.ltrim().starts_with("{") || text.trim().empty();
    return withContext(looksCut ? "it is truncated or damaged"
                                : "it is not a rewrite-bench report",
                       value.takeError());
  }
  json::Object *object = value->getAsObject();
  std::optional<int64_t> schema =
      object ? object->getInteger("schema") : std::nullopt;
  if (schema > reportSchema)
    return makeError("it has schema {0}, and this build reads up to {1}; use a "
                     "newer rewrite-bench",
                     *schema, reportSchema);
  if (schema != reportSchema || !object->get("kernels") || object->get("old"))
    return makeError("it is not a rewrite-bench report");
  if (json::Array *all = object->getArray("kernels")) {
    json::Path::Root root("report");
    json::Path top(root), list = top.field("kernels");
    for (auto [index, left] : llvm::enumerate(*all))
      if ((index >= kernels.size() || left != json::Value(0)) &&
          !fromJSON(left, kernels.emplace_back(), list.index(index)))
        return root.getError();
    if (kernels.size() != all->size())
      return makeError("its kernels are damaged");
    all->clear();
  }
  RB_TRY_ASSIGN(Report report, decodeJson<Report>(*value, "report"));
  report.kernels = std::move(kernels);
  RB_TRY(validateReport(report));
  analyze(report);
  return report;
}

Expected<Report> bench::readReport(StringRef path) {
  RB_TRY_ASSIGN(auto file, readFile(path));
  Report report;
  RB_TRY(withContext("cannot read '" + path + "'",
                     parseReport(file->getBuffer()).moveInto(report)));
  return report;
}
