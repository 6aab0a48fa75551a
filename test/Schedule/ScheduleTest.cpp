#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Run/Memory.h"

using namespace mlir;
using namespace mlir::bench;
using testing::ElementsAre;

namespace {
class ScheduleTest : public testing::Test {
protected:
  Schedule scheduleText(StringRef text) {
    model = must(parseModule(*context, text, "model.mlir"));
    return must(scheduleModel(*model));
  }
  Schedule scheduleBuiltin(StringRef name) {
    model = findBuiltinModel(name)->build(*context, 64);
    return must(scheduleModel(*model));
  }
  std::vector<std::string> namesOf(ArrayRef<Tensor> outputs) {
    model = net.finish(outputs);
    std::vector<std::string> names;
    for (const Group &group : must(scheduleModel(*model)).groups)
      names.push_back(group.name);
    return names;
  }

  std::unique_ptr<MLIRContext> context = createContext();
  Network net{*context};
  OwningOpRef<ModuleOp> model;
};
} // namespace

TEST_F(ScheduleTest, BuiltinModelsHaveTheInputsThatTheyList) {
  for (const BuiltinModel &builtin : builtinModels()) {
    SCOPED_TRACE(builtin.name.str());
    model = builtin.build(*context, 3);
    auto main = cast<FunctionOpInterface>(model->getBody()->front());
    DenseSet<const ModelInput *> found;
    for (BlockArgument argument : main.getArguments()) {
      auto name = main.getArgAttrOfType<StringAttr>(argument.getArgNumber(),
                                                    uop::inputNameAttr);
      const ModelInput *listed =
          llvm::find_if(builtin.inputs, [&](const ModelInput &input) {
            return input.isNamed(name);
          });
      ASSERT_NE(listed, builtin.inputs.end()) << name.str();
      EXPECT_EQ(uop::shapeOf(argument).size(), listed->rank);
      EXPECT_EQ(uop::shapeOf(argument).front(), 3);
      found.insert(listed);
    }
    EXPECT_EQ(found.size(), builtin.inputs.size());
  }
}

TEST_F(ScheduleTest, CutsResNet50IntoConvolutionsWithTheirEpilogues) {
  Schedule schedule = scheduleBuiltin("resnet50");
  // 53 convolutions, each with a batch norm's scale, two pools and a
  // classifier.
  EXPECT_EQ(schedule.count(Node::Kind::Kernel), 53 + 53 + 3);
  EXPECT_EQ(schedule.count(Node::Kind::Parameter), 53 * 5 + 2);
  std::set<std::string> names;
  for (const Group &group : schedule.groups) {
    EXPECT_TRUE(names.insert(group.name).second);
    EXPECT_LE(StringRef(group.ir).count("uop.reduce"), 1U);
    if (group.layers.front() == "layer4.1.conv3") {
      EXPECT_THAT(group.layers,
                  ElementsAre("layer4.1.conv3", "layer4.2.conv3"));
      EXPECT_THAT(group.fusedLayers,
                  ElementsAre("layer4.1.bn3", "layer4.2.bn3"));
      EXPECT_THAT(group.ir, testing::HasSubstr("uop.max"));
    }
  }
  EXPECT_TRUE(names.contains("r_64_256_14_14_256_3_3") &&
              names.contains("E_2048"));
}

TEST_F(ScheduleTest, ResNet18HasTwentyConvolutions) {
  EXPECT_EQ(scheduleBuiltin("resnet18").count(Node::Kind::Kernel), 20 + 20 + 3);
}

TEST_F(ScheduleTest, KeysIgnoreNamesLocationsAndOrder) {
  std::string text = R"(func.func @{0}(%{0}: tensor<4xf32>) -> tensor<4xf32> {{
      {1}
      %c = uop.{2} %a, %b : tensor<4xf32> loc("{0}")
      return %c : tensor<4xf32> })";
  auto keyOf = [&](StringRef name, bool expFirst, StringRef op) {
    std::string exp = formatStr("%a = uop.exp %{0} : tensor<4xf32>\n", name);
    std::string log = formatStr("%b = uop.log %{0} : tensor<4xf32>\n", name);
    return scheduleText(formatStr(text.c_str(), name,
                                  expFirst ? exp + log : log + exp, op))
        .groups.at(0)
        .key;
  };
  EXPECT_EQ(keyOf("x", true, "sub"), keyOf("y", false, "sub"));
  EXPECT_NE(keyOf("x", true, "sub"), keyOf("x", true, "div"));
}

TEST_F(ScheduleTest, StoresWhatWouldBeRecomputed) {
  Tensor x = net.input("x", {4, 8});
  Tensor e = (x - x.reduce(uop::ReduceKind::Max, 1).reshape({4, 1}))
                 .apply<uop::ExpOp>();
  EXPECT_THAT(namesOf(e / e.sum(1).reshape({4, 1})),
              ElementsAre("r_4_8", "E_4_8", "r_4_8_v2", "E_4_8_v2"));
}

TEST_F(ScheduleTest, FusesADiamondAcrossAReshape) {
  Tensor y = net.input("x", {2, 3, 5}).sum(2).reshape(6);
  EXPECT_THAT(namesOf(y * y.apply<uop::ExpOp>()), ElementsAre("r_2_3_5"));
}

TEST_F(ScheduleTest, CountsCopiesAndEmptyGroups) {
  Tensor x = net.input("x", {2, 3});
  model = net.finish({x.reshape(6), x.shrink({0, 0}, {0, 3}) + 1,
                      x.shrink({0, 0}, {2, 0}).sum(1)});
  Schedule schedule = must(scheduleModel(*model));
  EXPECT_EQ(schedule.count(Node::Kind::Copy), 1);
  EXPECT_EQ(schedule.count(Node::Kind::Empty), 1);
  ASSERT_EQ(schedule.groups.size(), 1U);
  EXPECT_EQ(schedule.groups[0].name, "E_2");
}

TEST_F(ScheduleTest, ReusesDeadBuffersOnly) {
  Schedule schedule = scheduleBuiltin("resnet50");
  MemoryPlan plan(schedule);
  std::map<size_t, size_t> holder;
  uint64_t unshared = 0;
  for (auto [index, buffer] : llvm::enumerate(schedule.buffers)) {
    unshared += buffer.spec.bytes();
    EXPECT_GE(plan.slotBytes[plan.slotOf[index]], buffer.spec.bytes());
    if (buffer.kind != Buffer::Kind::Computed)
      holder[plan.slotOf[index]] = index;
  }
  for (const Node &node : schedule.nodes) {
    holder[plan.slotOf[node.buffers.front()]] = node.buffers.front();
    for (size_t input : node.buffers)
      EXPECT_EQ(holder[plan.slotOf[input]], input);
  }
  EXPECT_LT(plan.totalBytes(), unshared / 3);
}
