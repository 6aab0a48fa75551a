//===- TuneCommand.cpp ----------------------------------------------------===//
//
// `rewrite-bench tune`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Outputs.h"
#include "Tuner.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral usage =
    R"(Usage: rewrite-bench tune MODEL [options]

Searches for each kernel's fastest actions, keeps those that pass the check, and
then checks the model with them. Other commands use them with --tuned.)";

static void declareOptions(CommandLine &line, TuneOptions &options) {
  constexpr auto sign = CommandLine::Sign::NonNegative;
  SearchOptions &search = options.search;
  line.section("Search");
  line.integer("beam", "how many candidates each round keeps (2)", search.beam,
               1, 1000);
  line.number("time-limit", "SECONDS",
              "share this time out by where the model's goes",
              options.timeLimit, CommandLine::Sign::Positive);
  line.list("kernel", "GLOB", "only kernels with this name or layer",
            options.recorded.kernelGlobs);
  declareShard(line, options.shard);
  line.flag("pad", "also try padding axes", options.pads);
  line.flag("ignore-cache", "search again, and replace what is cached",
            options.ignoresCache);
  line.flag("strict", "stop at a candidate that fails, faults or is wrong",
            search.isStrict);
  line.flag("verbose", "say why each candidate is dropped; also -v",
            options.isVerbose);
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
  options.declareTimer(line);
  options.declare(line);
}

Expected<ExitCode> bench::tuneCommand(ArrayRef<std::string> arguments,
                                      const Environment &environment) {
  CommandLine line(usage.str(),
                   "rewrite-bench tune resnet50 --beam 2 --time-limit 480");
  TuneOptions options{{SessionOptions(environment)}};
  options.takesSamples = options.explainsRules = false;
  // The timer takes only the finalists.
  options.timer = {.warmup = 1, .number = 8};
  declareOptions(line, options);
  ReportOutputs outputs(line);
  std::vector<std::string> words = arguments;
  llvm::replace(words, std::string("-v"), std::string("--verbose"));
  RB_TRY_ASSIGN(auto names, line.parse(words, 1, 1));
  if (!names)
    return ExitCode::Success;
  RB_TRY(outputs.checkWritable());

  options.recorded.tuned.reset();
  RB_TRY_ASSIGN(LoadedModel model, loadModel(names->front(), options));
  Stopwatch stopwatch;
  RB_TRY_ASSIGN(auto found, tuneModel(model, options));
  double seconds = stopwatch.seconds();

  options.recorded.tuned = true;
  Progress progress(environment.showProgress ? &llvm::errs() : nullptr);
  RB_TRY_ASSIGN(Report report, runBenchmark(model, options, progress));
  report.summary.seconds.search = seconds;
  report.summary.seconds.total += seconds;
  for (KernelResult &kernel : report.kernels) {
    if (auto tuning = found.find(kernel.key); tuning != found.end()) {
      kernel.tuning = tuning->second;
      kernel.arms.candidate.runNs = tuning->second.bestNs;
    }
  }
  RB_TRY(outputs.write(report, environment.colorOutput));
  return ExitCode(report.summary.exitCode);
}
