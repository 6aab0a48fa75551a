//===- TuneCommand.cpp ----------------------------------------------------===//
//
// `rewrite-bench tune`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Invocation.h"
#include "Outputs.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral tuneUsage =
    R"(Usage: rewrite-bench tune MODEL [options]

Searches for each kernel's fastest actions, keeps those that pass the check, and
then checks the model with them. Other commands use them with --tuned. With
--verbose, or -v, it also says why each candidate is dropped.)";

static void declareSearchFlags(CommandLine &line, LoadOptions &loading,
                               TuneOptions &options) {
  constexpr auto sign = Sign::NonNegative;
  SearchOptions &search = options.search;
  line.section("Search");
  line.integer("beam", "how many candidates each round keeps (2)", search.beam,
               1, 1000);
  line.number("time-limit", "SECONDS",
              "share this time out by where the model's goes",
              options.timeLimit, Sign::Positive);
  line.list("kernel", "GLOB", "only kernels with this name or layer",
            loading.kernelGlobs);
  declareShard(line, options.comparing.shard);
  line.flag("pad", "also try padding axes", options.pads);
  line.flag("ignore-cache", "search again, and replace what is cached",
            options.ignoresCache);
  line.flag("strict", "stop at a candidate that fails, faults or is wrong",
            search.isStrict);
  declareTags(line, options.comparing);
  line.section("Limits on a candidate (0 lifts one)");
  line.integer("max-ops", "drop it at this many ops (3000; 12000 on CUDA)",
               options.maxOps, 0);
  line.integer("max-upcast", "drop it if a thread holds more values (256)",
               search.maxUpcast, 0);
  line.integer("max-threads", "drop it if a block has more threads (1024)",
               search.maxThreads, 0);
  line.number("max-arithmetic", "FACTOR",
              "drop it at this many times the least arithmetic (1000)",
              search.maxArithmetic, sign);
  line.number("max-compile-time", "SECONDS",
              "drop it if it takes longer to compile (10)",
              search.compileSeconds, sign);
  line.integer("max-blocks", "shrink a larger grid, and scale its time (65536)",
               search.maxBlocks, 0);
  declareTimer(line, options.comparing.launches);
  declareCommon(line, loading, options.comparing);
}

Expected<ExitCode> bench::tuneCommand(ArrayRef<std::string> arguments,
                                      Console &console) {
  CommandLine line(tuneUsage.str(),
                   "rewrite-bench tune resnet50 --beam 2 --time-limit 480");
  LoadOptions loading = console.defaults();
  TuneOptions options;
  declareSearchFlags(line, loading, options);
  ReportOutputs outputs(line, console);
  std::vector<std::string> words = arguments;
  llvm::replace(words, std::string("-v"), std::string("--verbose"));
  RB_TRY_ASSIGN(auto names, line.parse(words, 1, 1));
  if (!names)
    return ExitCode::Success;
  options.comparing.invocation =
      recordInvocation("tune", line, *names, console);
  RB_TRY(outputs.checkWritable({*names, loading, options.comparing.arms}));
  outputs.promise(*names, loading, options.comparing, console);

  // The search starts from the default actions.
  loading.tuned = false;
  RB_TRY_ASSIGN(Workload workload, load(*names, loading, console));
  RB_TRY_ASSIGN(Report report, tune(workload, options, console));
  RB_TRY(outputs.write(report, console));
  return ExitCode(report.summary.exitCode);
}
