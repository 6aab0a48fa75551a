//===- RulesCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench rules`.
//
//===----------------------------------------------------------------------===//

#include "Benchmark.h"
#include "Commands.h"
#include "Outputs.h"
#include "RewriteBench/Report/Analyze.h"
#include "RewriteBench/Report/Render.h"
#include "RewriteBench/Support/Files.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral usage =
    R"(Usage: rewrite-bench rules [MODEL...] [options]

Lists what each pass and rule of the candidate costs and gives on the model.
Without a model, prints the reference of the rules, in Markdown.)";

static Expected<std::vector<RuleInfo>>
listRules(const SessionOptions &options) {
  LoweringWorker worker = options.createWorker(options.program);
  return worker.listRules(options.ruleFiles);
}

/// Times the candidate without each rule that fires, against the candidate.
static Error ablate(ArrayRef<LoadedModel> models, BenchmarkOptions options,
                    Report &report, Progress &progress) {
  RB_TRY_ASSIGN(std::vector<RuleInfo> ours, listRules(options));
  options.explainsRules = false;
  options.takesSamples = true;
  Progress hidden(nullptr);
  report.ablation.emplace();
  for (auto [index, rule] : llvm::enumerate(ours)) {
    progress.show("ablating", double(index) / double(ours.size()));
    int64_t hits = countHits(report, rule.name);
    if (hits == 0)
      continue;
    options.triedRule = rule.name;
    RB_TRY_ASSIGN(Report trial, runBenchmark(models, options, hidden));
    report.ablation->push_back(
        {rule.name, hits, trial.summary.totals, trial.summary.change,
         trial.summary.verdicts.at("failed"), trial.summary.run});
  }
  progress.clear();
  return Error::success();
}

Expected<ExitCode> bench::rulesCommand(ArrayRef<std::string> arguments,
                                       const Environment &environment) {
  CommandLine line(
      usage.str(),
      "rewrite-bench rules resnet50 --kernel 'layer1.*' --why mod-in-range");
  BenchmarkOptions options{SessionOptions(environment)};
  options.recorded.verify = options.takesSamples = false;
  options.recorded.samplingSeconds = 1;
  std::optional<std::string> why;
  bool ablates = false;
  line.section("Ledger");
  line.list("kernel", "GLOB", "only kernels with this name or layer",
            options.recorded.kernelGlobs);
  line.text("why", "RULE",
            "count the reasons for which a rule of our driver did not match",
            why);
  line.flag("ablate", "time the candidate without each rule that fires",
            ablates);
  line.number("sampling-time", "SECONDS",
              "time for the ledger, and for each ablation (1)",
              options.recorded.samplingSeconds, CommandLine::Sign::Positive);
  options.declare(line);
  options.declareTimeKernels(line);
  ReportOutputs outputs(line);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 0, arguments.size()));
  if (!names)
    return ExitCode::Success;
  RB_TRY(outputs.checkWritable());
  RB_TRY_ASSIGN(std::vector<RuleInfo> ours, listRules(options));
  if (names->empty()) {
    RB_TRY(writeFile("-", renderRuleReference(ours)));
    return ExitCode::Success;
  }
  auto known =
      llvm::map_to_vector(ours, [](const RuleInfo &rule) { return rule.name; });
  if (why && !llvm::is_contained(known, *why))
    return makeError("--why: our driver has no rule named '{0}'{1}", *why,
                     suggestNearest(*why, known));

  RB_TRY_ASSIGN(std::vector<LoadedModel> models, loadModels(*names, options));
  Progress progress(environment.showProgress ? &llvm::errs() : nullptr);
  options.ledgerSeconds = options.recorded.samplingSeconds;
  if (!ablates && !options.timedArms.empty())
    return makeError("--time-kernels goes with --ablate");
  // Only the ablations time kernels, and need no pay-back.
  options.timesCodegen = false;
  BenchmarkOptions ledgerOnly = options;
  ledgerOnly.timedArms.clear();
  RB_TRY_ASSIGN(Report report, runBenchmark(models, ledgerOnly, progress));
  if (ablates)
    RB_TRY(ablate(models, options, report, progress));
  size_t rows = line.wasGiven("top") ? outputs.top : SIZE_MAX;
  RB_TRY(outputs.write(
      report, why ? renderReasons(report, *why, environment.colorOutput)
                  : renderLedger(report, rows, environment.colorOutput)));
  return ExitCode(report.summary.exitCode);
}
