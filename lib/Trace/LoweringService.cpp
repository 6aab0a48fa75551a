#include "RewriteBench/Trace/LoweringService.h"

#include "PassPlaces.h"
#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Rewrite/IncludeDirs.h"
#include "RewriteBench/Rewrite/Passes.h"
#include "RewriteBench/Rewrite/Rules.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/KeepAlive.h"
#include "Whereabouts.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/ADT/StringExtras.h"

#include <iostream>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

/// MLIR's own loader checks only the version of its plugin interface, and code
/// built for another LLVM can crash the moment that it is loaded.
template <typename Plugin>
static Expected<Plugin> loadPlugin(const std::string &path) {
  std::string own =
      formatStr("{0}.{1}", LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR);
  if (auto file = expectedToOptional(readFile(path, maxDataBytes))) {
    for (StringRef library : {"libMLIR.so.", "libLLVM.so.", "libLLVM-"}) {
      StringRef version =
          (*file)
              ->getBuffer()
              .split(library)
              .second
              .take_while([](char c) { return llvm::isDigit(c) || c == '.'; })
              .rtrim('.');
      if (!version.empty() && !StringRef(own).starts_with(version))
        return makeError(
            "the plugin '{0}' was built for LLVM {1}, and this is LLVM {2}",
            path, version, own);
    }
  }
  Expected<Plugin> plugin = Plugin::load(path);
  if (!plugin)
    return withContext("cannot load a plugin", plugin.takeError());
  return plugin;
}

Error bench::registerDialects(DialectRegistry &registry,
                              ArrayRef<std::string> plugins) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllGPUToLLVMIRTranslations(registry);
  for (const std::string &path : plugins) {
    RB_TRY_ASSIGN(DialectPlugin plugin, loadPlugin<DialectPlugin>(path));
    plugin.registerDialectRegistryCallbacks(registry);
  }
  return Error::success();
}

/// Sends standard output to memory, where `takeOutput` finds it.
static void captureOutput() {
  int file = memfd_create("stdout", MFD_CLOEXEC);
  dup2(file, STDOUT_FILENO);
  close(file);
}

static std::string takeOutput() {
  llvm::outs().flush();
  std::cout.flush();
  std::fflush(stdout);
  std::string start(256, '\0');
  start.resize(std::max<ssize_t>(
      pread(STDOUT_FILENO, start.data(), start.size(), 0), 0));
  if (!start.empty() && ftruncate(STDOUT_FILENO, 0) == 0)
    lseek(STDOUT_FILENO, 0, SEEK_SET);
  return start;
}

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
      hasResources |= definesResources(ir);
    }
    return *module;
  }

  /// Whether the group can be parsed in this context without changing its text.
  /// MLIR renames a resource whose name the context already has.
  bool admits(StringRef key, StringRef ir) const {
    return !hasResources || groups.contains(key) || !definesResources(ir);
  }

private:
  static bool definesResources(StringRef ir) {
    return ir.contains("dense_resource<") || ir.contains("dialect_resources:");
  }

  bool hasResources = false;
  std::unique_ptr<MLIRContext> context;
  llvm::StringMap<OwningOpRef<ModuleOp>> groups;
  llvm::StringMap<Pipeline> pipelines;
};

class LoweringService {
public:
  LoweringService(WorkerServer &server, const DialectRegistry &own)
      : server(server) {
    own.appendTo(registry);
  }

  Expected<bool> setUp(const LoweringSetup &setup);
  Expected<bool> validate(const LoweringRequest &request) {
    RB_TRY_ASSIGN(Pipeline * pipeline, workspace->pipeline(request.pipeline));
    RB_TRY(pipeline->initialize());
    return true;
  }
  Expected<std::string> spellOut(const LoweringRequest &request) {
    RB_TRY(workspace->pipeline(request.pipeline).takeError());
    return spellOutPipeline(request.pipeline);
  }
  Expected<std::string> expand(const LoweringRequest &request) {
    RB_TRY(workspace->pipeline(request.pipeline).takeError());
    return expandPipelines(request.pipeline);
  }
  Expected<Lowered> lower(const LoweringRequest &request);
  Expected<Ledger> profile(const LoweringRequest &request) {
    RB_TRY_ASSIGN(auto job, prepare(request));
    std::function<Error()> keepAlive = makeKeepAlive(server, Seconds(0.02));
    return job.first->profile(
        job.second, request.seconds.value_or(0),
        [&] { llvm::cantFail(keepAlive()); }, whereabouts.get());
  }
  Expected<Proofs> prove(const LoweringRequest &request) {
    RB_TRY_ASSIGN(auto job, prepare(request));
    Whereabouts::Clock clock(whereabouts.get(), Whereabouts::Clock::Restarted);
    return job.first->prove(job.second, request.seconds.value_or(1),
                            [&] { server.sendEvent(nullptr); });
  }

  Expected<std::vector<RuleInfo>>
  listRules(const std::vector<std::string> &files) const;
  const DialectRegistry &dialects() const { return registry; }
  Expected<double> time(const LoweringRequest &request);

private:
  Expected<std::pair<Pipeline *, ModuleOp>>
  prepare(const LoweringRequest &request);

  WorkerServer &server;
  bool cold = false;
  DialectRegistry registry;
  llvm::StringMap<std::string> texts;
  std::unique_ptr<Workspace> workspace;
  /// Null if the main process is of an older build, or its page cannot be
  /// opened.
  std::unique_ptr<Whereabouts> whereabouts;
};
} // namespace

Expected<bool> LoweringService::setUp(const LoweringSetup &setup) {
  cold = setup.cold;
  if (setup.whereaboutsFile)
    whereabouts = Whereabouts::open(*setup.whereaboutsFile);
  if (setup.memoryLimitBytes)
    WorkerServer::limitMemory(*setup.memoryLimitBytes);
  // A program's own main may have done this, and a pipeline must not be
  // registered twice.
  if (!PassPipelineInfo::lookup("sparsifier"))
    registerAllPasses();
  uop::registerPassesAndPipelines();
  RB_TRY(registerDialects(registry, setup.dialectPlugins));
  // Each context of this worker is made from the registry.
  if (setup.allowsUnregisteredDialects.value_or(false))
    registry.addExtension(+[](MLIRContext *context, BuiltinDialect *) {
      context->allowUnregisteredDialects();
    });
  if (setup.includeDirs)
    uop::registerIncludeDirs(registry, *setup.includeDirs);
  if (setup.constants)
    registerConstants(registry, *setup.constants);
  for (const std::string &path : setup.passPlugins) {
    RB_TRY_ASSIGN(PassPlugin plugin, loadPlugin<PassPlugin>(path));
    plugin.registerPassRegistryCallbacks();
  }
  workspace = std::make_unique<Workspace>(registry);
  captureOutput();
  return true;
}

Expected<std::vector<RuleInfo>>
LoweringService::listRules(const std::vector<std::string> &files) const {
  std::unique_ptr<MLIRContext> context = createContext(registry);
  RB_TRY_ASSIGN(uop::RuleSet rules, uop::collectRules(*context, files));
  std::vector<RuleInfo> list;
  for (const uop::Rule &rule : rules.all())
    list.push_back({rule.name, rule.equation, rule.family, rule.isOptIn()});
  return list;
}

Expected<std::pair<Pipeline *, ModuleOp>>
LoweringService::prepare(const LoweringRequest &request) {
  if (request.ir)
    texts[request.key] = *request.ir;
  // A group may clash with an earlier one, as over the name of an LLVM struct.
  if (cold || !workspace->admits(request.key, texts[request.key]) ||
      errorToBool(
          workspace->group(request.key, texts[request.key]).takeError()))
    workspace = std::make_unique<Workspace>(registry);
  RB_TRY_ASSIGN(Pipeline * pipeline, workspace->pipeline(request.pipeline));
  RB_TRY_ASSIGN(ModuleOp group,
                workspace->group(request.key, texts[request.key]));
  return std::pair(pipeline, group);
}

Expected<Lowered> LoweringService::lower(const LoweringRequest &request) {
  RB_TRY_ASSIGN(auto job, prepare(request));
  takeOutput();
  TraceOptions options{
      .recordSteps = request.steps.value_or(false),
      .onPass = [&](StringRef pass) { server.sendEvent(pass); },
      .takeOutput = takeOutput,
      .whereabouts = whereabouts.get(),
      .keepsTimeline = request.keepsTimeline.value_or(false),
      .stopAt = request.stopAt};
  RB_TRY_ASSIGN(Lowered lowered, job.first->lower(job.second, options));
  if (request.omitsCopy == true && lowered.indexIr == lowered.ir)
    lowered.indexIr.clear();
  return lowered;
}

Expected<double> LoweringService::time(const LoweringRequest &request) {
  RB_TRY_ASSIGN(auto job, prepare(request));
  auto [pipeline, group] = job;
  Whereabouts::Clock clock(whereabouts.get(), Whereabouts::Clock::Restarted);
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

std::shared_ptr<const DialectRegistry>
bench::serveLowering(WorkerServer &server) {
  return serveLowering(server, DialectRegistry());
}

std::shared_ptr<const DialectRegistry>
bench::serveLowering(WorkerServer &server, const DialectRegistry &own) {
  auto service = std::make_shared<LoweringService>(server, own);
  server.on<LoweringSetup>("setup",
                           std::bind_front(&LoweringService::setUp, service));
  server.on<LoweringRequest>(
      "validate", std::bind_front(&LoweringService::validate, service));
  server.on<LoweringRequest>(
      "spell_out", std::bind_front(&LoweringService::spellOut, service));
  server.on<LoweringRequest>(
      "expand", std::bind_front(&LoweringService::expand, service));
  server.on<LoweringRequest>("lower",
                             std::bind_front(&LoweringService::lower, service));
  server.on<LoweringRequest>("time",
                             std::bind_front(&LoweringService::time, service));
  server.on<LoweringRequest>(
      "profile", std::bind_front(&LoweringService::profile, service));
  server.on<LoweringRequest>("prove",
                             std::bind_front(&LoweringService::prove, service));
  server.on<std::vector<std::string>>(
      "rules", std::bind_front(&LoweringService::listRules, service));
  return {service, &service->dialects()};
}
