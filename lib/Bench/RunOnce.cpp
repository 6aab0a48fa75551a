//===- RunOnce.cpp --------------------------------------------------------===//
//
// Running a model once, on the user's inputs.
//
//===----------------------------------------------------------------------===//

#include "Arms.h"
#include "LoadedModel.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Support/Files.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

static Error requireEveryInput(const LoadedModel &model) {
  for (const Buffer &buffer : model.schedule.buffers)
    if (buffer.kind == Buffer::Kind::Input &&
        !model.data.inputs.contains(buffer.name))
      return makeError("the input '{0}' ({1}) needs --input {0}=FILE.npy",
                       buffer.name, buffer.spec.str());
  return Error::success();
}

static Expected<std::vector<std::string>> prepareOutputs(StringRef folder,
                                                         size_t count) {
  RB_TRY(createFolder(folder));
  std::vector<std::string> paths;
  for (size_t index = 0; index < count; ++index) {
    SmallString<128> path = folder;
    llvm::sys::path::append(path, formatStr("output_{0}.npy", index));
    RB_TRY(checkWritable(paths.emplace_back(path)));
  }
  return paths;
}

Expected<RunOutcome> bench::runOnce(const Workload &workload,
                                    const ArmOptions &options, Arm arm,
                                    StringRef folder, Observer &observer) {
  const Setup &setup = workload.options.setup;
  const LoadedModel &model = workload.models.front();
  const Schedule &schedule = model.schedule;
  RB_TRY(workload.family().require(KernelFamily::Feature::WholeRuns));
  if (!model.module)
    return makeError("a report keeps kernels, not a model that can be run");
  RB_TRY(requireEveryInput(model));
  RB_TRY_ASSIGN(Arms arms,
                Arms::create(workload.options, workload.family(), options));
  auto canRun = [&](const DeviceInfo &device) -> Error {
    RB_TRY(
        model.checkLibraries(llvm::to_vector(llvm::seq(schedule.groups.size())),
                             device.kind, setup));
    return checkFits(MemoryPlan(schedule).totalBytes(), device);
  };
  RB_TRY_ASSIGN(DeviceChoice device, probeDevice(setup.program, setup.device,
                                                 canRun, setup.threads));
  warnIfUncached(setup, observer);
  RunJob job{model.jobOn(device.info.kind, setup)};
  job.job.data.keepsPlaceholders = true;
  RB_TRY_ASSIGN(job.outputPaths,
                prepareOutputs(folder, schedule.outputs.size()));

  for (const Group &group : schedule.groups) {
    Lowered lowered;
    RB_TRY(withContext(group.name, arms.lower(arm, group).moveInto(lowered)));
    job.kernels.push_back(lowered.indexIr);
  }
  arms.stop();
  RB_TRY_ASSIGN(auto fault, runModel(setup.program, job,
                                     Seconds(setup.kernelTimeoutSeconds)));
  if (fault)
    return makeError(FailureKind::KernelFault, "{0}", *fault);
  RunOutcome outcome{device.info};
  for (auto [path, output] : llvm::zip_equal(job.outputPaths, schedule.outputs))
    outcome.outputs.emplace_back(path, output.spec);
  return outcome;
}
