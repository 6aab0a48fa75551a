#include "RewriteBench/Run/KernelTimes.h"

#include "RewriteBench/Run/Build.h"
#include "RewriteBench/Run/ModelRunner.h"
#include "RewriteBench/Support/Progress.h"

using namespace mlir;
using namespace mlir::bench;

// An event is true as the first kernel begins, a kernel's times, or null.
Expected<std::vector<KernelTimes>>
bench::timeKernels(StringRef program, TimingJob job, Seconds timeout,
                   function_ref<void(double)> onProgress) {
  std::vector<KernelTimes> results;
  std::vector<TimingJob::Kernel> kernels = std::move(job.kernels);
  while (results.size() < kernels.size()) {
    job.kernels.assign(kernels.begin() + int64_t(results.size()),
                       kernels.end());
    bool hasBegun = false;
    auto onEvent = [&](const json::Value &event) {
      hasBegun |= event == true;
      if (event.getAsObject())
        results.push_back(cantFail(decodeJson<KernelTimes>(event, "event")));
      onProgress(double(results.size()) / double(kernels.size()));
    };
    RB_TRY_ASSIGN(std::unique_ptr<Worker> worker, Worker::start(program));
    Error error =
        worker->call<bool>("time-kernels", job, timeout, onEvent).takeError();
    if (error && (!hasBegun || results.size() == kernels.size()))
      return withContext("cannot time the kernels", std::move(error));
    if (!error)
      continue;
    auto [failure, message] = takeFailure(std::move(error));
    results.push_back({.group = kernels[results.size()].group,
                       .error = message,
                       .failure = failure});
  }
  return results;
}

Timeable bench::makeTimeable(WorkerServer &server, Program &program,
                             ArrayRef<DeviceTensor> tensors) {
  auto keepAlive = [&server, silence = Stopwatch()]() mutable {
    // An event restarts the timeout, but also wakes another process.
    if (silence.seconds() > 0.5) {
      server.sendEvent(nullptr);
      silence = {};
    }
    return Error::success();
  };
  return {[&program, tensors] { return program.enqueue(tensors); }, keepAlive};
}

static Expected<std::vector<BuiltGroup>> build(const TimingJob &request,
                                               const OpenJob &job) {
  std::vector<GroupSource> sources;
  sources.reserve(request.kernels.size());
  for (const TimingJob::Kernel &kernel : request.kernels)
    sources.push_back({job.schedule.groups[kernel.group].ir,
                       {kernel.arms.begin(), kernel.arms.end()}});
  CompileOptions options = request.job.compile;
  if (request.timesCodegen)
    options.cacheDir.clear();
  RB_TRY_ASSIGN(std::vector<BuiltGroup> built,
                buildGroups(sources, job.device->target(), options));
  if (!request.timesCodegen)
    return built;
  // Whichever arm comes first warms the compiler for the other.
  for (GroupSource &source : sources)
    std::ranges::reverse(source.arms);
  RB_TRY_ASSIGN(std::vector<BuiltGroup> again,
                buildGroups(sources, job.device->target(), options));
  for (auto [group, second] : llvm::zip_equal(built, again))
    for (auto [arm, other] :
         llvm::zip_equal(group.arms, llvm::reverse(second.arms)))
      arm.codegenNs = std::min(arm.codegenNs, other.codegenNs);
  return built;
}

/// The lesser of two times. A GPU's driver compiles PTX as it loads it.
static Expected<double> timeLoading(Device &device, const Binary &binary) {
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 2; ++attempt) {
    Stopwatch stopwatch;
    RB_TRY_ASSIGN(std::unique_ptr<Program> program, device.load(binary));
    least = std::min(least, stopwatch.seconds() * 1e9);
  }
  return least;
}

static Expected<KernelTimes> timeGroup(WorkerServer &server, OpenJob &job,
                                       LaunchClock &clock, uint64_t group,
                                       const BuiltGroup &built,
                                       const TimingJob &request) {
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
  std::vector<std::unique_ptr<Program>> programs;
  SmallVector<Timeable, 2> subjects;
  for (const BuiltArm &arm : built.arms) {
    if (!arm.binary)
      return KernelTimes{.group = group,
                         .error = "cannot be compiled: " + arm.problem,
                         .failure = Failure{FailureKind::Uncompilable}};
    RB_TRY_ASSIGN(programs.emplace_back(), job.device->load(*arm.binary));
    subjects.push_back(makeTimeable(server, *programs.back(), buffers.tensors));
    times.sameCode &= arm.binary->image == built.arms.front().binary->image;
    if (request.timesCodegen) {
      RB_TRY_ASSIGN(double loading, timeLoading(*job.device, *arm.binary));
      times.codegenNs.push_back(arm.codegenNs + loading);
    }
  }
  RB_TRY_ASSIGN(times.arms, timeLaunches(clock, subjects, request.timer));
  times.clock = ClockRecord::of(clock);
  return times;
}

void bench::serveTiming(WorkerServer &server) {
  server.on<TimingJob>(
      "time-kernels", [&server](const TimingJob &request) -> Expected<bool> {
        // The driver has a cache of its own, which would hide its compiling.
        if (request.timesCodegen)
          setenv("CUDA_CACHE_DISABLE", "1", /*overwrite=*/1);
        RB_TRY_ASSIGN(OpenJob job, OpenJob::open(request.job));
        RB_TRY_ASSIGN(std::unique_ptr<LaunchClock> clock,
                      job.device->createClock());
        RB_TRY_ASSIGN(std::vector<BuiltGroup> built, build(request, job));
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
