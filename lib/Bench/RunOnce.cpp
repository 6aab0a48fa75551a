//===- RunOnce.cpp --------------------------------------------------------===//
//
// Running a model once, on the user's inputs.
//
//===----------------------------------------------------------------------===//

#include "Arms.h"
#include "Expectation.h"
#include "LoadedModel.h"
#include "RewriteBench/Frontend/Npy.h"
#include "RewriteBench/Frontend/OutputNames.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Leftovers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

static Error missingInput(const LoadedModel &model, const Buffer &input) {
  bool isCache = StringRef(input.name).starts_with("past_key_values.") &&
                 llvm::is_contained(model.dimensions, "cache");
  return makeError("the input '{0}' ({1}) needs --input {0}=FILE.npy{2}",
                   input.name, input.spec.str(),
                   isCache ? "; --dim cache=0 starts from an empty cache" : "");
}

/// What is known before the run. Fails if an input lacks its file.
static Expected<RunOutcome> describeRun(const LoadedModel &model) {
  RunOutcome outcome{.unusedWeights = model.unusedWeights};
  for (const Buffer &buffer : model.schedule.buffers) {
    outcome.hasSeededWeights |= buffer.kind == Buffer::Kind::Parameter &&
                                !model.data.weights && !model.data.onnx;
    if (std::optional<int64_t> value = model.data.impliedValue(buffer))
      outcome.impliedInputs.emplace_back(buffer.name, *value);
    else if (buffer.kind == Buffer::Kind::Input && buffer.spec.elements() > 0 &&
             !model.data.inputs.contains(buffer.name))
      return missingInput(model, buffer);
  }
  for (auto [name, output] :
       llvm::zip_equal(outputNamesOf(*model.module), model.schedule.outputs))
    outcome.outputs.push_back({.name = name, .spec = output.spec});
  return outcome;
}

/// A file name made from `name`, which differs from all that are `taken`.
static std::string fileNameFor(StringRef name, llvm::StringSet<> &taken) {
  // File systems allow 255 bytes.
  constexpr size_t longest = 200;
  std::string stem = name.take_back(longest).str();
  for (char &letter : stem)
    if (!llvm::isAlnum(letter) && letter != '.' && letter != '-')
      letter = '_';
  std::string file = stem + ".npy";
  for (int ordinal = 2; !taken.insert(file).second; ++ordinal)
    file = formatStr("{0}.{1}.npy", stem, ordinal);
  return file;
}

/// Gradients go by their names, and other outputs by their places.
static Expected<std::vector<std::string>>
prepareOutputs(StringRef folder, ArrayRef<RunOutcome::Output> outputs,
               bool areGradients) {
  RB_TRY(createFolder(folder));
  std::vector<std::string> paths;
  llvm::StringSet<> taken;
  for (auto [index, output] : llvm::enumerate(outputs)) {
    SmallString<128> path = folder;
    llvm::sys::path::append(path, areGradients
                                      ? fileNameFor(output.name, taken)
                                      : formatStr("output_{0}.npy", index));
    paths.emplace_back(path);
  }
  return paths;
}

/// Writes the outputs to `paths`, and returns the device that computed them.
static Expected<DeviceInfo> runToFiles(const Workload &workload,
                                       const RunOnceOptions &options,
                                       ArrayRef<std::string> paths,
                                       Observer &observer) {
  const Setup &setup = workload.options.setup;
  const LoadedModel &model = workload.models.front();
  const Schedule &schedule = model.schedule;
  RB_TRY_ASSIGN(Arms arms, Arms::create(workload.options, workload.family(),
                                        options.arms));
  auto canRun = [&](const DeviceInfo &device) -> Error {
    RB_TRY(
        model.checkLibraries(llvm::to_vector(llvm::seq(schedule.groups.size())),
                             device.kind, setup));
    return checkFits(MemoryPlan(schedule).totalBytes(), device);
  };
  RB_TRY_ASSIGN(DeviceChoice device, probeDevice(setup.program, setup.device,
                                                 canRun, setup.threads));
  warnIfUncached(setup, observer);
  RunJob job{.job = model.jobOn(device.info.kind, setup), .outputPaths = paths};
  job.job.data.keepsPlaceholders = true;

  for (const Group &group : schedule.groups) {
    Lowered lowered;
    RB_TRY(withContext(group.name,
                       arms.lower(options.arm, group).moveInto(lowered)));
    job.kernels.push_back(lowered.indexIr);
  }
  arms.stop();
  RB_TRY_ASSIGN(auto fault, runModel(setup.program, job,
                                     Seconds(setup.kernelTimeoutSeconds)));
  if (fault)
    return makeError(FailureKind::KernelFault, "{0}", *fault);
  return device.info;
}

Expected<RunOutcome> bench::runOnce(const Workload &workload,
                                    const RunOnceOptions &options,
                                    Observer &observer) {
  const LoadedModel &model = workload.models.front();
  RB_TRY(workload.family().require(KernelFamily::Feature::WholeRuns));
  if (!model.module)
    return makeError("a report keeps kernels, not a model that can be run");
  RB_TRY_ASSIGN(RunOutcome outcome, describeRun(model));
  std::vector<Expectation> expectations;
  RB_TRY(withContext("--expect",
                     Expectation::readAll(options.expected, outcome.outputs)
                         .moveInto(expectations)));
  if (outcome.hasSeededWeights)
    observer.onWarning("there is no --weights, so the weights are seeded with "
                       "random values");

  std::optional<TemporaryFolder> scratch;
  if (!options.folder) {
    RB_TRY_ASSIGN(TemporaryFolder created, TemporaryFolder::create());
    scratch.emplace(std::move(created));
  }
  RB_TRY_ASSIGN(std::vector<std::string> paths,
                prepareOutputs(scratch ? scratch->path() : *options.folder,
                               outcome.outputs, workload.options.backward));
  InputFiles inputs = options.inputs;
  for (const Expectation &expectation : expectations)
    inputs.add(expectation.path);
  RB_TRY(inputs.checkOutputs(paths));
  RB_TRY_ASSIGN(outcome.device, runToFiles(workload, options, paths, observer));

  for (const Expectation &expectation : expectations) {
    RB_TRY_ASSIGN(HostTensor actual, readNpy(paths[expectation.output]));
    outcome.outputs[expectation.output].agreement =
        expectation.compare(actual.ref(), model.schedule, options.tolerance);
  }
  if (options.folder)
    for (auto [output, path] : llvm::zip_equal(outcome.outputs, paths))
      output.path = path;
  return outcome;
}
