//===- UOpFamily.cpp ------------------------------------------------------===//
//
// Groups of the uop dialect, as a kernel family.
//
//===----------------------------------------------------------------------===//

#include "KernelFamily.h"
#include "LoadedModel.h"
#include "RewriteBench/Check/Blame.h"
#include "RewriteBench/Schedule/Functions.h"
#include "Verify.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct UOpFamily : KernelFamily {
  StringRef name() const override { return "uop"; }

  StringRef defaultPipeline(Arm arm, StringRef stage) const override {
    constexpr PerArm<const char *> whole{"uop-lower-direct",
                                         "uop-graph-rewrite"};
    constexpr PerArm<const char *> views{"uop-views-direct",
                                         "uop-views-rewrite"};
    return (stage == "views" ? views : whole)[arm];
  }

  Error require(Feature) const override { return Error::success(); }

  Expected<Schedule> cut(ModuleOp module, Precision precision) const override {
    return scheduleModel(module, precision);
  }

  Expected<Schedule> restore(MLIRContext &context,
                             std::vector<Group> groups) const override {
    return scheduleSavedGroups(context, std::move(groups));
  }

  Error openInputs(Workload &workload, size_t number) const override {
    LoadedModel &model = workload.models[number];
    const LoadOptions &options = workload.options;
    if (options.trials || options.lowerWith || !options.sharedLibraries.empty())
      return makeError("--trials, --lower-with and --shared-libs are for "
                       "functions in other dialects, and '{0}' is in uop",
                       model.name);
    for (const Buffer &buffer : model.schedule.buffers)
      if (buffer.kind == Buffer::Kind::Input)
        model.inputs.push_back(buffer.name);
    // Files for inputs that this model lacks are left to other models.
    std::erase_if(model.data.inputs, [&](const auto &input) {
      return !llvm::is_contained(model.inputs, input.first);
    });
    return ModelData::open(model.schedule, model.data).takeError();
  }

  Expected<std::optional<DeviceKind>>
  deviceFor(std::optional<DeviceKind> asked) const override {
    return asked;
  }

  Error checkRunsOn(const LoadedModel &model, ArrayRef<size_t> groups,
                    const DeviceInfo &device,
                    const Setup &setup) const override {
    RB_TRY(model.checkLibraries(groups, device.kind, setup));
    return checkFits(bytesToCheck(model.schedule, groups), device);
  }

  void check(Comparison &comparison) const override {
    verifyModels(comparison);
  }
  void time(Comparison &comparison) const override { timeModels(comparison); }

  Group shrink(const Group &group, LoweringWorker &, const LoadOptions &,
               function_ref<bool(const Group &)> stillFails,
               Seconds limit) const override {
    return bench::shrink(group, stillFails, limit);
  }

  Expected<Reproduction> reproduce(const Group &group) const override {
    std::unique_ptr<MLIRContext> context = createContext();
    RB_TRY_ASSIGN(OwningOpRef<ModuleOp> model, modelOfGroup(*context, group));
    return Reproduction{printIR(*model), /*isFuzzed=*/true};
  }
};
} // namespace

const KernelFamily &KernelFamily::uopGroups() {
  static const UOpFamily family;
  return family;
}
