#include "RewriteBench/Run/DeviceWorker.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Frontend/Npy.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Timeouts.h"

using namespace mlir;
using namespace mlir::bench;

Expected<OpenJob> OpenJob::open(const DeviceJob &job) {
  Activity activity("loading the model");
  OpenJob result;
  result.context = createContext();
  if (job.model) {
    RB_TRY_ASSIGN(result.model,
                  parseModule(*result.context, *job.model, "<model>"));
    RB_TRY_ASSIGN(result.schedule, scheduleModel(*result.model, job.precision));
  } else {
    std::vector<Group> groups;
    groups.reserve(job.savedGroups.size());
    for (auto [index, ir] : llvm::enumerate(job.savedGroups))
      groups.push_back(
          {job.savedNames ? (*job.savedNames)[index] : "a saved group",
           hashContents(ir), ir});
    RB_TRY_ASSIGN(result.schedule,
                  scheduleSavedGroups(*result.context, std::move(groups)));
  }
  RB_TRY_ASSIGN(result.data, ModelData::open(result.schedule, job.data));
  RB_TRY_ASSIGN(result.device, openDevice(job.device, job.threads));
  return result;
}

static Expected<DeviceInfo> probe(StringRef program, DeviceKind kind,
                                  std::optional<int64_t> threads) {
  constexpr Seconds timeout(120);
  RB_TRY_ASSIGN(std::unique_ptr<Worker> worker, Worker::start(program));
  if (kind == DeviceKind::Cpu && threads)
    return worker->call<DeviceInfo>("probe-cpu", *threads, timeout);
  return worker->call<DeviceInfo>("probe", kind, timeout);
}

Expected<DeviceChoice> bench::probeDevice(StringRef program,
                                          std::optional<DeviceKind> kind) {
  return probeDevice(program, kind, [](const DeviceInfo &) -> Error {
    return Error::success();
  });
}

Expected<DeviceChoice> bench::probeDevice(StringRef program,
                                          std::optional<DeviceKind> kind,
                                          DeviceTest canRun,
                                          std::optional<int64_t> threads) {
  DeviceChoice choice;
  auto attempt = [&](DeviceKind tried) -> Error {
    RB_TRY_ASSIGN(choice.info, retryIfKilled([&] {
                    return probe(program, tried, threads);
                  }));
    return canRun(choice.info);
  };
  if (kind) {
    RB_TRY(withContext("cannot use --device " + nameOf(*kind), attempt(*kind)));
  } else if (Error error = attempt(DeviceKind::Cuda)) {
    choice.note = toString(std::move(error));
    RB_TRY(attempt(DeviceKind::Cpu));
  }
  return choice;
}

Error bench::checkFits(uint64_t bytes, const DeviceInfo &device) {
  if (bytes <= uint64_t(device.freeBytes))
    return Error::success();
  return makeError("the buffers need {0} bytes ({1:F1} GB), but the {2} device "
                   "has {3} free; use a smaller batch",
                   bytes, double(bytes) / 1e9, nameOf(device.kind),
                   device.freeBytes);
}

Expected<std::optional<std::string>>
bench::runModel(StringRef program, const RunJob &job, Seconds timeout) {
  std::unique_ptr<Worker> worker;
  std::optional<std::string> kernel;
  auto onEvent = [&](const json::Value &event) {
    std::optional<StringRef> name = event.getAsString();
    kernel = name ? std::optional(name->str()) : std::nullopt;
  };
  RunScope scope;
  Error error = retryErrorIfKilled([&]() -> Error {
    kernel.reset();
    RB_TRY_ASSIGN(worker, Worker::start(program));
    return worker->call<bool>("run", job, timeout, onEvent).takeError();
  });
  if (!error)
    return std::nullopt;
  if (!worker || isCutShort())
    return error;
  error = underKernelTimeout(std::move(error));
  if (!kernel)
    return worker->isAlive() ? std::move(error)
                             : withContext("the run stopped", std::move(error));
  auto [failure, message] = takeFailure(std::move(error));
  if (failure.kind == FailureKind::OutOfMemory)
    return makeError(failure, "the run stopped: {0}", message);
  return formatStr("{0}: {1}", *kernel, message);
}

/// Each event names the kernel that is about to run, so that a failure can be
/// attributed to it.
static Expected<bool> runInWorker(WorkerServer &server, const RunJob &request) {
  RB_TRY_ASSIGN(OpenJob job, OpenJob::open(request.job));
  std::vector<GroupSource> sources;
  for (auto [group, kernel] :
       llvm::zip_equal(job.schedule.groups, request.kernels))
    sources.push_back({group.ir, {kernel}, group.name});
  RB_TRY_ASSIGN(auto built, buildGroups(sources, job.device->target(),
                                        request.job.compile));

  std::vector<std::unique_ptr<Program>> programs;
  for (auto [group, result] : llvm::zip_equal(job.schedule.groups, built)) {
    const BuiltArm &arm = result.arms.front();
    if (!arm.binary) {
      server.sendEvent(group.name);
      return makeError("{0}", arm.problem);
    }
    Activity activity("loading the code of " + group.name);
    RB_TRY_ASSIGN(programs.emplace_back(), job.device->load(*arm.binary));
  }

  RB_TRY_ASSIGN(ModelRunner runner,
                ModelRunner::create(*job.device, job.schedule, job.data));
  RB_TRY(runner.run([&](const Node &node, ArrayRef<DeviceTensor> tensors) {
    const std::string &name = job.schedule.groups[node.group].name;
    server.sendEvent(name);
    Activity activity("running " + name);
    return runGuarded(*job.device, *programs[node.group], tensors);
  }));
  server.sendEvent(nullptr);
  Activity activity("writing the outputs");
  RB_TRY_ASSIGN(std::vector<HostTensor> outputs, runner.readOutputs());
  for (auto [output, path] : llvm::zip_equal(outputs, request.outputPaths))
    RB_TRY(writeFile(path, encodeNpy(output.ref())));
  return true;
}

static Expected<DeviceInfo> probeInWorker(DeviceKind kind,
                                          std::optional<int64_t> threads) {
  RB_TRY_ASSIGN(std::unique_ptr<Device> device, openDevice(kind, threads));
  return device->info();
}

void bench::serveDevice(WorkerServer &server) {
  server.on<DeviceKind>("probe", [](DeviceKind kind) {
    return probeInWorker(kind, std::nullopt);
  });
  server.on<int64_t>("probe-cpu",
                     std::bind_front(probeInWorker, DeviceKind::Cpu));
  server.on<RunJob>("run", std::bind_front(runInWorker, std::ref(server)));
}
