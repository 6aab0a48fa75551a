//===- BenchCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench MODEL`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Outputs.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral benchUsage =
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

namespace {
struct BenchFlags {
  void declare(CommandLine &line);
  void declareEmit(CommandLine &line);

  LoadOptions loading;
  CompareOptions comparing;
  EmitOptions emit;
  bool splitsInput = false;
};
} // namespace

static Error setMaxGrowth(StringRef given, Gates &gates) {
  auto [metric, percent] = given.rsplit('=');
  if (percent.empty())
    return makeError("expected METRIC=PERCENT");
  if (!gates.maxGrowthPercent)
    gates.maxGrowthPercent.emplace();
  return CommandLine::parseNumber(percent, Sign::NonNegative)
      .moveInto((*gates.maxGrowthPercent)[metric.str()]);
}

void BenchFlags::declare(CommandLine &line) {
  declareCommon(line, loading, comparing);
  line.section("Measuring");
  line.list("kernel", "GLOB",
            "only kernels with this name or layer, on seeded inputs",
            loading.kernelGlobs);
  declareShard(line, comparing.shard);
  line.text("against", "OLD_BINARY",
            "the baseline is the candidate pipeline in that build",
            comparing.arms.against);
  line.number("sampling-time", "SECONDS", "time to spend on samples (10)",
              comparing.samplingSeconds, Sign::Positive);
  line.number("min-effect", "PERCENT",
              "least change that counts as slower or faster (2)",
              comparing.minEffectPercent, Sign::NonNegative);
  line.flag("cold", "give each sample a fresh MLIR context", comparing.cold);
  line.flag("no-verify", "time only, and run no kernel", comparing.verify,
            /*whenGiven=*/false);
  declareProve(line, comparing);
  line.flag("counts", "time nothing, and print exact figures for FileCheck",
            comparing.countsOnly);
  line.flag("split-input-file",
            "take each part between '// -----' lines as a model", splitsInput);
  line.text("commit", "TEXT", "record the commit that was measured",
            comparing.commit);
  line.text("label", "TEXT", "record a label", comparing.label);
  declareGates(line, comparing.gates);
  line.value(
      "max-growth", "METRIC=PERCENT",
      "exit 4 if a kernel's time, run, ops or rewrites is this far above "
      "the baseline's",
      [this](StringRef given) { return setMaxGrowth(given, comparing.gates); });
  declareTimeKernels(line, comparing);
  declareEmit(line);
}

void BenchFlags::declareEmit(CommandLine &line) {
  constexpr auto stages = enumNames(EmitStage());
  line.section("Printing a stage");
  line.choice(
      "emit", "print this stage, and measure nothing",
      std::vector<std::string>(stages.begin(), stages.end()),
      [this](StringRef name) { emit.stage = parseEnum<EmitStage>(name); });
  declareArm(line, "whose llvm or ptx to print (candidate)", emit.arm);
  line.choice("gpu-arch", "the GPU that ptx is for (sm_80)",
              {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"},
              [this](StringRef name) {
                llvm::to_integer(name.drop_front(3), emit.capability);
              });
}

static Expected<ExitCode> measureWorkload(Expected<Workload> workload,
                                          const BenchFlags &flags,
                                          const ReportOutputs &outputs,
                                          Console &console) {
  RB_TRY(workload.takeError());
  if (flags.emit.stage) {
    RB_TRY_ASSIGN(std::string text,
                  emitStage(*workload, flags.comparing.arms, flags.emit));
    RB_TRY(console.print(text));
    return ExitCode::Success;
  }
  RB_TRY_ASSIGN(Report report, compare(*workload, flags.comparing, console));
  RB_TRY(outputs.write(report, console));
  return ExitCode(report.summary.exitCode);
}

// As in mlir-opt, a bad part does not stop the rest.
static Expected<ExitCode> measureEachPart(StringRef path,
                                          const BenchFlags &flags,
                                          const ReportOutputs &outputs,
                                          Console &console) {
  RB_TRY_ASSIGN(std::string text, readText(path));
  std::vector<std::string> parts = splitInput(text);
  if (parts.empty())
    return makeError("'{0}' holds no model", path);
  if (parts.size() > 1 && !outputs.empty())
    return makeError("a report holds one model, and '{0}' has {1}; leave out "
                     "--json, --html and --export",
                     path, parts.size());
  ExitCode worst = ExitCode::Success;
  for (auto [index, part] : llvm::enumerate(parts)) {
    if (index > 0)
      RB_TRY(console.print("// -----\n"));
    Expected<ExitCode> code = measureWorkload(
        loadText(path, part, flags.loading, console), flags, outputs, console);
    worst = combine(worst, code ? *code : console.fail(code.takeError()));
  }
  return worst;
}

Expected<ExitCode> bench::benchCommand(ArrayRef<std::string> arguments,
                                       Console &console) {
  CommandLine line(
      benchUsage.str(),
      "rewrite-bench resnet50 --top 10 --candidate uop-graph-rewrite,cse");
  BenchFlags flags{console.defaults()};
  flags.declare(line);
  ReportOutputs outputs(line);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, arguments.size()));
  if (!names)
    return ExitCode::Success;
  RB_TRY(checkOptions(flags.comparing));
  if (flags.splitsInput && names->size() > 1)
    return makeError("--split-input-file takes one file");
  if (flags.emit.stage && !outputs.empty())
    return makeError(
        "--emit measures nothing, so it takes no --json, --html or --export");
  RB_TRY(outputs.checkWritable());

  if (flags.splitsInput)
    return measureEachPart(names->front(), flags, outputs, console);
  return measureWorkload(load(*names, flags.loading, console), flags, outputs,
                         console);
}
