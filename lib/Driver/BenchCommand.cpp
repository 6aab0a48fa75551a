//===- BenchCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench MODEL`.
//
//===----------------------------------------------------------------------===//

#include "Benchmark.h"
#include "Commands.h"
#include "Outputs.h"

using namespace mlir;
using namespace mlir::bench;
using Sign = CommandLine::Sign;

static constexpr StringLiteral usage = R"(Usage: rewrite-bench MODEL [options]
       rewrite-bench run MODEL [options]

Times the lowering of each kernel under two pipelines, ranks the changes, and
checks that the two arms' kernels agree. MODEL is resnet50, resnet18, tiny, or a
.mlir file in the uop dialect's graph form. Each command has its own --help.

Exit codes: 0 passed, 1 kernels differ, 2 bad usage or input, 3 a pipeline failed.)";

Expected<ExitCode> bench::benchCommand(ArrayRef<std::string> arguments,
                                       const Environment &environment) {
  CommandLine line(
      usage.str(),
      "rewrite-bench resnet50 --top 10 --candidate uop-graph-rewrite,cse");
  SessionOptions options(environment);
  RunOptions &recorded = options.recorded;
  options.declare(line);
  line.section("Measuring");
  line.list("kernel", "GLOB",
            "only kernels with this name or layer, on seeded inputs",
            recorded.kernelGlobs);
  line.number("sampling-time", "SECONDS", "time to spend on samples (10)",
              recorded.samplingSeconds, Sign::Positive);
  line.number("min-effect", "PERCENT",
              "least change that counts as slower or faster (2)",
              recorded.minEffectPercent, Sign::NonNegative);
  line.flag("cold", "give each sample a fresh MLIR context", recorded.cold);
  line.flag("no-verify", "time only, and run no kernel", recorded.verify,
            /*whenGiven=*/false);
  Outputs outputs;
  outputs.declare(line);

  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, 1));
  if (!names)
    return ExitCode::Success;
  RB_TRY(outputs.checkWritable());
  RB_TRY_ASSIGN(LoadedModel model, LoadedModel::load(names->front(), options));
  Progress progress(environment.showProgress ? &llvm::errs() : nullptr);
  RB_TRY_ASSIGN(Report report, runBenchmark(model, options, progress));
  RB_TRY(outputs.write(report, environment.colorOutput));
  return ExitCode(report.summary.exitCode);
}
