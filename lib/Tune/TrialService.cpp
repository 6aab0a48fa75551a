//===- TrialService.cpp ---------------------------------------------------===//
//
// The workers' side of `WorkerTrials`.
//
//===----------------------------------------------------------------------===//

#include "Protocol.h"
#include "RewriteBench/Check/Compare.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Run/Build.h"
#include "RewriteBench/Run/ModelRunner.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Timeouts.h"

using namespace mlir;
using namespace mlir::bench;

static Expected<BuiltArm> build(CompileRequest request) {
  request.options.actions = {
      {hashContents(request.subject.ir), request.actions}};
  RB_TRY_ASSIGN(auto built, buildGroups(GroupSource{request.subject.ir,
                                                    {request.subject.kernel}},
                                        request.target, request.options));
  const BuiltGroup &group = built.front();
  if (group.fallback || !group.arms.front().binary)
    return makeError("{0}",
                     group.fallback.value_or(group.arms.front().problem));
  return group.arms.front();
}

static Expected<CompileReply> compile(const CompileRequest &request) {
  RB_TRY_ASSIGN(BuiltArm arm, build(request));
  Binary binary = arm.binary.value_or(Binary());
  for (const Launch &launch : binary.launches)
    binary.image += formatStr(" {0} {1}", launch.blocks, launch.threads);
  return CompileReply{hashContents(binary.image), arm.emittedOps};
}

namespace {
class TrialService {
public:
  explicit TrialService(WorkerServer &server) : server(server) {}

  Expected<Target> open(const DeviceJob &request) {
    RB_TRY_ASSIGN(job, OpenJob::open(request));
    RB_TRY_ASSIGN(clock, job.device->createClock());
    compiling = {.target = job.device->target(), .options = request.compile};
    return compiling.target;
  }

  Expected<bool> select(const TrialSubject &subject) {
    last = {};
    buffers = {};
    compiling.subject = subject;
    RB_TRY_ASSIGN(buffers, NodeBuffers::create(
                               *job.device, job.schedule,
                               job.schedule.firstUse(subject.group), job.data));
    return true;
  }

  Expected<double> launch(const TrialRequest &request);
  Expected<std::vector<double>> time(const TrialRequest &request);
  Expected<CheckResult> check(const TrialRequest &request);

private:
  struct Loaded {
    std::string actions;
    std::unique_ptr<Program> general, program;
    double scale = 1;
  };
  Expected<Loaded> load(const std::string &actions, int64_t maxBlocks = 0);
  const std::string &kernelName() const {
    return job.schedule.groups[compiling.subject.group].name;
  }

  WorkerServer &server;
  OpenJob job;
  std::unique_ptr<LaunchClock> clock;
  CompileRequest compiling;
  NodeBuffers buffers;
  Loaded last;
};
} // namespace

Expected<TrialService::Loaded> TrialService::load(const std::string &actions,
                                                  int64_t maxBlocks) {
  compiling.actions = actions;
  RB_TRY_ASSIGN(BuiltArm arm, build(compiling));
  Binary binary = arm.binary.value_or(Binary());
  Loaded loaded{.actions = actions, .scale = shrinkGrid(binary, maxBlocks)};
  RB_TRY_ASSIGN(loaded.general, job.device->load(binary));
  RB_TRY_ASSIGN(loaded.program, loaded.general->specialize(buffers.tensors));
  return loaded;
}

Expected<double> TrialService::launch(const TrialRequest &request) {
  Activity activity("tuning " + kernelName());
  if (!last.program || last.actions != request.candidates.front()) {
    RB_TRY_ASSIGN(last, load(request.candidates.front(), request.maxBlocks));
  }
  RB_TRY_ASSIGN(
      auto timings,
      timeLaunches(*clock, makeTimeable(server, *last.program, buffers.tensors),
                   {.warmup = 0,
                    .number = 1,
                    .clearsCaches = request.timer.clearsCaches}));
  return timings.front().samplesNs.front() * last.scale;
}

Expected<std::vector<double>> TrialService::time(const TrialRequest &request) {
  Activity activity("tuning " + kernelName());
  std::vector<Loaded> programs;
  std::vector<Timeable> subjects;
  for (const std::string &actions : request.candidates) {
    RB_TRY_ASSIGN(programs.emplace_back(), load(actions));
    subjects.push_back(
        makeTimeable(server, *programs.back().program, buffers.tensors));
  }
  RB_TRY_ASSIGN(std::vector<Timing> timings,
                timeLaunches(*clock, subjects, request.timer));
  std::vector<double> medians;
  llvm::transform(
      timings, std::back_inserter(medians),
      [](const Timing &timing) { return median(timing.samplesNs); });
  return medians;
}

// The default actions are the baseline of this check.
Expected<CheckResult> TrialService::check(const TrialRequest &request) {
  Activity activity("checking the tuned " + kernelName());
  Device &device = *job.device;
  const TensorSpec &spec = buffers.tensors.front().spec;
  RB_TRY_ASSIGN(GuardedSlot spare, GuardedSlot::create(device, spec.bytes()));
  SmallVector<DeviceTensor> tensors = buffers.tensors;
  for (auto [arm, actions] : llvm::zip_equal(bothArms, request.candidates)) {
    RB_TRY_ASSIGN(Loaded loaded, load(actions));
    if (arm == Arm::Candidate)
      tensors.front() = spare.tensor(spec);
    RB_TRY(device.fill(tensors.front().span, poison[arm]));
    RB_TRY(runGuarded(device, *loaded.program, tensors));
  }
  RB_TRY_ASSIGN(auto group,
                parseModule(*job.context, compiling.subject.ir, "<group>"));
  return compareOnDevice(device, *group, buffers.tensors, tensors.front(),
                         job.data.seed(), request.tolerance);
}

void bench::serveTrials(WorkerServer &server) {
  auto service = std::make_shared<TrialService>(server);
  server.on<CompileRequest>("tune-compile", compile);
  server.on<DeviceJob>("tune-open",
                       std::bind_front(&TrialService::open, service));
  server.on<TrialSubject>("tune-select",
                          std::bind_front(&TrialService::select, service));
  server.on<TrialRequest>("tune-launch",
                          std::bind_front(&TrialService::launch, service));
  server.on<TrialRequest>("tune-time",
                          std::bind_front(&TrialService::time, service));
  server.on<TrialRequest>("tune-check",
                          std::bind_front(&TrialService::check, service));
}
