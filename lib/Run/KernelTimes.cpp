#include "RewriteBench/Run/KernelTimes.h"

#include "RewriteBench/Run/Build.h"
#include "RewriteBench/Run/ModelRunner.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Progress.h"
#include "RewriteBench/Support/Timeouts.h"

using namespace mlir;
using namespace mlir::bench;

// An event is true as the first kernel begins, a kernel's times, or null.
// A run that is cut short gets the times that are finished.
Expected<std::vector<KernelTimes>>
bench::timeKernels(StringRef program, TimingJob job, Seconds timeout,
                   function_ref<void(double)> onProgress) {
  std::vector<KernelTimes> results;
  std::vector<TimingJob::Kernel> kernels = std::move(job.kernels);
  bool hasBegun = false;
  auto onEvent = [&](const json::Value &event) {
    hasBegun |= event == true;
    if (event.getAsObject())
      results.push_back(cantFail(decodeJson<KernelTimes>(event, "event")));
    onProgress(double(results.size()) / double(kernels.size()));
  };
  auto timeTheRest = [&]() -> Error {
    job.kernels.assign(kernels.begin() + int64_t(results.size()),
                       kernels.end());
    hasBegun = false;
    RB_TRY_ASSIGN(std::unique_ptr<Worker> worker, Worker::start(program));
    return underKernelTimeout(
        worker->call<bool>("time-kernels", job, timeout, onEvent).takeError());
  };
  while (results.size() < kernels.size()) {
    Error error = unlessCutShort(retryErrorIfKilled(timeTheRest));
    if (!error)
      break;
    auto [failure, message] = takeFailure(std::move(error));
    if (!hasBegun || results.size() == kernels.size() ||
        failure.kind == FailureKind::Killed ||
        failure.kind == FailureKind::OutOfMemory)
      return makeError(failure, "cannot time the kernels: {0}", message);
    results.push_back({.group = kernels[results.size()].group,
                       .error = message,
                       .failure = failure});
  }
  return results;
}

Timeable bench::makeTimeable(WorkerServer &server, Program &program,
                             ArrayRef<DeviceTensor> tensors) {
  return {[&program, tensors] { return program.enqueue(tensors); },
          makeKeepAlive(server)};
}

namespace {
struct SampledGroup {
  BuiltGroup built;
  /// For each arm, the times of its later compilations.
  std::vector<std::vector<double>> compileNs;
};
} // namespace

static Expected<std::vector<SampledGroup>>
build(WorkerServer &server, const TimingJob &request, const OpenJob &job) {
  std::vector<GroupSource> sources;
  sources.reserve(request.kernels.size());
  for (const TimingJob::Kernel &kernel : request.kernels)
    sources.push_back({job.schedule.groups[kernel.group].ir,
                       {kernel.arms.begin(), kernel.arms.end()},
                       job.schedule.groups[kernel.group].name});
  CompileOptions options = request.job.compile;
  RB_TRY_ASSIGN(std::vector<BuiltGroup> built,
                buildGroups(sources, job.device->target(), options));
  std::vector<SampledGroup> groups;
  groups.reserve(built.size());
  for (BuiltGroup &group : built)
    groups.push_back(
        {group, std::vector<std::vector<double>>(group.arms.size())});
  options.cacheDir.clear();
  for (int64_t round = 0; request.timesCodegen && round < codegenSamples;
       ++round) {
    server.sendEvent(nullptr);
    RB_TRY_ASSIGN(built, buildGroups(sources, job.device->target(), options));
    for (auto [source, again, group] :
         llvm::zip_equal(sources, built, groups)) {
      if (round % 2 == 1)
        std::ranges::reverse(again.arms);
      for (auto [arm, samples] : llvm::zip_equal(again.arms, group.compileNs))
        samples.push_back(arm.codegenNs);
      // Alternate the order, since the first arm warms up the compiler for the
      // second.
      std::ranges::reverse(source.arms);
    }
  }
  return groups;
}

/// A GPU's driver compiles PTX as it loads it, which its clock does not see.
static Expected<double> timeLoading(Device &device, LaunchClock &clock,
                                    const Binary &binary) {
  std::unique_ptr<Program> program;
  auto load = [&] { return device.load(binary).moveInto(program); };
  if (device.target().kind == DeviceKind::Cpu)
    return clock.time(load);
  Stopwatch stopwatch;
  RB_TRY(load());
  return stopwatch.seconds() * 1e9;
}

/// Adds the time of a load to that of each compilation.
static Error recordCodegen(Device &device, LaunchClock &clock,
                           const SampledGroup &group, KernelTimes &times) {
  std::vector<std::vector<double>> samples = group.compileNs;
  for (int64_t round = 0; round < codegenSamples; ++round) {
    for (size_t turn = 0; turn < samples.size(); ++turn) {
      size_t arm = round % 2 == 0 ? turn : samples.size() - 1 - turn;
      RB_TRY_ASSIGN(double loading,
                    timeLoading(device, clock, *group.built.arms[arm].binary));
      samples[arm][round] += loading;
    }
  }
  llvm::transform(samples, std::back_inserter(times.codegenNs), median);
  times.codegenSamplesNs = std::move(samples);
  return Error::success();
}

static Expected<KernelTimes> timeGroup(WorkerServer &server, OpenJob &job,
                                       LaunchClock &clock, uint64_t group,
                                       const SampledGroup &sampled,
                                       const TimingJob &request) {
  const BuiltGroup &built = sampled.built;
  KernelTimes times{.group = group,
                    .sameCode = true,
                    .flops = built.flops,
                    .bytes = built.bytes,
                    .plan = built.plan,
                    .actions = built.actions,
                    .fallback = built.fallback};
  RB_TRY_ASSIGN(NodeBuffers buffers,
                NodeBuffers::create(*job.device, job.schedule,
                                    job.schedule.firstUse(group), job.data));
  Activity activity("timing " + job.schedule.groups[group].name);
  std::vector<std::unique_ptr<Program>> programs;
  SmallVector<Timeable, 2> subjects;
  for (const BuiltArm &arm : built.arms) {
    if (!arm.binary)
      return KernelTimes{.group = group,
                         .error = "cannot be compiled: " + arm.problem,
                         .failure = Failure{FailureKind::Uncompilable}};
    RB_TRY_ASSIGN(programs.emplace_back(), job.device->load(*arm.binary));
    RB_TRY_ASSIGN(auto specialized,
                  programs.back()->specialize(buffers.tensors));
    programs.push_back(std::move(specialized));
    subjects.push_back(makeTimeable(server, *programs.back(), buffers.tensors));
    times.sameCode &= arm.binary->image == built.arms.front().binary->image;
  }
  if (request.timesCodegen)
    RB_TRY(recordCodegen(*job.device, clock, sampled, times));
  RB_TRY_ASSIGN(times.arms, timeLaunches(clock, subjects, request.timer));
  times.clock = ClockRecord::of(clock);
  return times;
}

void bench::serveTiming(WorkerServer &server) {
  server.on<TimingJob>(
      "time-kernels", [&server](const TimingJob &request) -> Expected<bool> {
        // Disable the driver's own cache, which would hide its compile time.
        if (request.timesCodegen)
          setenv("CUDA_CACHE_DISABLE", "1", /*overwrite=*/1);
        RB_TRY_ASSIGN(OpenJob job, OpenJob::open(request.job));
        RB_TRY_ASSIGN(std::unique_ptr<LaunchClock> clock,
                      job.device->createClock());
        RB_TRY_ASSIGN(std::vector<SampledGroup> built,
                      build(server, request, job));
        server.sendEvent(true);
        for (auto [kernel, group] : llvm::zip_equal(request.kernels, built)) {
          RB_TRY_ASSIGN(
              KernelTimes times,
              timeGroup(server, job, *clock, kernel.group, group, request));
          server.sendEvent(times);
        }
        return true;
      });
}
