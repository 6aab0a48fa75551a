//===- GrowthCommand.cpp --------------------------------------------------===//
//
// `rewrite-bench growth`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Invocation.h"
#include "Outputs.h"
#include "Parts.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Bench/Growth.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Report/Growth.h"
#include "RewriteBench/Support/Files.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral growthUsage =
    R"(Usage: rewrite-bench growth FILE... [options]

Grows each function by copying its body, times the candidate at each size, and
fits an exponent to each pass and pattern: 1 is linear, and 2 is quadratic. The
input that shows the steepest is written as a file for mlir-opt, with a plot.)";

namespace {
struct GrowthFlags {
  void declare(CommandLine &line);

  LoadOptions loading;
  GrowthOptions growth;
  bool splitsInput = false, plots = true;
  std::optional<std::string> plot;
};
} // namespace

void GrowthFlags::declare(CommandLine &line) {
  CompareOptions &comparing = growth.comparing;
  // There is one arm, and no kernel is run.
  line.withhold({"baseline", "baseline-opt", "baseline-plugin", "candidate-opt",
                 "candidate-plugin", "try-rule", "weights", "input", "seed",
                 "device", "threads", "tuned", "tuning-cache", "rtol", "atol",
                 "trials", "lower-with", "shared-libs"});
  line.section("Growth");
  line.list("kernel", "GLOB", "only kernels with this name or layer",
            loading.kernelGlobs);
  line.flag("split-input-file",
            "take each part between '// -----' lines as a model", splitsInput);
  line.number("sampling-time", "SECONDS", "time for all the kernels (20)",
              comparing.samplingSeconds, Sign::Positive);
  line.integer("grow-to", "the most ops that a function grows to (50000)",
               growth.growTo, 1, maxGraphOps / 2);
  line.number("max-exponent", "X",
              "exit 4 if a pass or pattern surely grows faster than size^X",
              comparing.gates.maxExponent, Sign::NonNegative);
  line.text("plot", "FILE", "where the plot goes, as PNG (beside the input)",
            plot);
  line.flag("no-plot", "draw none", plots, /*whenGiven=*/false);
  declareTags(line, comparing);
  declareCommon(line, loading, comparing);
}

static Expected<Report> growFiles(ArrayRef<std::string> names,
                                  const GrowthFlags &flags, Console &console) {
  auto grow = [&](const Workload &workload) {
    return measureGrowth(workload, flags.growth, console);
  };
  if (flags.splitsInput)
    return measureParts(names, flags.loading, console, grow);
  RB_TRY_ASSIGN(Workload workload, load(names, flags.loading, console));
  return grow(workload);
}

/// Returns where the plot went, if it has a place. Only one that was asked for
/// by name must be drawn.
static Expected<std::optional<std::string>>
writeGrowthPlot(const Report &report, const GrowthFlags &flags) {
  std::optional<std::string> path = flags.plot;
  if (!path && !report.growth->empty() && report.growth->front().input)
    path = StringRef(*report.growth->front().input).rsplit('.').first.str() +
           ".png";
  if (!path || !flags.plots)
    return std::nullopt;
  Expected<std::string> png = renderGrowthPng(report);
  if (!flags.plot && !png) {
    llvm::consumeError(png.takeError());
    return std::nullopt;
  }
  RB_TRY(png.takeError());
  RB_TRY(writeFile(*path, *png));
  return path;
}

Expected<ExitCode> bench::growthCommand(ArrayRef<std::string> arguments,
                                        Console &console) {
  CommandLine line(growthUsage.str(),
                   "rewrite-bench growth insert.mlir --candidate "
                   "cse,one-shot-bufferize --max-exponent 1.5");
  GrowthFlags flags{console.defaults()};
  flags.declare(line);
  ReportOutputs outputs(line, console);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, arguments.size()));
  if (!names)
    return ExitCode::Success;
  flags.growth.comparing.invocation =
      recordInvocation("growth", line, *names, console);
  std::vector<std::string> plots;
  if (flags.plot && spellOutput(plots.emplace_back(*flags.plot)) == "-")
    return makeError("--plot takes a file, and not standard output");
  RB_TRY(outputs.checkWritable(
      {*names, flags.loading, flags.growth.comparing.arms}, plots));
  outputs.promise(*names, flags.loading, flags.growth.comparing, console);

  RB_TRY_ASSIGN(Report report, growFiles(*names, flags, console));
  Digest digest = digestReport(report, outputs.top);
  Expected<std::optional<std::string>> plot = writeGrowthPlot(report, flags);
  if (!plot)
    console.onWarning("no plot: " + toString(plot.takeError()));
  else if (*plot)
    digest.summary.push_back(Line::verbatim("plot", **plot));
  std::string terminal = renderText(digest, console.style()) +
                         renderConclusion(digest.conclusion, console.style());
  RB_TRY(outputs.write(report, terminal, console));
  return ExitCode(report.summary.exitCode);
}
