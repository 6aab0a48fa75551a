#include "Helpers/Helpers.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Frontend/RandomGraph.h"

using namespace mlir;
using namespace mlir::bench;

/// The sweep must leave the greedy driver nothing to do, and do no worse.
static void compareDrivers(ModuleOp model) {
  MLIRContext &context = *model.getContext();
  for (const Group &group : must(scheduleModel(model)).groups) {
    Lowered swept = lowerWith(context, "uop-graph-rewrite", group.ir);
    Lowered again = lowerWith(context, "uop-simplify{driver=greedy}", swept.ir);
    EXPECT_EQ(again.rewrites, 0) << group.ir;
    EXPECT_EQ(again.ops, swept.ops) << group.ir;
    EXPECT_LE(
        swept.ops,
        lowerWith(context, "uop-graph-rewrite{driver=greedy}", group.ir).ops)
        << group.ir;
  }
}

TEST(Drivers, AgreeOnTheBuiltInModels) {
  std::unique_ptr<MLIRContext> context = createContext();
  for (StringRef name : {"resnet50", "mobilenetv2", "vit-b16", "bert-base",
                         "gpt2", "block-sparse-matmul"})
    compareDrivers(*findBuiltinModel(name)->build(*context, 2));
}

TEST(Drivers, AgreeOnRandomGraphs) {
  std::unique_ptr<MLIRContext> context = createContext();
  compareDrivers(*buildRandomGraph(*context, /*seed=*/0, /*count=*/1000));
}

/// The ops that each arm leaves of `steps` applications of `step`.
static std::array<int64_t, 2>
lowerRepeated(int64_t steps, function_ref<Tensor(const Tensor &)> step) {
  std::unique_ptr<MLIRContext> context = createContext();
  Network net(*context);
  Tensor x = net.input("x", {6, 10});
  for (int64_t done = 0; done < steps; ++done)
    x = step(x);
  OwningOpRef<ModuleOp> model = net.finish(x);
  std::string ir = must(scheduleModel(*model)).groups.front().ir;
  return {lowerWith(*context, "uop-lower-direct", ir).ops,
          lowerWith(*context, "uop-graph-rewrite", ir).ops};
}

TEST(Drivers, LowerAChainOfAHundredThousandOps) {
  EXPECT_THAT(
      lowerRepeated(100'000,
                    [](const Tensor &x) { return x.apply<uop::SinOp>(); }),
      testing::Each(100'007));
}

TEST(Drivers, CopyADiamondOnceForEachView) {
  EXPECT_THAT(
      lowerRepeated(1000, [](const Tensor &x) { return x.flip(0) * x; }),
      testing::Each(testing::Le(2020)));
}

TEST(Drivers, LowerADeepStackOfViews) {
  auto step = [](const Tensor &x) {
    return x.permute({1, 0}).reshape({6, 10});
  };
  for (auto [deep, shallow] :
       llvm::zip_equal(lowerRepeated(10'000, step), lowerRepeated(1000, step)))
    EXPECT_LE(deep, 12 * shallow);
}
