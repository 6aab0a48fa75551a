#include "RewriteBench/Execute/LoweringWorker.h"

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Rewrite/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;
using namespace mlir::bench;

namespace mlir::bench {
struct LoweringRequest {
  std::string pipeline, key;
  /// Left out if the worker has had it under this key.
  std::optional<std::string> ir;

  static void fields(auto &self, auto field) {
    field("pipeline", self.pipeline);
    field("key", self.key);
    field("ir", self.ir);
  }
};
} // namespace mlir::bench

//===----------------------------------------------------------------------===//
// The main process's side
//===----------------------------------------------------------------------===//

Error LoweringWorker::start() {
  sent.clear();
  RB_TRY_ASSIGN(worker, Worker::start(program));
  Error error = worker->call<bool>("setup", setup, Seconds(60)).takeError();
  if (!error)
    return Error::success();
  bool died = !worker->isAlive();
  stop();
  return died ? withContext("loading the plugins", std::move(error))
              : std::move(error);
}

template <typename Reply>
Expected<Reply> LoweringWorker::call(StringRef verb, StringRef pipeline,
                                     const Group *group) {
  if (!worker || !worker->isAlive())
    RB_TRY(start());
  LoweringRequest request{pipeline.str(), group ? group->key : ""};
  if (group && sent.insert(group->key).second)
    request.ir = group->ir;
  // The worker reports each run that ends, which restarts the timeout.
  return worker->call<Reply>(verb, request, group ? timeout : Seconds(60));
}

Error LoweringWorker::validate(StringRef pipeline) {
  return call<bool>("validate", pipeline, nullptr).takeError();
}

Expected<Lowered> LoweringWorker::lower(StringRef pipeline,
                                        const Group &group) {
  return call<Lowered>("lower", pipeline, &group);
}

Expected<double> LoweringWorker::time(StringRef pipeline, const Group &group) {
  return call<double>("time", pipeline, &group);
}

//===----------------------------------------------------------------------===//
// The worker's side
//===----------------------------------------------------------------------===//

namespace {
/// A context, with the groups and pipelines that have been parsed in it.
class Workspace {
public:
  explicit Workspace(const DialectRegistry &registry)
      : context(createContext(registry)) {}

  Expected<Pipeline *> pipeline(StringRef text) {
    if (!pipelines.contains(text)) {
      RB_TRY_ASSIGN(pipelines[text], Pipeline::parse(*context, text));
    }
    return &pipelines[text];
  }

  Expected<ModuleOp> group(StringRef key, StringRef ir) {
    OwningOpRef<ModuleOp> &module = groups[key];
    if (!module) {
      RB_TRY_ASSIGN(module, parseModule(*context, ir, "<group>"));
    }
    return *module;
  }

private:
  std::unique_ptr<MLIRContext> context;
  llvm::StringMap<OwningOpRef<ModuleOp>> groups;
  llvm::StringMap<Pipeline> pipelines;
};

class LoweringService {
public:
  explicit LoweringService(WorkerServer &server) : server(server) {}

  Expected<bool> setUp(const LoweringSetup &setup);
  Expected<bool> validate(const LoweringRequest &request) {
    RB_TRY(workspace->pipeline(request.pipeline).takeError());
    return true;
  }
  Expected<Lowered> lower(const LoweringRequest &request) {
    RB_TRY_ASSIGN(auto job, prepare(request));
    return job.first->lower(job.second);
  }
  Expected<double> time(const LoweringRequest &request);

private:
  Expected<std::pair<Pipeline *, ModuleOp>>
  prepare(const LoweringRequest &request);

  WorkerServer &server;
  bool cold = false;
  DialectRegistry registry;
  llvm::StringMap<std::string> texts;
  std::unique_ptr<Workspace> workspace;
};
} // namespace

Expected<bool> LoweringService::setUp(const LoweringSetup &setup) {
  cold = setup.cold;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  uop::registerPassesAndPipelines();
  for (const std::string &path : setup.dialectPlugins) {
    RB_TRY_ASSIGN(DialectPlugin plugin, DialectPlugin::load(path));
    plugin.registerDialectRegistryCallbacks(registry);
  }
  for (const std::string &path : setup.passPlugins) {
    RB_TRY_ASSIGN(PassPlugin plugin, PassPlugin::load(path));
    plugin.registerPassRegistryCallbacks();
  }
  workspace = std::make_unique<Workspace>(registry);
  return true;
}

Expected<std::pair<Pipeline *, ModuleOp>>
LoweringService::prepare(const LoweringRequest &request) {
  if (request.ir)
    texts[request.key] = *request.ir;
  if (cold)
    workspace = std::make_unique<Workspace>(registry);
  RB_TRY_ASSIGN(Pipeline * pipeline, workspace->pipeline(request.pipeline));
  RB_TRY_ASSIGN(ModuleOp group,
                workspace->group(request.key, texts[request.key]));
  return std::pair(pipeline, group);
}

Expected<double> LoweringService::time(const LoweringRequest &request) {
  RB_TRY_ASSIGN(auto job, prepare(request));
  auto [pipeline, group] = job;
  // Untimed runs come first, so that a sample does not depend on what ran
  // before it. A long run needs just one, and then restarts the timeout.
  constexpr int warmUps = 2;
  constexpr double longRunNs = 1e6;
  for (int run = 0; run < warmUps && !cold; ++run) {
    RB_TRY_ASSIGN(double time, pipeline->time(group));
    if (time > longRunNs) {
      server.sendEvent(nullptr);
      break;
    }
  }
  return pipeline->time(group);
}

void bench::serveLowering(WorkerServer &server) {
  auto service = std::make_shared<LoweringService>(server);
  server.on<LoweringSetup>("setup",
                           std::bind_front(&LoweringService::setUp, service));
  server.on<LoweringRequest>(
      "validate", std::bind_front(&LoweringService::validate, service));
  server.on<LoweringRequest>("lower",
                             std::bind_front(&LoweringService::lower, service));
  server.on<LoweringRequest>("time",
                             std::bind_front(&LoweringService::time, service));
}
