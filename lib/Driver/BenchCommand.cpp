//===- BenchCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench MODEL`.
//
//===----------------------------------------------------------------------===//

#include "Benchmark.h"
#include "Commands.h"
#include "Emit.h"
#include "GateOptions.h"
#include "Outputs.h"
#include "RewriteBench/Support/Files.h"

using namespace mlir;
using namespace mlir::bench;
using Sign = CommandLine::Sign;

static constexpr StringLiteral usage =
    R"(Usage: rewrite-bench MODEL... [options]
       rewrite-bench models                   list the built-in models
       rewrite-bench rules MODEL ...          what each rule costs and gives
       rewrite-bench kernels MODEL ...        time each kernel on the device
       rewrite-bench sweep MODEL ...          measure over a parameter, and plot
       rewrite-bench gemm FILE.csv|MODEL ...  the layer-wise GEMM table
       rewrite-bench tune MODEL ...           search for faster kernels
       rewrite-bench cache list|clear|merge   work on the tuning cache
       rewrite-bench fuzz ...                 check both arms on random graphs
       rewrite-bench run MODEL ...            run a model once on your inputs
       rewrite-bench report FILE.json ...     render a saved report again
       rewrite-bench diff OLD.json NEW.json   compare two saved reports
       rewrite-bench merge SHARD.json ...     join the shards of one run

Times the lowering of each kernel under two pipelines, ranks the changes, and
checks that the two arms' kernels agree. MODEL is a built-in model
such as resnet50, an .onnx file, a .mlir file in the uop dialect or in
upstream's, - for standard input, or a saved report, whose kernels are measured
again. Several models are ranked together. Each command has its own --help.

Exit codes: 0 passed, 1 kernels differ, 2 bad usage or input, 3 a pipeline
failed, 4 a budget was exceeded.)";

static void declareOptions(CommandLine &line, BenchmarkOptions &options,
                           bool &splitsInput) {
  RunOptions &recorded = options.recorded;
  options.declare(line);
  line.section("Measuring");
  line.list("kernel", "GLOB",
            "only kernels with this name or layer, on seeded inputs",
            recorded.kernelGlobs);
  declareShard(line, options.shard);
  line.text("against", "OLD_BINARY",
            "the baseline is the candidate pipeline in that build",
            recorded.against);
  line.number("sampling-time", "SECONDS", "time to spend on samples (10)",
              recorded.samplingSeconds, Sign::Positive);
  line.number("min-effect", "PERCENT",
              "least change that counts as slower or faster (2)",
              recorded.minEffectPercent, Sign::NonNegative);
  line.flag("cold", "give each sample a fresh MLIR context", recorded.cold);
  line.flag("no-verify", "time only, and run no kernel", recorded.verify,
            /*whenGiven=*/false);
  options.proving.declare(line);
  line.flag("counts", "time nothing, and print exact figures for FileCheck",
            recorded.countsOnly);
  line.flag("split-input-file",
            "take each part between '// -----' lines as a model", splitsInput);
  line.text("commit", "TEXT", "record the commit that was measured",
            options.commit);
  line.text("label", "TEXT", "record a label", options.label);
  declareGates(line, options.gates);
  options.declareTimeKernels(line);
}

namespace {
struct BenchRun {
  Expected<ExitCode> measure(ArrayRef<LoadedModel> models) const;
  Expected<ExitCode> measureEachPart(StringRef path) const;

  const BenchmarkOptions &options;
  const EmitOptions &emit;
  const ReportOutputs &outputs;
  const Environment &environment;
  bool hasStage;
};
} // namespace

Expected<ExitCode> BenchRun::measure(ArrayRef<LoadedModel> models) const {
  BenchmarkOptions own = options;
  for (Arm arm : bothArms)
    if (const auto &saved = models.front().savedPipelines;
        saved && !own.pipelines[arm] && !hasStage)
      own.pipelines[arm] = (*saved)[arm];
  if (emit.stage)
    return emitStage(Workload(models), emit, own);
  Progress progress(environment.showProgress ? &llvm::errs() : nullptr);
  RB_TRY_ASSIGN(Report report, runBenchmark(models, own, progress));
  RB_TRY(outputs.write(report, environment.colorOutput));
  return ExitCode(report.summary.exitCode);
}

// As in mlir-opt, a bad part does not stop the rest.
Expected<ExitCode> BenchRun::measureEachPart(StringRef path) const {
  RB_TRY_ASSIGN(auto file, readFile(path));
  std::vector<std::string> parts = splitInput(file->getBuffer());
  if (parts.empty())
    return makeError("'{0}' holds no model", path);
  if (parts.size() > 1 && !outputs.empty())
    return makeError("a report holds one model, and '{0}' has {1}; leave out "
                     "--json, --html and --export",
                     path, parts.size());
  ExitCode worst = ExitCode::Success;
  for (auto [index, part] : llvm::enumerate(parts)) {
    if (index > 0)
      RB_TRY(writeFile("-", "// -----\n"));
    Expected<LoadedModel> model = loadModelText(path, part, options);
    Expected<ExitCode> code = model ? measure(*model) : model.takeError();
    worst = combine(worst, code ? *code : fail(code.takeError()));
  }
  return worst;
}

Expected<ExitCode> bench::benchCommand(ArrayRef<std::string> arguments,
                                       const Environment &environment) {
  CommandLine line(
      usage.str(),
      "rewrite-bench resnet50 --top 10 --candidate uop-graph-rewrite,cse");
  BenchmarkOptions options{SessionOptions(environment)};
  bool splitsInput = false;
  declareOptions(line, options, splitsInput);
  EmitOptions emit;
  emit.declare(line);
  ReportOutputs outputs(line);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, arguments.size()));
  if (!names)
    return ExitCode::Success;
  if (options.recorded.countsOnly && options.gates.needTimes())
    return makeError("a gate on time needs times, and --counts takes none");
  if (options.recorded.countsOnly && !options.timedArms.empty())
    return makeError("--counts times nothing, so it takes no --time-kernels");
  if (options.recorded.against && options.pipelines.baseline)
    return makeError("--against runs the candidate pipeline in both builds, so "
                     "it takes no --baseline");
  if (options.triedRule &&
      (options.pipelines.baseline || options.recorded.against))
    return makeError("--try-rule makes its own baseline, so it takes no "
                     "--baseline or --against");
  if (splitsInput && names->size() > 1)
    return makeError("--split-input-file takes one file");
  if (emit.stage && !outputs.empty())
    return makeError(
        "--emit measures nothing, so it takes no --json, --html or --export");
  options.takesSamples = !options.recorded.countsOnly;
  RB_TRY(outputs.checkWritable());

  BenchRun run{options, emit, outputs, environment, line.wasGiven("stage")};
  if (splitsInput)
    return run.measureEachPart(names->front());
  RB_TRY_ASSIGN(std::vector<LoadedModel> models, loadModels(*names, options));
  return run.measure(models);
}
