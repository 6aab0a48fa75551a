#include "RewriteBench/Frontend/RandomGraph.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Check/Compare.h"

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

    PerArm<std::vector<HostTensor>> outputs;
    for (Arm arm : bothArms) {
      Error error = runSchedule(*device, target.value_or(device->target()),
                                schedule, data, pipelines[arm], poison[arm])
                        .moveInto(outputs[arm]);
      ASSERT_EQ(toString(std::move(error)), "") << "seed " << seed << "\n"
                                                << printIR(*model);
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
