#include "RewriteBench/Report/Saved.h"

#include "RewriteBench/Report/Analyze.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::bench;

static bool isUsable(const Samples &samples) {
  return samples.workers() >= 2 && samples.isWellFormed();
}

static Error validate(const Report &report) {
  if (report.shard &&
      (report.shard->index < 1 || report.shard->index > report.shard->count))
    return makeError("it claims to be shard {0} of {1}", report.shard->index,
                     report.shard->count);
  llvm::StringSet<> names;
  for (const KernelResult &kernel : report.kernels) {
    if (!names.insert(kernel.name).second)
      return makeError("it has two kernels named '{0}'", kernel.name);
    if (kernel.count < 1 || kernel.count != int64_t(kernel.layers.size()))
      return makeError("the count of '{0}' is not the number of its layers",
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
    if (kernel.uses && llvm::any_of(*kernel.uses, [&](const auto &use) {
          return use.second < 1 || use.second > kernel.count;
        }))
      return makeError("the uses of '{0}' do not fit its count", kernel.name);
    if ((kernel.samples && !isUsable(*kernel.samples)) ||
        (kernel.viewStage && !isUsable(kernel.viewStage->samples)))
      return makeError("the samples of '{0}' are not positive pairs from two "
                       "or more workers",
                       kernel.name);
  }
  return Error::success();
}

Expected<Report> bench::parseReport(StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  Expected<json::Value> value = parseJson(text);
  if (!value) {
    bool looksCut = text.ltrim().starts_with("{") || text.trim().empty();
    return withContext(looksCut ? "it is truncated or damaged"
                                : "it is not a rewrite-bench report",
                       value.takeError());
  }
  const json::Object *object = value->getAsObject();
  std::optional<int64_t> schema =
      object ? object->getInteger("schema") : std::nullopt;
  if (schema > reportSchema)
    return makeError("it has schema {0}, and this build reads up to {1}; use a "
                     "newer rewrite-bench",
                     *schema, reportSchema);
  if (schema != reportSchema || !object->get("kernels") || object->get("old"))
    return makeError("it is not a rewrite-bench report");
  RB_TRY_ASSIGN(Report report, decodeJson<Report>(*value, "report"));
  RB_TRY(validate(report));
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

/// What the shards of one run have in common. Hosts and paths may differ.
static json::Object describeRun(const Report &report) {
  const RunOptions &options = report.options;
  return json::Object{
      {"number of shards", report.shard->count},
      {"version", report.version},
      {"model", report.modelKey},
      {"baseline", report.pipelines.baseline},
      {"candidate", report.pipelines.candidate},
      {"device", report.device ? json::Value(report.device->kind) : nullptr},
      {"--against", options.against.has_value()},
      {"--cold", options.cold},
      {"--commit", report.commit},
      {"--counts", options.countsOnly},
      {"--kernel", options.kernelGlobs},
      {"--min-effect", options.minEffectPercent},
      {"--seed", report.seed},
      {"--tuned", options.tuned},
      {"--rtol or --atol", options.tolerance},
      {"--time-kernels",
       report.timer ? json::Value(report.timer->options) : nullptr},
      {"--weights", options.weights.has_value()},
      {"gates", report.gates}};
}

static Error checkShards(ArrayRef<NamedReport> shards) {
  json::Object expected = describeRun(shards.front().report);
  for (const auto &[path, report] : shards) {
    json::Object actual = describeRun(report);
    for (const json::Object::value_type *field : json::sortedElements(actual))
      if (field->second != expected[field->first])
        return makeError("'{0}' and '{1}' are not shards of one run: they "
                         "differ in {2} ({3} and {4})",
                         shards.front().path, path, StringRef(field->first),
                         expected[field->first], field->second);
  }
  int64_t count = shards.front().report.shard->count, next = 1;
  for (const NamedReport &shard : shards) {
    int64_t index = shard.report.shard->index;
    if (index < next)
      return makeError("shard {0}/{1} is repeated, in '{2}' and '{3}'", index,
                       count, (&shard)[-1].path, shard.path);
    if (index > next)
      break;
    ++next;
  }
  return next > count ? Error::success()
                      : makeError("shard {0}/{1} is missing", next, count);
}

static void addTimes(PhaseTimes &sum, const PhaseTimes &part) {
  // Every shard scheduled the whole model, so that time counts once.
  sum.total += part.total;
  sum.lower += part.lower;
  for (auto phase :
       {&PhaseTimes::sample, &PhaseTimes::compile, &PhaseTimes::run,
        &PhaseTimes::compare, &PhaseTimes::profile, &PhaseTimes::blame,
        &PhaseTimes::timeKernels, &PhaseTimes::search})
    if (part.*phase)
      sum.*phase = (sum.*phase).value_or(0) + *(part.*phase);
}

Expected<Report> bench::mergeShards(std::vector<NamedReport> shards) {
  for (const auto &[path, report] : shards)
    if (!report.shard)
      return makeError("'{0}' is not a shard: it was made without --shard",
                       path);
  llvm::sort(shards, [](const NamedReport &a, const NamedReport &b) {
    return std::tie(a.report.shard->index, a.path) <
           std::tie(b.report.shard->index, b.path);
  });
  RB_TRY(checkShards(shards));

  // The first shard has the whole model's check.
  Report merged = std::move(shards.front().report);
  merged.shard.reset();
  for (auto &[path, report] : llvm::drop_begin(shards)) {
    llvm::move(report.kernels, std::back_inserter(merged.kernels));
    addTimes(merged.summary.seconds, report.summary.seconds);
    merged.timestamp = std::min(merged.timestamp, report.timestamp);
    if (report.summary.error)
      merged.summary.error = report.summary.error;
  }
  RB_TRY(withContext("the shards overlap", validate(merged)));
  analyze(merged);
  return merged;
}
