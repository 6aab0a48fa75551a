//===- KernelsCommand.cpp -------------------------------------------------===//
//
// `rewrite-bench kernels`.
//
//===----------------------------------------------------------------------===//

#include "Benchmark.h"
#include "Commands.h"
#include "Outputs.h"
#include "RewriteBench/Report/Analyze.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral usage =
    R"(Usage: rewrite-bench kernels MODEL [options]

Lists the schedule's nodes in order, and checks and times each on the device.)";

static NodeResult describeNode(const Schedule &schedule, size_t index,
                               const Report &report,
                               const BenchmarkOptions &options) {
  constexpr std::array kinds{"kernel", "parameter", "copy", "empty"};
  const Node &node = schedule.nodes[index];
  NodeResult result{int64_t(index), kinds[size_t(node.kind)], node.layer};
  PerArm<std::optional<Timing>> timings;
  if (node.kind == Node::Kind::Kernel)
    result.kernel = schedule.groups[node.group].name;
  else
    timings.baseline = timings.candidate = Timing::ofNothing(options.timer);
  for (const KernelResult &kernel : report.kernels)
    for (Arm arm : bothArms)
      if (const std::optional<ArmRun> &run = kernel.arms[arm].run;
          run && kernel.name == result.kernel)
        timings[arm] = run->timing;
  if (const std::optional<Timing> &timing = timings[options.timedArms.back()]) {
    result.number = timing->number;
    result.repeatsNs = timing->repeatsNs();
  }
  if (options.timedArms.size() > 1 && timings.baseline)
    result.baselineRepeatsNs = timings.baseline->repeatsNs();
  return result;
}

static void declareOptions(CommandLine &line, BenchmarkOptions &options,
                           std::optional<size_t> &index) {
  line.section("Kernels");
  line.integer("index", "only the node with this index", index, 0);
  line.list("kernel", "GLOB", "only kernels with this name or layer",
            options.recorded.kernelGlobs);
  line.choice("arm", "whose kernels to time (candidate)",
              {"baseline", "candidate", "both"}, [&](StringRef name) {
                std::optional<Arm> arm = parseEnum<Arm>(name);
                options.timedArms =
                    arm ? SmallVector<Arm, 2>{*arm}
                        : SmallVector<Arm, 2>{Arm::Baseline, Arm::Candidate};
              });
  line.flag("no-verify", "time only, and check nothing",
            options.recorded.verify, /*whenGiven=*/false);
  options.declareTimer(line);
  line.integer("number",
               "launches whose mean is one result; the same as --reps",
               options.timer.number, 1, maxLaunches);
  line.integer("repeat", "results to take (1)", options.timer.repeat, 1, 1000);
  line.number("min-repeat-ms", "MS",
              "raise --number until one result takes this long (0)",
              options.timer.minRepeatMs, CommandLine::Sign::NonNegative);
  options.declare(line);
}

Expected<ExitCode> bench::kernelsCommand(ArrayRef<std::string> arguments,
                                         const Environment &environment) {
  CommandLine line(usage.str(), "rewrite-bench kernels resnet50 --kernel "
                                "'layer4.*' --arm both --number 10 --repeat 3");
  BenchmarkOptions options{SessionOptions(environment)};
  options.takesSamples = options.explainsRules = false;
  options.timedArms = {Arm::Candidate};
  std::optional<size_t> index;
  declareOptions(line, options, index);
  ReportOutputs outputs(line);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, 1));
  if (!names)
    return ExitCode::Success;
  if (index && !options.recorded.kernelGlobs.empty())
    return makeError("give --index or --kernel, not both");
  if (options.timer.number * options.timer.repeat > 16 * maxLaunches)
    return makeError("--number times --repeat can be at most {0}",
                     16 * maxLaunches);
  RB_TRY(outputs.checkWritable());

  RB_TRY_ASSIGN(LoadedModel model, loadModel(names->front(), options));
  const std::vector<Node> &nodes = model.schedule.nodes;
  if (index && *index >= nodes.size())
    return makeError("--index {0} is out of range: the schedule has {1} nodes, "
                     "counted from 0",
                     *index, nodes.size());
  if (index)
    options.groups.emplace(nodes[*index].kind == Node::Kind::Kernel ? 1 : 0,
                           nodes[*index].group);
  Progress progress(environment.showProgress ? &llvm::errs() : nullptr);
  RB_TRY_ASSIGN(Report report, runBenchmark(model, options, progress));

  std::vector<NodeResult> &results = report.nodes.emplace();
  for (size_t position = 0; position < nodes.size(); ++position) {
    NodeResult node = describeNode(model.schedule, position, report, options);
    bool isSelected =
        options.recorded.kernelGlobs.empty() ||
        llvm::any_of(report.kernels, [&](const KernelResult &kernel) {
          return kernel.name == node.kernel;
        });
    if (isSelected && index.value_or(position) == position)
      results.push_back(std::move(node));
  }
  analyze(report);
  RB_TRY(outputs.write(report, environment.colorOutput));
  return ExitCode(report.summary.exitCode);
}
