#include "LoadedModel.h"
#include "RewriteBench/Codegen/Backend.h"

using namespace mlir;
using namespace mlir::bench;

CompileOptions bench::compileOptionsOf(const Setup &setup) {
  return {setup.cacheDir, setup.cudaRoot};
}

void bench::warnIfUncached(const Setup &setup, Observer &observer) {
  if (Error error = checkCompileCache(compileOptionsOf(setup)))
    observer.onWarning("compiled kernels will not be kept: " +
                       toString(std::move(error)));
}

DeviceJob LoadedModel::jobOn(DeviceKind device, const Setup &setup) const {
  DeviceJob job{.device = device,
                .data = data,
                .compile = compileOptionsOf(setup),
                .precision = schedule.precision,
                .threads = setup.threads};
  if (tunedFor.value_or(device) == device)
    job.compile.actions = actions;
  if (module) {
    job.model = printIR(*module);
    return job;
  }
  std::vector<std::string> &names = job.savedNames.emplace();
  for (const Group &group : schedule.groups) {
    job.savedGroups.push_back(group.ir);
    names.push_back(group.name);
  }
  return job;
}

Error LoadedModel::checkLibraries(ArrayRef<size_t> groups, DeviceKind device,
                                  const Setup &setup) const {
  std::unique_ptr<Backend> backend = Backend::create({.kind = device});
  for (size_t index : groups)
    RB_TRY(withContext(schedule.groups[index].name,
                       backend->checkLibraries(schedule.groups[index].ir,
                                               compileOptionsOf(setup))));
  return Error::success();
}

Error bench::checkRunsOn(const Workload &workload, ArrayRef<size_t> selected,
                         const DeviceInfo &device) {
  for (auto [index, model] : llvm::enumerate(workload.models))
    if (std::vector<size_t> own = workload.narrow(selected, index);
        !own.empty())
      RB_TRY(workload.family().checkRunsOn(model, own, device,
                                           workload.options.setup));
  return Error::success();
}

Expected<DeviceChoice> bench::chooseDevice(const Workload &workload,
                                           ArrayRef<size_t> selected) {
  const Setup &setup = workload.options.setup;
  RB_TRY_ASSIGN(std::optional<DeviceKind> kind,
                workload.family().deviceFor(setup.device));
  return probeDevice(
      setup.program, kind,
      [&](const DeviceInfo &device) {
        return checkRunsOn(workload, selected, device);
      },
      setup.threads);
}
