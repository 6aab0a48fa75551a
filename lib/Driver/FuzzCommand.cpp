//===- FuzzCommand.cpp ----------------------------------------------------===//
//
// `rewrite-bench fuzz`.
//
//===----------------------------------------------------------------------===//

#include "Benchmark.h"
#include "Commands.h"
#include "Diagnose.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Report/Render.h"
#include "RewriteBench/Support/Files.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral usage =
    R"(Usage: rewrite-bench fuzz [FILE.mlir] [options]

Makes seeded random graphs, and checks both arms against the reference. The first
kernel to fail is shrunk and blamed. Kernels are interpreted, on inputs that have
special values too, unless --device is given. With a file, checks that model.)";

namespace {
class Fuzzer {
public:
  Fuzzer(const BenchmarkOptions &options, bool compiles)
      : options(options), compiles(compiles),
        worker(options.createWorker(options.program)) {}

  /// Checks every kernel of `model`, and returns the first that goes wrong.
  /// `origin` says where the model came from.
  Expected<std::optional<KernelResult>> check(const LoadedModel &model,
                                              StringRef origin);

  int64_t kernels = 0, judged = 0;
  Proofs proofs;

private:
  KernelResult interpret(const Group &group,
                         const PerArm<std::string> &pipelines);

  const BenchmarkOptions &options;
  bool compiles;
  LoweringWorker worker;
};
} // namespace

KernelResult Fuzzer::interpret(const Group &group,
                               const PerArm<std::string> &pipelines) {
  KernelResult kernel{.name = group.name, .layers = group.layers};
  PerArm<std::string> lowered;
  for (Arm arm : bothArms) {
    Expected<Lowered> result =
        worker.lower(pipelines[arm], group, /*recordSteps=*/false);
    if (!result) {
      kernel.error = describeFailure(arm, result.takeError());
      return kernel;
    }
    lowered[arm] = result->indexIr;
  }
  kernel.check =
      Judge{worker, options.seed, Seconds(options.kernelTimeoutSeconds)}.both(
          group, lowered);
  options.proving.apply(worker, pipelines.candidate, group, kernel);
  return kernel;
}

Expected<std::optional<KernelResult>> Fuzzer::check(const LoadedModel &model,
                                                    StringRef origin) {
  std::vector<KernelResult> results;
  if (compiles) {
    Progress hidden(nullptr);
    RB_TRY_ASSIGN(Report report, runBenchmark(model, options, hidden));
    if (report.summary.error)
      return makeError("{0}", *report.summary.error);
    results = std::move(report.kernels);
    if (report.summary.modelCheck.status == CheckStatus::Mismatch &&
        llvm::none_of(results, std::mem_fn(&KernelResult::hasGoneWrong)))
      Diagnoser(options, report.pipelines, worker, model.isForeign)
          .diagnoseModel(results.emplace_back(
                             KernelResult{.name = "the whole model",
                                          .layers = {origin.str()},
                                          .check = report.summary.modelCheck}),
                         *model.module, report.device->kind);
  } else {
    RB_TRY_ASSIGN(ChosenPipelines pipelines,
                  options.choosePipelines(worker, model.isForeign));
    for (const Group &group : model.schedule.groups) {
      KernelResult &kernel =
          results.emplace_back(interpret(group, pipelines.text));
      if (kernel.hasGoneWrong()) {
        Diagnoser(options, pipelines.text, worker, model.isForeign)
            .diagnose(kernel, group);
        break;
      }
    }
    // Contexts never forget a type, so each model gets a fresh worker.
    worker.stop();
  }
  for (KernelResult &kernel : results) {
    if (kernel.hasGoneWrong())
      return std::move(kernel);
    ++kernels;
    proofs.add(kernel.proofs.value_or(Proofs()));
    judged += kernel.check.status == CheckStatus::Match ? 1 : 0;
  }
  return std::nullopt;
}

Expected<ExitCode> bench::fuzzCommand(ArrayRef<std::string> arguments,
                                      const Environment &environment) {
  CommandLine line(usage.str(), "rewrite-bench fuzz --count 5000 --rules "
                                "my-rules.pdll --reproducer-dir test/found");
  BenchmarkOptions options{SessionOptions(environment)};
  uint64_t count = 1000;
  line.section("Fuzzing");
  line.integer("count",
               "how many graphs to make; --seed is the first one's (1000)",
               count, 1);
  options.proving.declare(line);
  options.declare(line);
  RB_TRY_ASSIGN(auto paths, line.parse(arguments, 0, 1));
  if (!paths)
    return ExitCode::Success;
  options.recorded.countsOnly = true;
  options.explainsRules = options.takesSamples = false;
  // No two graphs share a kernel, so a cache would only fill the disk.
  options.reproducerDir =
      options.reproducerDir.value_or(options.compile.cacheDir + "/reproducers");
  options.compile.cacheDir.clear();

  bool compiles = line.wasGiven("device");
  Fuzzer fuzzer(options, compiles);
  Progress progress(environment.showProgress ? &llvm::errs() : nullptr);
  // Graphs go in batches, as the outputs of one model, to share a worker.
  uint64_t batch = compiles ? 25 : 250, total = paths->empty() ? count : 1;
  for (uint64_t done = 0; done < total; done += batch) {
    progress.show("fuzzing", double(done) / double(total));
    auto buildBatch = [&](MLIRContext &context) {
      return buildRandomGraph(context, options.seed + done,
                              std::min(batch, total - done));
    };
    RB_TRY_ASSIGN(LoadedModel model,
                  paths->empty() ? loadBuiltModel("fuzz", buildBatch, options)
                                 : loadModel(paths->front(), options));
    uint64_t first = options.seed + done,
             last = first + std::min(batch, total - done) - 1;
    std::string origin = first == last
                             ? formatStr("seed {0}", first)
                             : formatStr("seeds {0} to {1}", first, last);
    RB_TRY_ASSIGN(
        std::optional<KernelResult> failure,
        fuzzer.check(model, paths->empty() ? origin : paths->front()));
    if (!failure)
      continue;
    progress.clear();
    RB_TRY(writeFile("-", renderProblems(*failure, environment.colorOutput)));
    return failure->error ? ExitCode::PipelineFailed : ExitCode::Mismatch;
  }
  progress.clear();
  std::string subject =
      paths->empty()
          ? formatStr("{0} random {1}", count, count == 1 ? "graph" : "graphs")
          : paths->front();
  RB_TRY(writeFile(
      "-", formatStr("{0} passed, {1}; kernels: {2} match, {3} prove nothing\n",
                     subject, compiles ? "compiled" : "interpreted",
                     fuzzer.judged, fuzzer.kernels - fuzzer.judged)));
  if (options.proving.isEnabled)
    RB_TRY(
        writeFile("-", renderProofs(fuzzer.proofs, environment.colorOutput)));
  return ExitCode::Success;
}
