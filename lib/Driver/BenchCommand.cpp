//===- BenchCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench MODEL`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Invocation.h"
#include "Outputs.h"
#include "Parts.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Support/Interruption.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral benchUsage =
    R"(Usage: rewrite-bench MODEL... [options]
       rewrite-bench models                   list the built-in models
       rewrite-bench suite DIR ...            measure and check a lit suite
       rewrite-bench rules MODEL ...          what each rule costs and gives
       rewrite-bench growth FILE ...          how each pass scales with size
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
upstream's, a folder of such files, - for standard input, or a saved report,
whose kernels are measured again. Several models are ranked together. Each
command has its own --help.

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

void BenchFlags::declare(CommandLine &line) {
  declareCommon(line, loading, comparing);
  declareMeasuring(line, loading, comparing);
  line.flag("split-input-file",
            "take each part between '// -----' lines as a model", splitsInput);
  declareAllGates(line, comparing.gates);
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
                                          Console &console,
                                          PartsTotal *total = nullptr) {
  RB_TRY(workload.takeError());
  if (flags.emit.stage) {
    Abandonable emitting;
    RB_TRY_ASSIGN(std::string text,
                  emitStage(*workload, flags.comparing.arms, flags.emit));
    RB_TRY(console.print(text));
    return ExitCode::Success;
  }
  RB_TRY_ASSIGN(Report report, compare(*workload, flags.comparing, console));
  RB_TRY(outputs.write(report, console));
  auto code = ExitCode(report.summary.exitCode);
  if (total && !report.options.countsOnly)
    total->add(std::move(report));
  return code;
}

// As in mlir-opt, a bad part does not stop the rest.
static Expected<ExitCode> measureEachPart(ArrayRef<std::string> names,
                                          const BenchFlags &flags,
                                          const ReportOutputs &outputs,
                                          Console &console) {
  RB_TRY_ASSIGN(std::vector<std::string> paths, expandFolders(names));
  ExitCode worst = ExitCode::Success;
  PartsTotal total;
  auto skip = [&](Error error) {
    total.addBadPart();
    return console.fail(std::move(error));
  };
  bool isFirst = true;
  for (const std::string &path : paths) {
    std::vector<std::string> parts;
    if (Error error = readParts(path).moveInto(parts))
      worst = combine(worst, skip(std::move(error)));
    for (const std::string &part : parts) {
      if (!std::exchange(isFirst, false))
        RB_TRY(console.print("// -----\n"));
      console.hasResults = false;
      auto loadPart = [&] {
        Abandonable loading;
        return loadText(path, part, flags.loading, console);
      };
      Expected<ExitCode> code =
          measureWorkload(loadPart(), flags, outputs, console, &total);
      if (isCutShort())
        return code ? combine(worst, *code) : std::move(code);
      worst = combine(worst, code ? *code : skip(code.takeError()));
    }
  }
  RB_TRY(console.print(total.renderConclusion(console.style())));
  return worst;
}

static Expected<ExitCode> measurePartsTogether(ArrayRef<std::string> names,
                                               const BenchFlags &flags,
                                               const ReportOutputs &outputs,
                                               Console &console) {
  auto measure = [&](const Workload &workload) {
    return compare(workload, flags.comparing, console);
  };
  RB_TRY_ASSIGN(Report report,
                measureParts(names, flags.loading, console, measure));
  RB_TRY(outputs.write(report, console));
  return ExitCode(report.summary.exitCode);
}

Expected<ExitCode> bench::benchCommand(ArrayRef<std::string> arguments,
                                       Console &console) {
  CommandLine line(
      benchUsage.str(),
      "rewrite-bench resnet50 --top 10 --candidate uop-graph-rewrite,cse");
  BenchFlags flags{console.defaults()};
  flags.declare(line);
  ReportOutputs outputs(line, console);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, arguments.size()));
  if (!names)
    return ExitCode::Success;
  flags.comparing.invocation = recordInvocation("", line, *names, console);
  RB_TRY(checkOptions(flags.comparing));
  if (flags.emit.stage && !outputs.empty())
    return makeError(
        "--emit measures nothing, so it takes no --json, --html or --export");
  RB_TRY(outputs.checkWritable({*names, flags.loading, flags.comparing.arms}));
  outputs.promise(*names, flags.loading, flags.comparing, console);

  if (flags.splitsInput)
    return outputs.empty()
               ? measureEachPart(*names, flags, outputs, console)
               : measurePartsTogether(*names, flags, outputs, console);
  return measureWorkload(load(*names, flags.loading, console), flags, outputs,
                         console);
}
