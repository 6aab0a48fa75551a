//===- MergeCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench merge`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Outputs.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Metrics.h"
#include "RewriteBench/Report/Stored.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral mergeUsage =
    R"(Usage: rewrite-bench merge SHARD.json... [options]

Joins the reports of every --shard of one run, and exits as that run would have.
Gates given here are added to the shards' own, or replace them.)";

static void overrideGates(Gates &gates, const Gates &given) {
  auto take = [&](auto gate) {
    if (given.*gate)
      gates.*gate = given.*gate;
  };
  take(&Gates::maxSlowdownPercent);
  take(&Gates::maxTotalSlowdownPercent);
  take(&Gates::maxOps);
  take(&Gates::maxRewrites);
  take(&Gates::requireCheck);
  take(&Gates::requireSameIr);
  if (!gates.maxGrowthPercent)
    gates.maxGrowthPercent = given.maxGrowthPercent;
  else if (given.maxGrowthPercent)
    for (const auto &[metric, limit] : *given.maxGrowthPercent)
      (*gates.maxGrowthPercent)[metric] = limit;
}

static Error checkMeasured(const Report &report, const Gates &gates) {
  if (!gates.maxGrowthPercent)
    return Error::success();
  std::vector<Measurement> measured = measurementsOf(report.summary);
  for (StringRef name : llvm::make_first_range(*gates.maxGrowthPercent))
    if (llvm::none_of(measured, [&](const Measurement &measurement) {
          return measurement.metric.name == name;
        }))
      return makeError("there is a gate on '{0}', and the shards did not "
                       "--measure it",
                       name);
  return Error::success();
}

Expected<ExitCode> bench::mergeCommand(ArrayRef<std::string> arguments,
                                       Console &console) {
  CommandLine line(mergeUsage.str(),
                   "rewrite-bench merge shard-*.json "
                   "--max-total-slowdown 3 --json results.json");
  Gates gates;
  declareGates(line, gates);
  ReportOutputs outputs(line, console);
  CompareOptions tags;
  declareTags(line, tags);
  RB_TRY_ASSIGN(auto paths, line.parse(arguments, 1, arguments.size()));
  if (!paths)
    return ExitCode::Success;
  RB_TRY(outputs.checkWritable(InputFiles(*paths)));

  std::vector<NamedReport> shards;
  for (const std::string &path : *paths) {
    RB_TRY_ASSIGN(Report report, readReport(path));
    shards.push_back({path, std::move(report)});
  }
  RB_TRY_ASSIGN(Report merged, mergeShards(std::move(shards)));
  if (gates.needTimes() && merged.options.countsOnly)
    return makeError(
        "a gate on time needs times, and the shards were run with --counts");
  RB_TRY(checkMeasured(merged, gates));
  overrideGates(merged.gates, gates);
  analyze(merged);
  recordTags(tags, merged);
  RB_TRY(outputs.write(merged, console));
  return ExitCode(merged.summary.exitCode);
}
