//===- TunedActions.cpp ---------------------------------------------------===//
//
// `--tuned`: finding the actions that a search stored.
//
//===----------------------------------------------------------------------===//

#include "LoadedModel.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::bench;

Expected<TuningCache> bench::openTuningCache(const Setup &setup,
                                             Observer &observer) {
  if (!setup.tuningCache && setup.cacheDir.empty())
    return makeError("there is no cache folder; give --tuning-cache FILE");
  return TuningCache::open(setup.tuningCachePath(), [&](StringRef message) {
    observer.onWarning(message);
  });
}

/// For each kernel, the first of `entries` that suits it wins.
static Error takeActions(ArrayRef<TuningEntry> entries,
                         const DeviceInfo &device, LoadedModel &model,
                         Observer &observer) {
  model.tunedFor = device.kind;
  llvm::StringMap<StringRef> actionsOfKey;
  for (const TuningEntry &entry : entries)
    if (entry.key.device == device.name &&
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
    observer.onWarning(formatStr(
        "{0} of the {1} kernels of {2} are not tuned for {3}, and "
        "have the default actions",
        missing, model.schedule.groups.size(), model.name, device.name));
  return Error::success();
}

Error bench::findTunedActions(Workload &workload, Observer &observer) {
  const Setup &setup = workload.options.setup;
  RB_TRY_ASSIGN(std::vector<size_t> selected, workload.select());
  RB_TRY_ASSIGN(std::optional<DeviceKind> kind,
                workload.family().deviceFor(setup.device));
  // Only an automatic choice of CUDA can fall back to the CPU. Any other
  // problem is reported when kernels run.
  auto canRun = [&](const DeviceInfo &info) {
    return kind || info.kind != DeviceKind::Cuda
               ? Error::success()
               : checkRunsOn(workload, selected, info);
  };
  RB_TRY_ASSIGN(DeviceChoice device,
                probeDevice(setup.program, kind, canRun, setup.threads));
  std::vector<TuningEntry> entries;
  if (llvm::sys::fs::exists(setup.tuningCachePath())) {
    RB_TRY_ASSIGN(TuningCache cache, openTuningCache(setup, observer));
    RB_TRY_ASSIGN(entries, cache.list());
  }
  // The latest code generator's come first, and of those the widest beam's. An
  // earlier one's actions are still better than none.
  llvm::sort(entries, [](const TuningEntry &a, const TuningEntry &b) {
    return std::tie(a.key.version, a.key.beam, a.key.maxBlocks) >
           std::tie(b.key.version, b.key.beam, b.key.maxBlocks);
  });
  for (LoadedModel &model : workload.models)
    RB_TRY(takeActions(entries, device.info, model, observer));
  return Error::success();
}
