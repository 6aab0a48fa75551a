//===- Load.cpp -----------------------------------------------------------===//
//
// From what the user called MODEL to a workload.
//
//===----------------------------------------------------------------------===//

#include "Arms.h"
#include "Builtin.h"
#include "Reader.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Frontend/Backward.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Onnx/Import.h"
#include "RewriteBench/Report/Stored.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Progress.h"
#include "Split.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

/// Replaces the outputs of `model` with its gradients.
static Error turnBackward(LoadedModel &model) {
  if (!model.module || model.family != &KernelFamily::uopGroups())
    return makeError("--backward takes a whole model in the uop dialect, and "
                     "'{0}' is not one",
                     model.name);
  RB_TRY(validateGraph(*model.module));
  RB_TRY(withContext("cannot differentiate '" + model.name + "'",
                     differentiate(*model.module)));
  model.name += backwardSuffix;
  return Error::success();
}

/// Has `fill` set the module, or else the schedule, and does the rest.
static Expected<LoadedModel> loadWith(StringRef name,
                                      const LoadOptions &options,
                                      function_ref<Error(LoadedModel &)> fill) {
  Stopwatch stopwatch;
  LoadedModel model{name.str()};
  model.data = {options.weights, options.inputs, options.seed};
  RB_TRY(fill(model));
  if (options.backward)
    RB_TRY(turnBackward(model));
  Precision precision = options.precision.value_or(Precision::F32);
  if (model.module) {
    RB_TRY_ASSIGN(model.schedule,
                  model.family == &KernelFamily::functions()
                      ? scheduleFunctions(*model.module, model.constants)
                      : model.family->cut(*model.module, precision));
  }
  if (model.schedule.precision != precision)
    return makeError(
        "--precision takes a model in the uop dialect, and '{0}' is not one",
        name);
  model.scheduleSeconds = stopwatch.seconds();
  return model;
}

static Error checkOptionsApply(ArrayRef<LoadedModel> models,
                               const LoadOptions &options) {
  std::vector<std::string> dimensions, inputs;
  for (const LoadedModel &model : models) {
    llvm::append_range(dimensions, model.dimensions);
    llvm::append_range(inputs, model.inputs);
  }
  if (options.batch &&
      llvm::none_of(models, std::mem_fn(&LoadedModel::takesBatch)))
    return makeError(
        "--batch is for built-in and ONNX models; '{0}' has static shapes",
        models.front().name);
  StringRef lacks =
      models.size() == 1 ? "the model has no" : "no model has the";
  for (const auto &[name, extent] : options.dimensions)
    if (!llvm::is_contained(dimensions, name))
      return makeError("--dim: {0} dimension '{1}'{2}", lacks, name,
                       suggestNearest(name, dimensions));
  for (const auto &[name, path] : options.inputs)
    if (!llvm::is_contained(inputs, name))
      return makeError("{0} input '{1}'{2}", lacks, name,
                       suggestNearest(name, inputs));
  return Error::success();
}

static Expected<Workload> gather(std::vector<LoadedModel> models,
                                 const LoadOptions &options,
                                 Observer &observer) {
  Workload workload(std::move(models), options);
  for (size_t model = 0; model < workload.models.size(); ++model)
    RB_TRY(workload.family().openInputs(workload, model));
  RB_TRY(checkOptionsApply(workload.models, options));
  for (const LoadedModel &model : workload.models)
    for (const std::string &warning : model.warnings)
      observer.onWarning(warning);
  if (options.tuned)
    RB_TRY(findTunedActions(workload, observer));
  return workload;
}

static Expected<Workload> gather(Expected<LoadedModel> model,
                                 const LoadOptions &options,
                                 Observer &observer) {
  std::vector<LoadedModel> models;
  RB_TRY_ASSIGN(models.emplace_back(), std::move(model));
  return gather(std::move(models), options, observer);
}

Expected<LoadedModel> bench::loadIR(StringRef name, StringRef text,
                                    const LoadOptions &options,
                                    LoweringWorker &worker) {
  return loadWith(name, options, [&](LoadedModel &model) {
    return readIR(text, options, worker, model);
  });
}

/// Lit tests often hold several modules, which clash if they are read as one.
static Expected<LoadedModel> orSuggestSplitting(Expected<LoadedModel> model,
                                                StringRef text) {
  if (model || isCutShort() || splitInput(text).size() < 2)
    return model;
  auto [failure, message] = takeFailure(model.takeError());
  return makeError(failure,
                   "{0}\nThe parts between the '// -----' lines were read as "
                   "one module; --split-input-file reads each by itself.",
                   message);
}

static Expected<LoadedModel> loadFromText(StringRef name, StringRef text,
                                          const LoadOptions &options,
                                          LoweringWorker &worker) {
  std::string shown = name == "-" ? "<stdin>" : name.str();
  if (!name.ends_with(".json") && !text.ltrim().starts_with("{\""))
    return orSuggestSplitting(loadIR(shown, text, options, worker), text);
  if (options.weights)
    return makeError("--weights needs a model; the kernels of a report run on "
                     "seeded inputs");
  return loadWith(shown, options, [&](LoadedModel &model) {
    return withContext("cannot read '" + shown + "'",
                       readSavedKernels(text, options, worker, model));
  });
}

Expected<Workload> bench::loadText(StringRef name, StringRef text,
                                   const LoadOptions &options,
                                   Observer &observer) {
  LoweringWorker worker = createWorker(options.setup, options.setup.program);
  return gather(loadFromText(name, text, options, worker), options, observer);
}

Expected<Workload> bench::loadGroups(StringRef name, const KernelFamily &family,
                                     std::vector<Group> groups,
                                     const SharedConstants &constants,
                                     const LoadOptions &options) {
  auto fill = [&](LoadedModel &model) {
    model.family = &family;
    for (const Group &group : groups)
      collectConstants(group.ir, constants, model.constants);
    return family.restore(*model.context, std::move(groups))
        .moveInto(model.schedule);
  };
  return gather(loadWith(name, options, fill), options, Observer::none());
}

static Error unknownModel(StringRef name) {
  std::vector<std::string> names;
  for (const BuiltinModel &model : builtinModels())
    names.push_back(model.name.str());
  return makeError("'{0}' is neither a file nor a built-in model ({1}){2}",
                   name, llvm::join(names, ", "), suggestNearest(name, names));
}

Expected<Workload>
bench::loadBuilt(StringRef name,
                 function_ref<OwningOpRef<ModuleOp>(MLIRContext &)> build,
                 const LoadOptions &options, Observer &observer) {
  auto fill = [&](LoadedModel &model) {
    model.module = build(*model.context);
    return Error::success();
  };
  return gather(loadWith(name, options, fill), options, observer);
}

static Error fillFromOnnx(const LoadOptions &options, LoadedModel &model) {
  model.batch = options.batch;
  model.takesBatch = true;
  model.data.onnx = model.name;
  RB_TRY_ASSIGN(
      ImportedModel imported,
      importOnnx(*model.context, model.name,
                 {model.batch, options.dimensions, model.data.inputs}));
  model.module = std::move(imported.module);
  model.dimensions = std::move(imported.dimensions);
  return Error::success();
}

static Expected<LoadedModel>
loadNamed(StringRef name, const LoadOptions &options, LoweringWorker &worker) {
  if (const BuiltinModel *builtin = findBuiltinModel(name))
    return loadWith(name, options, [&](LoadedModel &model) {
      return fillFromBuiltin(*builtin, options, model);
    });
  if (name.ends_with_insensitive(".onnx"))
    return loadWith(name, options, [&](LoadedModel &model) {
      return fillFromOnnx(options, model);
    });
  if (name != "-" && name.find_first_of("./") == StringRef::npos &&
      !llvm::sys::fs::exists(name))
    return unknownModel(name);
  RB_TRY_ASSIGN(std::string text, readText(name));
  return loadFromText(name, text, options, worker);
}

Expected<std::vector<std::string>>
bench::expandFolders(ArrayRef<std::string> names) {
  std::vector<std::string> expanded;
  for (const std::string &name : names) {
    bool isFolder =
        !findBuiltinModel(name) && llvm::sys::fs::is_directory(name);
    RB_TRY_ASSIGN(std::vector<std::string> files,
                  isFolder ? listFolder(name, {".mlir"}) : std::vector{name});
    llvm::append_range(expanded, files);
  }
  return expanded;
}

/// Fails if `model` cannot be in one run with `models`.
static Error addModel(LoadedModel model, std::vector<LoadedModel> &models) {
  for (const LoadedModel &earlier : models) {
    if (earlier.name == model.name)
      return makeError("'{0}' is given twice", model.name);
    if (earlier.family != model.family)
      return makeError("'{0}' and '{1}' cannot share pipelines: only one is "
                       "in the uop dialect",
                       earlier.name, model.name);
  }
  models.push_back(std::move(model));
  return Error::success();
}

static Error checkModelCount(size_t count, const LoadOptions &options) {
  if (count == 0)
    return makeError("there is no model to load");
  if (count > 1 && options.weights)
    return makeError("--weights takes one model, not {0}", count);
  return Error::success();
}

Expected<Workload> bench::load(ArrayRef<std::string> names,
                               const LoadOptions &options, Observer &observer) {
  Abandonable loading;
  RB_TRY_ASSIGN(std::vector<std::string> expanded, expandFolders(names));
  RB_TRY(checkModelCount(expanded.size(), options));
  LoweringWorker worker = createWorker(options.setup, options.setup.program);
  std::vector<LoadedModel> models;
  for (const std::string &name : expanded) {
    RB_TRY_ASSIGN(LoadedModel model, loadNamed(name, options, worker));
    RB_TRY(addModel(std::move(model), models));
  }
  RB_TRY_ASSIGN(Workload workload,
                gather(std::move(models), options, observer));
  if (names != ArrayRef(expanded))
    workload.name = nameOfInputs(names);
  return workload;
}

Expected<std::vector<std::string>> bench::readParts(StringRef path) {
  Abandonable reading;
  RB_TRY_ASSIGN(std::string text, readText(path));
  std::vector<std::string> parts = splitInput(text);
  if (parts.empty())
    return makeError("'{0}' holds no model", path);
  return parts;
}

Expected<Workload> bench::loadParts(ArrayRef<std::string> names,
                                    const LoadOptions &options,
                                    function_ref<void(Error)> onBadPart,
                                    Observer &observer) {
  Abandonable loading;
  RB_TRY_ASSIGN(std::vector<std::string> paths, expandFolders(names));
  LoweringWorker worker = createWorker(options.setup, options.setup.program);
  std::vector<LoadedModel> models;
  for (const std::string &path : paths) {
    Expected<std::vector<std::string>> parts = readParts(path);
    if (!parts) {
      onBadPart(parts.takeError());
      continue;
    }
    for (auto [index, part] : llvm::enumerate(*parts)) {
      Expected<LoadedModel> model = loadFromText(path, part, options, worker);
      if (!model) {
        if (isCutShort())
          return model.takeError();
        onBadPart(model.takeError());
        continue;
      }
      if (parts->size() > 1)
        model->name += formatStr(" (part {0})", index + 1);
      RB_TRY(addModel(std::move(*model), models));
    }
  }
  RB_TRY(checkModelCount(models.size(), options));
  RB_TRY_ASSIGN(Workload workload,
                gather(std::move(models), options, observer));
  workload.name = nameOfInputs(names);
  return workload;
}
