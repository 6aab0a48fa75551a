#include "RewriteBench/Frontend/RandomGraph.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Check/Compare.h"
#include "RewriteBench/Execute/Build.h"
#include "RewriteBench/Execute/ModelRunner.h"
#include "RewriteBench/Support/Config.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::bench;

/// Runs random models under `pipelines`, against the unscheduled reference.
static void
checkRandomGraphs(DeviceKind kind, uint64_t firstSeed, int count,
                  const PerArm<StringRef> &pipelines,
                  const std::optional<Target> &target = std::nullopt) {
  std::unique_ptr<Device> device = must(openDevice(kind));
  std::unique_ptr<MLIRContext> context = createContext();
  int conclusive = 0;
  for (uint64_t seed = firstSeed; seed < firstSeed + count; ++seed) {
    OwningOpRef<ModuleOp> model = buildRandomGraph(*context, seed);
    ASSERT_TRUE(succeeded(verify(*model))) << "seed " << seed;
    Schedule schedule = must(scheduleModel(*model));
    ModelData data = must(ModelData::open(schedule, {.seed = seed}));
    ModelRunner runner = must(ModelRunner::create(*device, schedule, data));
    PerArm<std::vector<HostTensor>> outputs;
    for (Arm arm : bothArms) {
      Error error = runner.run([&](const Node &node,
                                   ArrayRef<DeviceTensor> tensors) {
        StringRef group = schedule.groups[node.group].ir;
        std::string kernel = lowerWith(*context, pipelines[arm], group).indexIr;
        BuiltArm built =
            must(buildGroups(GroupSource{group, {kernel}},
                             target.value_or(device->target()), {}))[0]
                .arms[0];
        if (!built.binary)
          return makeError("{0}", built.problem);
        cantFail(device->fill(tensors.front().span, poison[arm]));
        return runGuarded(*device, *must(device->load(*built.binary)), tensors);
      });
      ASSERT_EQ(toString(std::move(error)), "") << "seed " << seed << "\n"
                                                << printIR(*model);
      outputs[arm] = must(runner.readOutputs());
    }
    CheckResult result =
        must(compareModelOutputs(*model, schedule, data, outputs));
    EXPECT_NE(result.status, CheckStatus::Mismatch)
        << "seed " << seed << ": " << result.reason.value_or("") << "\n"
        << printIR(*model);
    conclusive += result.status == CheckStatus::Match ? 1 : 0;
  }
  EXPECT_GT(conclusive, count / 2);
}

TEST(RandomGraphs, BothArmsAreRightOnTheCpu) {
  checkRandomGraphs(DeviceKind::Cpu, 0, 150,
                    {"uop-lower-direct", "uop-graph-rewrite"});
}

TEST(RandomGraphs, BothArmsAreRightInTheSimulator) {
  checkRandomGraphs(DeviceKind::Sim, 1000, 60,
                    {"uop-lower-direct", "uop-graph-rewrite"});
}

TEST(RandomGraphs, TheDirectPassesFinishAnyMixture) {
  checkRandomGraphs(DeviceKind::Cpu, 2000, 60,
                    {"uop-simplify,uop-views-rewrite{disable=view-through-"
                     "reduce,view-into-const}",
                     "uop-views-rewrite{disable=view-of-view},uop-simplify"});
}

TEST(RandomGraphs, BothArmsAreRightWithNarrowVectors) {
  checkRandomGraphs(DeviceKind::Cpu, 3000, 40,
                    {"uop-lower-direct", "uop-graph-rewrite"},
                    Target{DeviceKind::Cpu, "generic", "", /*lanes=*/4,
                           /*vectorRegisters=*/16});
}
