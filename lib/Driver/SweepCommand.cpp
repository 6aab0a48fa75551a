//===- SweepCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench sweep`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "RewriteBench/Report/Analyze.h"
#include "RewriteBench/Support/Files.h"
#include "SweepPlan.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral usage =
    R"(Usage: rewrite-bench sweep MODEL --x PARAMETER=VALUE,... [options]

Measures lowering time, run time or throughput at each value, and writes NAME.csv,
NAME.png and results.html. A point that fails leaves a gap, with the reason.)";

static std::optional<std::string> findFailure(const Report &report) {
  for (const KernelResult &kernel : report.kernels)
    if (kernel.hasGoneWrong())
      return kernel.name + ": " +
             kernel.error.value_or(kernel.check.reason.value_or(""));
  const Summary &summary = report.summary;
  return summary.modelCheck.status == CheckStatus::Mismatch
             ? summary.modelCheck.reason
             : summary.error;
}

static SweepPoint readPoint(const Report &report, Metric metric, Arm arm) {
  if (std::optional<std::string> failure = findFailure(report))
    return {.failure = failure};
  const ArmTotals &totals = report.summary.totals[arm];
  std::optional<double> time =
      metric == Metric::Lowering ? totals.lowerNs : totals.runNs;
  if (time.value_or(0) <= 0)
    return {.failure = "there is no kernel that can be timed"};
  std::optional<Estimate> spread =
      metric != Metric::Lowering
          ? estimateTotalRun(report.kernels, arm)
          : Estimate(
                sumPerWorker(report.kernels, [&](const KernelResult &kernel) {
                  return weightedTimes(kernel, arm);
                }));
  auto convert = [&](double nanoseconds) {
    if (metric == Metric::Lowering || metric == Metric::Run)
      return nanoseconds / (metric == Metric::Run ? 1e6 : 1e3);
    return (metric == Metric::Gflops ? report.summary.run->flops
                                     : report.summary.run->bytes) /
           nanoseconds;
  };
  SweepPoint point{convert(*time)};
  if (spread) {
    double first = convert(*time * spread->interval().low / spread->value()),
           second = convert(*time * spread->interval().high / spread->value());
    point.interval = {std::min(first, second), std::max(first, second)};
  }
  return point;
}

namespace {
class Sweeper {
public:
  Sweeper(std::vector<SweepPlan> plans, const Environment &environment)
      : plans(std::move(plans)), environment(environment),
        progress(environment.showProgress ? &llvm::errs() : nullptr) {}

  Expected<ExitCode> run();

private:
  static const SweepOptions &optionsOf(const SweepPlan &plan) {
    return plan.points.front().front().options;
  }
  Error prepare() const;
  /// Measures the point of `line` at `x`, and those that can share its run.
  void measure(SweepPlan &plan, size_t line, size_t x);
  Error save(SweepPlan &plan) const;

  std::vector<SweepPlan> plans;
  const Environment &environment;
  Progress progress;
  ExitCode code = ExitCode::Success;
};
} // namespace

Error Sweeper::prepare() const {
  std::set<std::string> stems;
  for (const SweepPlan &plan : plans) {
    const SweepOptions &options = optionsOf(plan);
    std::string stem = options.folder + "/" + plan.result.name;
    if (!stems.insert(stem).second)
      return makeError("two sweeps are named '{0}'; give each a --name",
                       plan.result.name);
    RB_TRY(createFolder(options.folder));
    RB_TRY(checkWritable(stem + ".csv"));
    RB_TRY(checkWritable(options.folder + "/results.html"));
    if (options.plots) {
      RB_TRY(checkWritable(stem + ".png"));
      RB_TRY(renderPng(plan.result).takeError());
    }
  }
  return Error::success();
}

void Sweeper::measure(SweepPlan &plan, size_t line, size_t x) {
  SweepOptions options = plan.points[line][x].options;
  auto sharers =
      llvm::filter_to_vector(llvm::seq(plan.points.size()), [&](size_t other) {
        return plan.points[other][x].key == plan.points[line][x].key;
      });
  options.explainsRules = false;
  options.takesSamples = options.metric == Metric::Lowering;
  for (Arm arm : bothArms)
    if (!options.takesSamples && llvm::any_of(sharers, [&](size_t other) {
          return plan.points[other][x].options.arm == arm;
        }))
      options.timedArms.push_back(arm);

  Expected<LoadedModel> model = loadModel(options.model, options);
  Expected<Report> report =
      model ? runBenchmark(*model, options, progress) : model.takeError();
  std::string problem = toString(report.takeError());
  for (size_t other : sharers)
    plan.result.lines[other].points[x] =
        problem.empty() ? readPoint(*report, options.metric,
                                    plan.points[other][x].options.arm)
                        : SweepPoint{.failure = problem};
  if (!problem.empty())
    return;
  code = combine(code, ExitCode(report->summary.exitCode));
  if (std::string &known = plan.result.device;
      report->device && !StringRef(known).contains(report->device->name))
    known += (known.empty() ? "" : "; ") + report->device->name;
}

Error Sweeper::save(SweepPlan &plan) const {
  const SweepOptions &options = optionsOf(plan);
  std::string stem = options.folder + "/" + plan.result.name;
  RB_TRY(writeFile(stem + ".csv", renderCsv(plan.result)));
  if (options.plots) {
    RB_TRY_ASSIGN(plan.result.png, renderPng(plan.result));
    RB_TRY(writeFile(stem + ".png", plan.result.png));
  }
  std::vector<SweepResult> neighbours;
  for (const SweepPlan &other : plans)
    if (optionsOf(other).folder == options.folder)
      neighbours.push_back(other.result);
  return writeFile(options.folder + "/results.html", renderHtml(neighbours));
}

Expected<ExitCode> Sweeper::run() {
  RB_TRY(prepare());
  for (SweepPlan &plan : plans) {
    bool hasValue = false;
    for (size_t x = 0; x < plan.result.xValues.size(); ++x) {
      for (auto [index, line] : llvm::enumerate(plan.result.lines)) {
        if (!line.points[x].value && !line.points[x].failure)
          measure(plan, index, x);
        hasValue |= line.points[x].value.has_value();
        // Saving after each point means that an interrupt loses none. Until one
        // has worked, an earlier run's files are worth more.
        if (hasValue)
          RB_TRY(save(plan));
      }
    }
    progress.clear();
    RB_TRY(writeFile("-",
                     (&plan == plans.data() ? "" : "\n") +
                         renderTerminal(plan.result, environment.colorOutput)));
    if (!hasValue && code == ExitCode::Success)
      code = fail(makeError(
          "no point of '{0}' could be measured: {1}", plan.result.name,
          plan.result.lines.front().points.front().failure.value_or("")));
  }
  return code;
}

/// Each line's arguments follow those of the command line.
static Expected<std::vector<SweepPlan>>
readSweeps(StringRef path, ArrayRef<std::string> common,
           const Environment &environment) {
  RB_TRY_ASSIGN(auto file, readFile(path));
  StringRef text = file->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  std::vector<SweepPlan> plans;
  SmallVector<StringRef> lines;
  text.split(lines, '\n');
  for (auto [index, line] : llvm::enumerate(lines)) {
    if (line.trim().empty() || line.trim().starts_with("#"))
      continue;
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    SmallVector<const char *> words;
    llvm::cl::TokenizeGNUCommandLine(line, saver, words);
    std::vector<std::string> arguments = common;
    llvm::append_range(arguments, words);
    RB_TRY(withContext(path + ":" + Twine(index + 1),
                       SweepPlan::parse(arguments, environment)
                           .moveInto(plans.emplace_back())));
  }
  if (plans.empty())
    return makeError("'{0}' holds no sweep", path);
  return plans;
}

Expected<ExitCode> bench::sweepCommand(ArrayRef<std::string> arguments,
                                       const Environment &environment) {
  CommandLine line(usage.str(),
                   "rewrite-bench sweep matmul --x m,n,k=256,512,1024 --lines "
                   "arm=baseline,candidate --metric gflops");
  SweepOptions options{{SessionOptions(environment)}};
  options.declare(line);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 0, 1));
  if (!names)
    return ExitCode::Success;
  std::vector<SweepPlan> plans;
  if (options.file) {
    RB_TRY_ASSIGN(plans, readSweeps(*options.file, arguments, environment));
  } else {
    RB_TRY_ASSIGN(plans.emplace_back(),
                  SweepPlan::parse(arguments, environment));
  }
  return Sweeper(std::move(plans), environment).run();
}
