#include "LoadedModel.h"

#include "RewriteBench/Execute/LoweringService.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Report/Saved.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Progress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

static Expected<DataOptions> collectDataOptions(const SessionOptions &options) {
  DataOptions data{options.recorded.weights, {}, options.seed};
  for (StringRef input : options.inputs) {
    auto [name, path] = input.split('=');
    if (path.empty())
      return makeError("bad value '{0}' for --input: expected NAME=FILE.npy",
                       input);
    if (!data.inputs.try_emplace(name.str(), path.str()).second)
      return makeError("--input {0} is given more than once", name);
  }
  return data;
}

/// Has `fill` set the module, or else the schedule, and does the rest.
static Expected<LoadedModel> load(StringRef name, const SessionOptions &options,
                                  function_ref<Error(LoadedModel &)> fill) {
  Stopwatch stopwatch;
  LoadedModel model{name.str()};
  RB_TRY(fill(model));
  if (model.module) {
    model.isForeign = isForeign(*model.module);
    RB_TRY_ASSIGN(model.schedule, model.isForeign
                                      ? scheduleFunctions(*model.module)
                                      : scheduleModel(*model.module));
  }
  model.scheduleSeconds = stopwatch.seconds();
  RB_TRY_ASSIGN(model.data, collectDataOptions(options));
  RB_TRY(ModelData::open(model.schedule, model.data).takeError());
  return model;
}

static Error fillFromReport(StringRef text, LoadedModel &model) {
  RB_TRY_ASSIGN(Report report, parseReport(text));
  llvm::sort(report.kernels, [](const KernelResult &a, const KernelResult &b) {
    return a.index < b.index;
  });
  std::vector<Group> groups;
  groups.reserve(report.kernels.size());
  for (const KernelResult &kernel : report.kernels)
    groups.push_back({kernel.name, kernel.key, kernel.ir, kernel.layers,
                      kernel.fusedLayers});
  model.name = report.model;
  model.batch = report.options.batch;
  model.savedPipelines = report.pipelines;
  if (!groups.empty()) {
    RB_TRY_ASSIGN(OwningOpRef<ModuleOp> first,
                  parseModule(*model.context, groups.front().ir, "<group>"));
    model.isForeign = !isKernelGroup(*first);
  }
  if (model.isForeign) {
    model.schedule.groups = std::move(groups);
    return Error::success();
  }
  return scheduleSavedGroups(*model.context, std::move(groups))
      .moveInto(model.schedule);
}

Expected<LoadedModel> bench::loadModelText(StringRef name, StringRef text,
                                           const SessionOptions &options) {
  std::string shown = name == "-" ? "<stdin>" : name.str();
  if (options.recorded.batch)
    return makeError("--batch is for built-in models; '{0}' has static shapes",
                     shown);
  text.consume_front("\xEF\xBB\xBF");
  bool isReport = name.ends_with(".json") || text.ltrim().starts_with("{\"");
  if (isReport && options.recorded.weights)
    return makeError("--weights needs a model; the kernels of a report run on "
                     "seeded inputs");
  DialectRegistry dialects;
  RB_TRY(registerDialects(dialects, options.recorded.dialectPlugins));
  return load(shown, options, [&](LoadedModel &model) {
    model.context->appendDialectRegistry(dialects);
    return isReport ? withContext("cannot read '" + shown + "'",
                                  fillFromReport(text, model))
                    : parseModule(*model.context, text, shown)
                          .moveInto(model.module);
  });
}

static Error unknownModel(StringRef name) {
  std::vector<std::string> names;
  for (const BuiltinModel &model : builtinModels())
    names.push_back(model.name.str());
  return makeError("'{0}' is neither a file nor a built-in model ({1}){2}",
                   name, llvm::join(names, ", "), suggestNearest(name, names));
}

Expected<LoadedModel>
bench::loadBuiltModel(StringRef name,
                      function_ref<OwningOpRef<ModuleOp>(MLIRContext &)> build,
                      const SessionOptions &options) {
  return load(name, options, [&](LoadedModel &model) {
    model.module = build(*model.context);
    return Error::success();
  });
}

Expected<LoadedModel> bench::loadModel(StringRef name,
                                       const SessionOptions &options) {
  if (const BuiltinModel *builtin = findBuiltinModel(name)) {
    int64_t batch = options.recorded.batch.value_or(builtin->defaultBatch);
    auto build = [&](MLIRContext &context) {
      return builtin->build(context, batch);
    };
    RB_TRY_ASSIGN(LoadedModel model, loadBuiltModel(name, build, options));
    model.batch = batch;
    return model;
  }
  if (name != "-" && name.find_first_of("./") == StringRef::npos &&
      !llvm::sys::fs::exists(name))
    return unknownModel(name);
  RB_TRY_ASSIGN(auto file, readFile(name));
  return loadModelText(name, file->getBuffer(), options);
}

std::vector<std::string> bench::splitInput(StringRef text) {
  std::vector<std::string> parts;
  std::string part;
  bool hasCode = false;
  size_t lines = 0;
  auto endPart = [&] {
    if (std::exchange(hasCode, false))
      parts.push_back(part);
    part.assign(lines, '\n');
  };
  for (StringRef line : llvm::split(text, '\n')) {
    ++lines;
    if (line.trim() == "// -----") {
      endPart();
      continue;
    }
    hasCode |= !line.trim().empty() && !line.trim().starts_with("//");
    part += (line + "\n").str();
  }
  endPart();
  return parts;
}

DeviceJob LoadedModel::jobOn(DeviceKind device,
                             const SessionOptions &options) const {
  DeviceJob job{.device = device, .data = data, .compile = options.compile};
  if (module)
    job.model = printIR(*module);
  else
    for (const Group &group : schedule.groups)
      job.savedGroups.push_back(group.ir);
  return job;
}
