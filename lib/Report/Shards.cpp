//===- Shards.cpp ---------------------------------------------------------===//
//
// Joining the shards of one run.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Stored.h"
#include "RewriteBench/Report/Suite.h"

using namespace mlir;
using namespace mlir::bench;

/// What the shards of one run have in common. Hosts and paths may differ.
static json::Object describeRun(const Report &report) {
  const RunOptions &options = report.options;
  return json::Object{
      {"number of shards", report.shard->count},
      {"version", report.version},
      {"model", report.modelKey},
      {"baseline", report.pipelines.baseline},
      {"candidate", report.pipelines.candidate},
      // A suite opens a device only for the kernels that its shard has.
      {"device", report.device && !report.suite
                     ? json::Value(report.device->kind)
                     : nullptr},
      {"number of tests",
       report.suite ? json::Value(report.suite->tests) : nullptr},
      {"--against", options.against.has_value()},
      {"--cold", options.cold},
      {"--commit", report.commit},
      {"--counts", options.countsOnly},
      {"--instruction-counter", options.instructionCounter},
      {"--kernel", options.kernelGlobs},
      {"--lower-with", options.lowerWith},
      {"--no-verify", !options.verify},
      {"--opt", options.opts.has_value()},
      {"--opt-arg", options.optArguments},
      {"--outline", options.outlines},
      {"--baseline-plugin or --candidate-plugin",
       options.armPlugins.has_value()},
      {"--min-effect", options.minEffectPercent},
      {"--seed", report.seed},
      {"--threads", options.threads},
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
        &PhaseTimes::timeKernels, &PhaseTimes::search, &PhaseTimes::measure})
    if (part.*phase)
      sum.*phase = (sum.*phase).value_or(0) + *(part.*phase);
}

void bench::joinReports(Report &sum, Report part) {
  llvm::move(part.kernels, std::back_inserter(sum.kernels));
  if (sum.constants && part.constants)
    sum.constants->merge(*part.constants);
  else if (part.constants)
    sum.constants = std::move(part.constants);
  addTimes(sum.summary.seconds, part.summary.seconds);
  sum.timestamp = std::min(sum.timestamp, part.timestamp);
  if (part.summary.error)
    sum.summary.error = part.summary.error;
  if (part.summary.interrupted == true)
    sum.summary.interrupted = true;
  if (!sum.device)
    sum.device = part.device;
  if (!sum.triedRules)
    sum.triedRules = part.triedRules;
  if (!sum.suite || !part.suite)
    return;
  llvm::append_range(sum.suite->leftOut, part.suite->leftOut);
  for (const auto &[name, tally] : part.suite->patterns)
    sum.suite->patterns[name] += tally;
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
  // A shard that stopped early may not yet record what its run was.
  auto cut = llvm::find_if(shards, [](const NamedReport &shard) {
    return shard.report.summary.interrupted == true;
  });
  RB_TRY(cut == shards.end()
             ? checkShards(shards)
             : withContext("'" + cut->path + "' was interrupted",
                           checkShards(shards)));

  // The first shard has the whole model's check.
  Report merged = std::move(shards.front().report);
  merged.shard.reset();
  for (auto &[path, report] : llvm::drop_begin(shards))
    joinReports(merged, std::move(report));
  if (merged.suite)
    finishSuite(merged);
  auto countKernels = [&](bool hasPeak) {
    return llvm::count_if(merged.kernels, [&](const KernelResult &kernel) {
      return !kernel.error &&
             kernel.arms.candidate.peakBytes.has_value() == hasPeak;
    });
  };
  if (countKernels(/*hasPeak=*/true) > 0 && countKernels(/*hasPeak=*/false) > 0)
    return makeError("these are not shards of one run: only some of them have "
                     "--measure memory");
  RB_TRY(withContext("the shards overlap", validateReport(merged)));
  analyze(merged);
  return merged;
}
