//===- Checker.cpp --------------------------------------------------------===//
//
// The worker's side of a check.
//
//===----------------------------------------------------------------------===//

#include "Protocol.h"
#include "RewriteBench/Check/Compare.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Support/Progress.h"
#include "RewriteBench/Support/Timeouts.h"

#include <deque>

using namespace mlir;
using namespace mlir::bench;

namespace {
struct Kernel {
  KernelCheck check;
  bool isChecked = false;
  /// Null for an arm that could not be compiled.
  PerArm<std::unique_ptr<Program>> programs;
};

class Checker {
public:
  Checker(WorkerServer &server, OpenJob job)
      : server(server), job(std::move(job)), device(*this->job.device) {}

  Expected<CheckReply> run(const CheckJob &request);

private:
  Error build(const CheckJob &request);
  Error load(size_t group, const BuiltGroup &built);
  void finish(size_t group, CheckResult result);
  bool canRunModel(Arm arm) const;
  StringRef nameOfGroup(size_t group) const {
    return job.schedule.groups[group].name;
  }

  Error launch(size_t group, Arm arm, ArrayRef<DeviceTensor> tensors);
  /// Runs both arms, the baseline into the first tensor, and compares them.
  Expected<CheckResult> compare(size_t group, ArrayRef<DeviceTensor> tensors);
  Expected<CheckResult> compareOnSeeded(size_t group, bool allPositive);
  Error checkOnSeeded(size_t group);
  bool isWorthRecording(double passSeconds) const;
  Expected<double> runAsGraph(const ModelRunner &runner, Arm arm);
  /// `inputs` is what the results say of `data`.
  Expected<CheckResult> checkModel(const ModelData &data, StringRef inputs,
                                   bool withCandidate);

  WorkerServer &server;
  OpenJob job;
  Device &device;
  std::map<size_t, Kernel> kernels;
  /// Where the candidate writes while it is compared.
  std::optional<GuardedSlot> spare;
  Tolerance tolerance;
  CheckTimes times;
  PerArm<double> lastLaunchSeconds;
  double launches = 0, expectedLaunches = 1;
};
} // namespace

void Checker::finish(size_t group, CheckResult result) {
  Kernel &kernel = kernels.at(group);
  kernel.check.result = std::move(result);
  kernel.isChecked = true;
  server.sendEvent(CheckEvent{group, std::nullopt, kernel.check,
                              launches / expectedLaunches});
}

Error Checker::load(size_t group, const BuiltGroup &built) {
  Activity activity("loading the code of " + nameOfGroup(group));
  Kernel &kernel = kernels[group];
  kernel.check.plan = built.plan;
  kernel.check.fallback = built.fallback;
  kernel.check.actions = built.actions;
  for (auto [arm, result] : llvm::zip_equal(bothArms, built.arms)) {
    if (result.binary) {
      RB_TRY_ASSIGN(kernel.programs[arm], device.load(*result.binary));
    } else if (result.isWrong) {
      finish(group,
             {CheckStatus::Mismatch,
              formatStr("the {0} is wrong: {1}", nameOf(arm), result.problem)});
    } else if (!kernel.isChecked) {
      finish(group,
             {CheckStatus::Skipped, formatStr("the {0} cannot be compiled: {1}",
                                              nameOf(arm), result.problem)});
    }
  }
  return Error::success();
}

Error Checker::build(const CheckJob &request) {
  Stopwatch stopwatch;
  std::vector<GroupSource> sources;
  size_t largestOutput = 0;
  for (const KernelPair &pair : request.kernels) {
    sources.push_back({job.schedule.groups[pair.group].ir,
                       {pair.ir.baseline, pair.ir.candidate},
                       nameOfGroup(pair.group)});
    largestOutput = std::max(
        largestOutput,
        job.schedule.buffers[job.schedule.firstUse(pair.group).buffers.front()]
            .spec.bytes());
  }
  RB_TRY_ASSIGN(auto built,
                buildGroups(sources, device.target(), request.job.compile));
  for (auto [pair, group] : llvm::zip_equal(request.kernels, built)) {
    kernels[pair.group].isChecked = !pair.compare;
    RB_TRY(load(pair.group, group));
  }
  times.compile = stopwatch.seconds();
  RB_TRY_ASSIGN(spare, GuardedSlot::create(device, largestOutput));
  return Error::success();
}

bool Checker::canRunModel(Arm arm) const {
  return job.schedule.isWholeModel() &&
         kernels.size() == job.schedule.groups.size() &&
         llvm::all_of(kernels, [&](const auto &entry) {
           return entry.second.programs[arm] != nullptr;
         });
}

Error Checker::launch(size_t group, Arm arm, ArrayRef<DeviceTensor> tensors) {
  server.sendEvent(
      CheckEvent{group, arm, std::nullopt, launches / expectedLaunches});
  Activity activity("running " + nameOfGroup(group));
  RB_TRY_ASSIGN(std::unique_ptr<Program> program,
                kernels.at(group).programs[arm]->specialize(tensors));
  Stopwatch stopwatch;
  RB_TRY(runGuarded(device, *program, tensors));
  times.run += lastLaunchSeconds[arm] = stopwatch.seconds();
  server.sendEvent(CheckEvent{.progress = ++launches / expectedLaunches});
  return Error::success();
}

Expected<CheckResult> Checker::compare(size_t group,
                                       ArrayRef<DeviceTensor> tensors) {
  PerArm<DeviceTensor> written{tensors.front(),
                               spare->tensor(tensors.front().spec)};
  for (Arm arm : bothArms) {
    SmallVector<DeviceTensor> arguments(tensors);
    arguments.front() = written[arm];
    RB_TRY(device.fill(written[arm].span, poison[arm]));
    RB_TRY(launch(group, arm, arguments));
  }

  Activity activity("computing the reference for " + nameOfGroup(group));
  Stopwatch stopwatch;
  RB_TRY_ASSIGN(
      auto graph,
      parseModule(*job.context, job.schedule.groups[group].ir, "<group>"));
  RB_TRY_ASSIGN(CheckResult result,
                compareOnDevice(device, *graph, tensors, written.candidate,
                                job.data.seed() + group, tolerance));
  times.compare += stopwatch.seconds();
  return result;
}

/// Compares on seeded inputs of both signs, with the model's own weights. With
/// `allPositive`, inputs and weights are positive, so that a ReLU or a square
/// root does not make the output all zeros or NaNs.
Expected<CheckResult> Checker::compareOnSeeded(size_t group, bool allPositive) {
  auto contents = [&](const Buffer &buffer,
                      size_t position) -> Expected<HostTensor> {
    if (!allPositive && buffer.kind != Buffer::Kind::Computed)
      return job.data.get(buffer);
    Uniform range = defaultDistribution(buffer.spec.dtype);
    if (allPositive)
      range.low = range.high / 8;
    return seededTensor(buffer.spec, range, job.data.seed(),
                        std::to_string(position));
  };
  RB_TRY_ASSIGN(NodeBuffers buffers,
                NodeBuffers::create(device, job.schedule,
                                    job.schedule.firstUse(group), contents));
  return compare(group, buffers.tensors);
}

Error Checker::checkOnSeeded(size_t group) {
  RB_TRY_ASSIGN(CheckResult result,
                compareOnSeeded(group, /*allPositive=*/false));
  if (result.status == CheckStatus::Inconclusive) {
    RB_TRY_ASSIGN(result, compareOnSeeded(group, /*allPositive=*/true));
  }
  result.inputs = "seeded";
  finish(group, result);
  return Error::success();
}

/// Whether to run the model again as one recorded program. On the CPU that only
/// makes the time of a short pass more exact, and costs a packed copy of the
/// weights.
bool Checker::isWorthRecording(double passSeconds) const {
  DeviceInfo info = device.info();
  if (kernels.empty() || info.kind != DeviceKind::Cpu)
    return !kernels.empty() && info.kind == DeviceKind::Cuda;
  return passSeconds < 1 &&
         MemoryPlan(job.schedule).totalBytes() < uint64_t(info.freeBytes) / 2;
}

/// Returns the median seconds of a pass. The first is not timed, since it
/// uploads the graph, or warms the caches.
Expected<double> Checker::runAsGraph(const ModelRunner &runner, Arm arm) {
  Activity activity("running the whole model");
  RB_TRY_ASSIGN(std::unique_ptr<Program> graph,
                runner.record([&](size_t group) -> Program & {
                  return *kernels.at(group).programs[arm];
                }));
  RB_TRY(graph->run({}));
  // Overwrite the earlier results, or a graph that does nothing would pass.
  RB_TRY(runner.fillComputed(poison[arm]));
  constexpr size_t mostPasses = 15;
  constexpr double budgetSeconds = 0.3;
  std::vector<double> seconds;
  while (seconds.size() < mostPasses && llvm::sum_of(seconds) < budgetSeconds) {
    Stopwatch stopwatch;
    RB_TRY(graph->run({}));
    seconds.push_back(stopwatch.seconds());
  }
  return median(seconds);
}

Expected<CheckResult> Checker::checkModel(const ModelData &data,
                                          StringRef inputs,
                                          bool withCandidate) {
  RB_TRY_ASSIGN(ModelRunner runner,
                ModelRunner::create(device, job.schedule, data));
  PerArm<std::vector<HostTensor>> outputs;
  for (Arm arm : bothArms) {
    if (arm == Arm::Candidate && !withCandidate)
      return CheckResult{CheckStatus::Skipped, "left to the first shard"};
    if (!canRunModel(arm))
      return CheckResult{CheckStatus::Skipped,
                         "a candidate kernel cannot be run"};
    double seconds = 0;
    RB_TRY(runner.run(
        [&](const Node &node, ArrayRef<DeviceTensor> tensors) -> Error {
          if (arm == Arm::Candidate || kernels.at(node.group).isChecked) {
            RB_TRY(launch(node.group, arm, tensors));
          } else {
            RB_TRY_ASSIGN(CheckResult result, compare(node.group, tensors));
            result.inputs = inputs;
            // An inconclusive kernel is compared again at its next use, and
            // last on seeded inputs.
            if (result.status != CheckStatus::Inconclusive)
              finish(node.group, result);
          }
          seconds += lastLaunchSeconds[arm];
          return Error::success();
        }));
    // Now that no kernel faults, the model runs as it would be deployed.
    if (isWorthRecording(seconds)) {
      RB_TRY_ASSIGN(seconds, runAsGraph(runner, arm));
    }
    times.model[arm] = seconds;
    RB_TRY_ASSIGN(outputs[arm], runner.readOutputs());
  }
  Activity activity("computing the reference for the whole model");
  Stopwatch stopwatch;
  RB_TRY_ASSIGN(CheckResult result,
                compareModelOutputs(*job.model, job.schedule, data, outputs,
                                    tolerance, summationOn(device.target())));
  times.compare += stopwatch.seconds();
  return result;
}

Expected<CheckReply> Checker::run(const CheckJob &request) {
  tolerance = request.tolerance;
  RB_TRY(build(request));
  CheckResult model{CheckStatus::Skipped,
                    "kernels were run alone, on seeded inputs"};
  expectedLaunches = 1 + 2 * double(kernels.size());
  if (canRunModel(Arm::Baseline)) {
    expectedLaunches = 1 + double(kernels.size()) +
                       2 * double(job.schedule.count(Node::Kind::Kernel));
    RB_TRY_ASSIGN(model,
                  checkModel(job.data, "activations", request.compareModel));
  }
  // The user's inputs, such as all ones, may have given outputs that show
  // little. The model is then run on seeded inputs too.
  if (DataOptions options = request.job.data;
      model.status == CheckStatus::Inconclusive && !options.inputs.empty()) {
    options.inputs.clear();
    expectedLaunches *= 2;
    RB_TRY_ASSIGN(ModelData seeded, ModelData::open(job.schedule, options));
    RB_TRY_ASSIGN(model, checkModel(seeded, "seeded", request.compareModel));
    model.inputs = "seeded";
  }
  for (const auto &[group, kernel] : kernels)
    if (!kernel.isChecked)
      RB_TRY(checkOnSeeded(group));
  return CheckReply{model, times};
}

void bench::serveCheck(WorkerServer &server) {
  server.on<CheckJob>(
      checkVerb, [&server](const CheckJob &request) -> Expected<CheckReply> {
        RB_TRY_ASSIGN(OpenJob job, OpenJob::open(request.job));
        return Checker(server, std::move(job)).run(request);
      });
}
