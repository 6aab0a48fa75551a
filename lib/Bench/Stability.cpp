#include "Stability.h"

#include "LoadedModel.h"
#include "RewriteBench/Support/Interruption.h"
#include "SharedOutputs.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::bench;

/// A kernel of this much text takes longer to parse than a worker to start.
static constexpr size_t largeKernelBytes = 1 << 20;

StabilityCheck::StabilityCheck(Comparison &comparison)
    : comparison(comparison) {
  const Workload &workload = comparison.workload;
  std::vector<int64_t> large;
  for (const KernelResult &kernel : comparison.report.kernels)
    if (kernel.ir.size() >= largeKernelBytes)
      large.push_back(kernel.index);
  if (large.empty() || llvm::hardware_concurrency().compute_thread_count() < 2)
    return;
  // Whatever fails here is left to `finish`, which has the machine to itself.
  early = std::async(
      std::launch::async, [&workload, large, &options = comparison.options] {
        Outputs outputs;
        std::optional<Arms> arms = expectedToOptional(
            Arms::create(workload.options, workload.family(), options.arms,
                         options.cold, workload.constants));
        for (int64_t index : large)
          for (Arm arm : bothArms) {
            if (!arms || arms->pipelines[arm].empty())
              continue;
            std::optional<Lowered> lowered =
                expectedToOptional(arms->lower(arm, workload.groups[index]));
            if (!lowered)
              return outputs;
            outputs[{index, arm}] = std::move(lowered->ir);
          }
        return outputs;
      });
}

void StabilityCheck::finish() {
  const Arms &arms = comparison.arms;
  arms.stop();
  Outputs outputs = early.valid() ? early.get() : Outputs();
  auto lowerAgain = [&](int64_t index, Arm arm) -> Expected<std::string> {
    if (auto found = outputs.extract({index, arm}))
      return std::move(found.mapped());
    RB_TRY_ASSIGN(Lowered lowered,
                  arms.lower(arm, comparison.workload.groups[index]));
    return std::move(lowered.ir);
  };
  for (KernelResult &kernel : comparison.report.kernels) {
    for (Arm arm : bothArms) {
      if (kernel.error || arms.pipelines[arm].empty())
        continue;
      Expected<std::string> again = lowerAgain(kernel.index, arm);
      if (isCutShort())
        return consumeError(again.takeError());
      if (!again)
        recordFailure(again.takeError(), kernel);
      else if (*again !=
               outputOf(kernel, arm, comparison.report, comparison.workload))
        kernel.instability = formatStr("the {0}'s output differs from run to "
                                       "run, and only one was checked",
                                       nameOf(arm));
    }
  }
}
