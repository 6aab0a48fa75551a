//===- FunctionFamily.cpp -------------------------------------------------===//
//
// Functions in other dialects than uop, as a kernel family.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "KernelFamily.h"
#include "RewriteBench/Schedule/Functions.h"
#include "RewriteBench/Support/Progress.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
struct FunctionFamily : KernelFamily {
  StringRef name() const override { return "functions"; }

  StringRef defaultPipeline(Arm arm, StringRef) const override {
    return arm == Arm::Baseline ? "" : "canonicalize,cse";
  }

  Error require(Feature feature) const override {
    constexpr std::array refusals{
        "only uop kernels can be timed, on the CPU or a GPU",
        "only uop kernels can be tuned, on the CPU or a GPU",
        "run takes a model in the uop dialect",
        "--emit llvm and --emit ptx take a model in the uop dialect"};
    return makeError("{0}", refusals[size_t(feature)]);
  }

  Expected<Schedule> cut(ModuleOp module, Precision) const override {
    return scheduleFunctions(module);
  }

  Expected<Schedule> restore(MLIRContext &,
                             std::vector<Group> groups) const override {
    return Schedule{.groups = std::move(groups)};
  }

  Expected<std::optional<DeviceKind>>
  deviceFor(std::optional<DeviceKind> asked) const override {
    if (asked.value_or(DeviceKind::Cpu) != DeviceKind::Cpu)
      return makeError(
          "functions in other dialects than uop run only on the CPU");
    return DeviceKind::Cpu;
  }

  Error checkRunsOn(const LoadedModel &, ArrayRef<size_t>, const DeviceInfo &,
                    const Setup &) const override {
    return Error::success();
  }

  void check(Comparison &comparison) const override;

  Group shrink(const Group &group, function_ref<bool(const Group &)>,
               Seconds) const override {
    return group;
  }

  Expected<Reproduction> reproduce(const Group &group) const override {
    return Reproduction{group.ir};
  }
};
} // namespace

void FunctionFamily::check(Comparison &comparison) const {
  Stopwatch stopwatch;
  Report &report = comparison.report;
  Judge judge = comparison.arms.judge(comparison.options.tolerance);
  comparison.forEachKernel(
      "checking", [&](KernelResult &kernel, const Group &group) {
        if (!kernel.error)
          kernel.check = judge.both(
              group, {*kernel.arms.baseline.ir, *kernel.arms.candidate.ir});
      });
  report.summary.modelCheck.reason = "each function is checked alone";
  if (report.models)
    for (ModelSummary &model : *report.models)
      model.modelCheck = report.summary.modelCheck;
  report.summary.seconds.compare = stopwatch.seconds();
}

const KernelFamily &KernelFamily::functions() {
  static const FunctionFamily family;
  return family;
}
