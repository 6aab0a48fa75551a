#include "LoadedModel.h"

#include "Commands.h"
#include "RewriteBench/Check/Check.h"
#include "RewriteBench/Codegen/Backend.h"
#include "RewriteBench/Execute/LoweringService.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Onnx/Import.h"
#include "RewriteBench/Report/Saved.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Progress.h"
#include "Workload.h"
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

static std::vector<std::string> inputNamesOf(const LoadedModel &model) {
  std::vector<std::string> names;
  for (const Buffer &buffer : model.schedule.buffers)
    if (buffer.kind == Buffer::Kind::Input)
      names.push_back(buffer.name);
  return names;
}

static Error findTunedActions(const SessionOptions &options,
                              LoadedModel &model) {
  RB_TRY_ASSIGN(
      DeviceChoice device,
      probeDevice(options.program, options.device, [&](const DeviceInfo &info) {
        // Only CUDA can be passed over. What else is wrong is found later.
        return options.device || info.kind != DeviceKind::Cuda
                   ? Error::success()
                   : model.checkRunsOn(info, options);
      }));
  model.tunedFor = device.info.kind;
  std::vector<TuningEntry> entries;
  if (llvm::sys::fs::exists(options.tuningCachePath())) {
    RB_TRY_ASSIGN(TuningCache cache, options.openTuningCache());
    RB_TRY_ASSIGN(entries, cache.list());
  }
  // The latest code generator's come first, and of those the widest beam's. An
  // earlier one's actions are still better than none.
  llvm::sort(entries, [](const TuningEntry &a, const TuningEntry &b) {
    return std::tie(a.key.version, a.key.beam, a.key.maxBlocks) >
           std::tie(b.key.version, b.key.beam, b.key.maxBlocks);
  });
  llvm::StringMap<StringRef> actionsOfKey;
  for (const TuningEntry &entry : entries)
    if (entry.key.device == device.info.name &&
        entry.key.precision == nameOf(model.schedule.precision))
      actionsOfKey.try_emplace(entry.key.kernel, entry.actions);
  for (const Group &group : model.schedule.groups) {
    std::string key = group.key;
    if (!actionsOfKey.contains(key) &&
        model.schedule.precision == Precision::TF32)
      RB_TRY(keyWithoutTf32Buffers(*model.context, group).moveInto(key));
    if (auto found = actionsOfKey.find(key); found != actionsOfKey.end())
      model.actions[group.key] = found->second;
  }
  if (size_t missing = model.schedule.groups.size() - model.actions.size();
      missing > 0)
    warn(formatStr("{0} of the {1} kernels of {2} are not tuned for {3}, and "
                   "have the default actions",
                   missing, model.schedule.groups.size(), model.name,
                   device.info.name));
  return Error::success();
}

/// Has `fill` set the module, or else the schedule, and does the rest. Files
/// for inputs that the model lacks are left to other models.
static Expected<LoadedModel> load(StringRef name, const SessionOptions &options,
                                  function_ref<Error(LoadedModel &)> fill) {
  Stopwatch stopwatch;
  LoadedModel model{name.str()};
  RB_TRY_ASSIGN(model.data, collectDataOptions(options));
  RB_TRY(fill(model));
  Precision precision = options.recorded.precision.value_or(Precision::F32);
  if (model.module) {
    model.isForeign = isForeign(*model.module);
    RB_TRY_ASSIGN(model.schedule,
                  model.isForeign ? scheduleFunctions(*model.module)
                                  : scheduleModel(*model.module, precision));
  }
  if (model.schedule.precision != precision)
    return makeError(
        "--precision takes a model in the uop dialect, and '{0}' is not one",
        name);
  model.scheduleSeconds = stopwatch.seconds();
  std::erase_if(model.data.inputs,
                [names = inputNamesOf(model)](const auto &input) {
                  return !llvm::is_contained(names, input.first);
                });
  RB_TRY(ModelData::open(model.schedule, model.data).takeError());
  if (options.recorded.tuned)
    RB_TRY(findTunedActions(options, model));
  return model;
}

static Error checkOptionsApply(ArrayRef<LoadedModel> models,
                               const SessionOptions &options) {
  std::vector<std::string> dimensions, inputs;
  for (const LoadedModel &model : models) {
    llvm::append_range(dimensions, model.dimensions);
    llvm::append_range(inputs, inputNamesOf(model));
  }
  if (options.recorded.batch &&
      llvm::none_of(models, std::mem_fn(&LoadedModel::takesBatch)))
    return makeError(
        "--batch is for built-in and ONNX models; '{0}' has static shapes",
        models.front().name);
  StringRef lacks =
      models.size() == 1 ? "the model has no" : "no model has the";
  for (const auto &[name, extent] : options.dimensions())
    if (!llvm::is_contained(dimensions, name))
      return makeError("--dim: {0} dimension '{1}'{2}", lacks, name,
                       suggestNearest(name, dimensions));
  for (StringRef input : options.inputs)
    if (StringRef name = input.split('=').first;
        !llvm::is_contained(inputs, name))
      return makeError("{0} input '{1}'{2}", lacks, name,
                       suggestNearest(name, inputs));
  return Error::success();
}

static Expected<LoadedModel> alone(Expected<LoadedModel> model,
                                   const SessionOptions &options) {
  if (model)
    RB_TRY(checkOptionsApply(*model, options));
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

static Expected<LoadedModel> loadText(StringRef name, StringRef text,
                                      const SessionOptions &options) {
  std::string shown = name == "-" ? "<stdin>" : name.str();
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

Expected<LoadedModel> bench::loadModelText(StringRef name, StringRef text,
                                           const SessionOptions &options) {
  return alone(loadText(name, text, options), options);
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
  auto fill = [&](LoadedModel &model) {
    model.module = build(*model.context);
    return Error::success();
  };
  return alone(load(name, options, fill), options);
}

static Error fillFromBuiltin(const BuiltinModel &builtin,
                             const SessionOptions &options,
                             LoadedModel &model) {
  int64_t batch = options.recorded.batch.value_or(builtin.defaultBatch);
  std::map<std::string, int64_t> given = options.dimensions();
  SmallVector<int64_t> extents;
  for (const Dimension &dimension : builtin.dimensions) {
    const std::string &name = model.dimensions.emplace_back(dimension.name);
    extents.push_back(
        given.try_emplace(name, dimension.byDefault).first->second);
    if (extents.back() < 1 || extents.back() > dimension.most)
      return makeError("the {0} of {1} must be from 1 to {2}, not {3}", name,
                       builtin.name, dimension.most, extents.back());
  }
  model.batch = batch;
  model.takesBatch = true;
  model.module = extents.empty()
                     ? builtin.build(*model.context, batch)
                     : builtin.buildSized(*model.context, batch, extents);
  return Error::success();
}

static Error fillFromOnnx(const SessionOptions &options, LoadedModel &model) {
  model.batch = options.recorded.batch;
  model.takesBatch = true;
  model.data.onnx = model.name;
  RB_TRY_ASSIGN(
      ImportedModel imported,
      importOnnx(*model.context, model.name,
                 {model.batch, options.dimensions(), model.data.inputs}));
  model.module = std::move(imported.module);
  model.dimensions = std::move(imported.dimensions);
  return Error::success();
}

static Expected<LoadedModel> loadNamed(StringRef name,
                                       const SessionOptions &options) {
  if (const BuiltinModel *builtin = findBuiltinModel(name))
    return load(name, options, [&](LoadedModel &model) {
      return fillFromBuiltin(*builtin, options, model);
    });
  if (name.ends_with_insensitive(".onnx"))
    return load(name, options, [&](LoadedModel &model) {
      return fillFromOnnx(options, model);
    });
  if (name != "-" && name.find_first_of("./") == StringRef::npos &&
      !llvm::sys::fs::exists(name))
    return unknownModel(name);
  RB_TRY_ASSIGN(auto file, readFile(name));
  return loadText(name, file->getBuffer(), options);
}

Expected<LoadedModel> bench::loadModel(StringRef name,
                                       const SessionOptions &options) {
  return alone(loadNamed(name, options), options);
}

Expected<std::vector<LoadedModel>>
bench::loadModels(ArrayRef<std::string> names, const SessionOptions &options) {
  if (names.size() > 1 && options.recorded.weights)
    return makeError("--weights takes one model, not {0}", names.size());
  std::vector<LoadedModel> models;
  for (const std::string &name : names) {
    RB_TRY_ASSIGN(LoadedModel model, loadNamed(name, options));
    for (const LoadedModel &earlier : models) {
      if (earlier.name == model.name)
        return makeError("'{0}' is given twice", model.name);
      if (earlier.isForeign != model.isForeign)
        return makeError("'{0}' and '{1}' cannot share pipelines: only one is "
                         "in the uop dialect",
                         earlier.name, model.name);
    }
    models.push_back(std::move(model));
  }
  RB_TRY(checkOptionsApply(models, options));
  return models;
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
  DeviceJob job{.device = device,
                .data = data,
                .compile = options.compile,
                .precision = schedule.precision};
  if (tunedFor.value_or(device) == device)
    job.compile.actions = actions;
  if (module)
    job.model = printIR(*module);
  else
    for (const Group &group : schedule.groups)
      job.savedGroups.push_back(group.ir);
  return job;
}

Error LoadedModel::checkRunsOn(const DeviceInfo &device,
                               const SessionOptions &options,
                               ArrayRef<size_t> groups, uint64_t bytes) const {
  std::unique_ptr<Backend> backend = Backend::create({.kind = device.kind});
  for (size_t index : groups)
    RB_TRY(withContext(
        schedule.groups[index].name,
        backend->checkLibraries(schedule.groups[index].ir, options.compile)));
  return checkFits(bytes, device);
}

Error LoadedModel::checkRunsOn(const DeviceInfo &device,
                               const SessionOptions &options) const {
  if (isForeign)
    return Error::success();
  // The kernels that --kernel names may all belong to other models.
  std::vector<size_t> groups =
      expectedToOptional(Workload(*this).select(options.recorded.kernelGlobs))
          .value_or(std::vector<size_t>());
  return checkRunsOn(device, options, groups, bytesToCheck(schedule, groups));
}
