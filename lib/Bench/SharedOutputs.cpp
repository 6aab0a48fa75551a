#include "SharedOutputs.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral sharedRewrites = "(rewrites in shared helpers)";

/// Visits the number of each step, and the text after it. No line is empty.
static void forEachStepText(ArrayRef<Step> steps,
                            function_ref<void(size_t, StringRef)> visit) {
  std::vector<StringRef> lines;
  for (auto [number, step] : llvm::enumerate(steps)) {
    for (int64_t line : step.removed)
      lines[line] = {};
    std::vector<StringRef> before = std::exchange(lines, {});
    auto kept = llvm::make_filter_range(
        before, [](StringRef line) { return !line.empty(); });
    auto next = kept.begin();
    for (const Step::Line &added : step.added) {
      while (int64_t(lines.size()) < added.at)
        lines.push_back(*next++);
      lines.emplace_back(added.text);
    }
    lines.insert(lines.end(), next, kept.end());
    visit(number, llvm::join(lines, "\n"));
  }
}

static void shareSteps(TextSharer &sharer, std::vector<Step> &steps,
                       SharedConstants &constants) {
  std::vector<bool> changesOnlyShared;
  bool hasShared = false;
  std::string own;
  forEachStepText(steps, [&](size_t, StringRef text) {
    std::string before = std::exchange(own, sharer.ownPart(text));
    changesOnlyShared.push_back(own == before);
    hasShared |= own.size() != text.size();
  });
  if (!hasShared)
    return;

  auto joinsNext = [&](size_t number) {
    return number + 1 < steps.size() && changesOnlyShared[number] &&
           changesOnlyShared[number + 1] &&
           steps[number].pass == steps[number + 1].pass;
  };
  std::vector<Step> joined;
  std::string last;
  forEachStepText(steps, [&](size_t number, StringRef text) {
    if (joinsNext(number))
      return;
    std::string before = std::exchange(last, sharer.share(text, constants));
    Step &step = joined.emplace_back(diffLines(before, last));
    step.pass = steps[number].pass;
    step.rule = number > 0 && joinsNext(number - 1) ? sharedRewrites.str()
                                                    : steps[number].rule;
  });
  steps = std::move(joined);
}

void bench::shareOutputs(TextSharer &sharer, KernelResult &kernel,
                         Report &report) {
  SmallVector<StringRef, 2> outputs;
  for (Arm arm : bothArms)
    if (const std::optional<std::string> &ir = kernel.arms[arm].ir)
      outputs.push_back(*ir);
  sharer.beginKernel(outputs);

  SharedConstants &constants =
      report.constants ? *report.constants : report.constants.emplace();
  for (Arm arm : bothArms)
    if (std::optional<std::string> &ir = kernel.arms[arm].ir)
      ir = sharer.share(*ir, constants);
  if (kernel.steps)
    shareSteps(sharer, *kernel.steps, constants);
  if (constants.empty())
    report.constants.reset();
}

std::string bench::outputOf(const KernelResult &kernel, Arm arm,
                            const Report &report, const Workload &workload) {
  const std::string &ir = *kernel.arms[arm].ir;
  if (!report.constants)
    return ir;
  return abbreviateConstants(expandConstants(ir, *report.constants),
                             workload.constants);
}
