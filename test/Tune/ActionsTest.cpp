//===- ActionsTest.cpp ----------------------------------------------------===//
//
// Any legal sequence of actions keeps a kernel's result.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Codegen/Actions.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Tune/SearchSpace.h"

using namespace mlir;
using namespace mlir::bench;

static OwningOpRef<ModuleOp> buildProducts(MLIRContext &context,
                                           Chooser &choose) {
  Network net(context);
  Tensor x = net.input("x", {choose.between(1, 2), choose.between(2, 5),
                             choose.between(4, 7), 6});
  x = relu(conv2d(net / "first", x, 8 * choose.between(1, 3),
                  {3, choose.between(1, 2)}));
  x = conv2d(net / "second", x, choose.between(5, 70),
             {choose.between(0, 1) * 2 + 1});
  Tensor a =
      net.input("a", {2, choose.between(2, 40), 4 * choose.between(5, 40)});
  return net.finish(
      {x, matmul(a, net.input("b", {2, a.dim(2), choose.between(2, 40)})),
       linear(net / "fc", a, choose.between(2, 20))});
}

/// A random walk through the search's own moves, which stays legal.
static std::string walk(const SearchSpace &space, Chooser &choose) {
  std::string actions = choose.oneIn(3) ? "" : space.starts().front();
  for (int64_t steps = choose.between(1, 5); steps > 0; --steps) {
    std::map<std::string, std::vector<std::string>> byKind;
    for (const std::string &next : space.neighbours(actions))
      if (std::optional<Candidate> candidate = space.describe(next);
          candidate && candidate->upcast <= 64)
        byKind
            [StringRef(next).substr(next.rfind(',') + 1).split(':').first.str()]
                .push_back(next);
    if (byKind.empty())
      break;
    const auto &moves =
        std::next(byKind.begin(), choose.between(0, int64_t(byKind.size()) - 1))
            ->second;
    actions = moves[choose.between(0, int64_t(moves.size()) - 1)];
  }
  return actions;
}

static void checkGroup(Device &device, const Schedule &schedule, size_t index,
                       const std::string &actions) {
  const Group &group = schedule.groups[index];
  SCOPED_TRACE(group.name + " with " + actions);
  Expected<CheckResult> result = checkArms(
      device, schedule, index, buildArms(group, device.target(), actions));
  ASSERT_TRUE(bool(result)) << toString(result.takeError());
  const CheckResult &check = *result;
  EXPECT_NE(check.status, CheckStatus::Mismatch) << check.reason.value_or("");
}

/// Returns the kinds of action that were tried.
static std::set<Action::Kind> checkWalks(DeviceKind kind, uint64_t seeds) {
  std::unique_ptr<Device> device = must(openDevice(kind));
  std::unique_ptr<MLIRContext> context = createContext();
  std::set<Action::Kind> tried;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    Chooser choose(seed);
    bool isRandom = seed % 3 == 2;
    OwningOpRef<ModuleOp> model = isRandom ? buildRandomGraph(*context, seed, 3)
                                           : buildProducts(*context, choose);
    Schedule schedule = must(
        scheduleModel(*model, isRandom ? Precision::F32 : Precision(seed % 4)));
    for (size_t index = 0; index < schedule.groups.size(); ++index) {
      std::string actions =
          walk(*must(SearchSpace::create(schedule.groups[index].ir,
                                         device->target(), /*pads=*/true)),
               choose);
      for (const Action &action : must(parseActions(actions)))
        tried.insert(action.kind);
      checkGroup(*device, schedule, index, actions);
    }
  }
  return tried;
}

TEST(Actions, AnyLegalSequenceKeepsTheResultOnTheCpu) {
  EXPECT_EQ(checkWalks(DeviceKind::Cpu, 18).size(), 10U);
}

TEST(Actions, AnyLegalSequenceKeepsTheResultInTheSimulator) {
  EXPECT_EQ(checkWalks(DeviceKind::Sim, 18).size(), 12U);
}

TEST(Actions, PrintAsTheyParse) {
  StringRef text =
      "upcast:1:4,local-top:0:16,stage:64x128x8:8x8,tensor-core:"
      "64x64x32:32x32:3,async-copy,split-reduce:2,vector:2:4,pack-a";
  EXPECT_EQ(printActions(must(parseActions(text))), text);
  EXPECT_THAT(errorOf(parseActions("upcats:1:4")),
              testing::HasSubstr("did you mean 'upcast'"));
  for (StringRef bad : {"upcast:1", "upcast:1:4:2", "upcast:-1:4",
                        "stage:1:2:3:4:5", "swap-top:0:1", "transpose:1"})
    EXPECT_NE(errorOf(parseActions(bad)), "") << bad.str();
}
