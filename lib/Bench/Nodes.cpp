//===- Nodes.cpp ----------------------------------------------------------===//
//
// Timing the nodes of a schedule, in order.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "LoadedModel.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Analysis.h"

using namespace mlir;
using namespace mlir::bench;

/// Functions in other dialects have no order. Each use of one is a node.
static Schedule listUses(ArrayRef<Group> groups) {
  Schedule schedule;
  for (auto [index, group] : llvm::enumerate(groups)) {
    schedule.groups.push_back({group.name});
    for (const std::string &layer : group.layers)
      schedule.nodes.push_back({Node::Kind::Kernel, {}, index, layer});
  }
  return schedule;
}

static NodeResult describeNode(const Schedule &schedule, size_t index,
                               const Report &report,
                               const NodeOptions &options) {
  constexpr std::array kinds{"kernel", "parameter", "copy", "empty"};
  const Node &node = schedule.nodes[index];
  NodeResult result{int64_t(index), kinds[size_t(node.kind)], node.layer};
  PerArm<std::optional<Timing>> timings;
  if (node.kind == Node::Kind::Kernel)
    result.kernel = schedule.groups[node.group].name;
  else
    timings.baseline = timings.candidate =
        Timing::ofNothing(options.comparing.launches.timer);
  for (const KernelResult &kernel : report.kernels)
    for (Arm arm : bothArms)
      if (const std::optional<ArmRun> &run = kernel.arms[arm].run;
          run && kernel.name == result.kernel)
        timings[arm] = run->timing;
  if (const std::optional<Timing> &timing = timings[options.arms.back()]) {
    result.number = timing->number;
    result.repeatsNs = timing->repeatsNs();
  }
  if (options.arms.size() > 1 && timings.baseline)
    result.baselineRepeatsNs = timings.baseline->repeatsNs();
  return result;
}

Expected<Report> bench::timeNodes(const Workload &workload,
                                  const NodeOptions &options,
                                  Observer &observer) {
  Schedule uses = listUses(workload.groups);
  const Schedule &schedule =
      workload.family().runsAlone() ? uses : workload.models.front().schedule;
  const std::vector<Node> &nodes = schedule.nodes;
  const std::optional<size_t> &index = options.index;
  if (index && *index >= nodes.size())
    return makeError("--index {0} is out of range: the schedule has {1} nodes, "
                     "counted from 0",
                     *index, nodes.size());
  Phases phases{.timedArms = options.arms};
  if (index)
    phases.groups.emplace(nodes[*index].kind == Node::Kind::Kernel ? 1 : 0,
                          nodes[*index].group);
  RB_TRY_ASSIGN(Report report,
                runComparison(workload, options.comparing, phases, observer));

  std::vector<NodeResult> &results = report.nodes.emplace();
  for (size_t position = 0; position < nodes.size(); ++position) {
    NodeResult node = describeNode(schedule, position, report, options);
    bool isSelected =
        workload.options.kernelGlobs.empty() ||
        llvm::any_of(report.kernels, [&](const KernelResult &kernel) {
          return kernel.name == node.kernel;
        });
    if (isSelected && index.value_or(position) == position)
      results.push_back(std::move(node));
  }
  analyze(report);
  return report;
}
