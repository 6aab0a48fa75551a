#include "Helpers/Helpers.h"
#include "Helpers/OneGroup.h"
#include "RewriteBench/Frontend/Layers.h"
#include "RewriteBench/Frontend/Models.h"
#include "RewriteBench/Frontend/RandomGraph.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "mlir/Rewrite/PatternApplicator.h"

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
  std::string ir = printIR(*asOneGroup(net.finish(x)));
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

namespace {
/// Notes its name at each attempt, and fails.
struct NotingPattern : RewritePattern {
  NotingPattern(MLIRContext *context, PatternBenefit benefit, std::string &log)
      : RewritePattern(MatchAnyOpTypeTag(), benefit, context), log(log) {}
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &) const override {
    if (isa<uop::NegOp>(op))
      log += char('0' + getBenefit().getBenefit());
    return failure();
  }
  std::string &log;
};
} // namespace

TEST(Drivers, TryRulesByBenefitWhetherOrNotTheyAreWatched) {
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> module = must(parseModule(*context, R"(
    func.func @f(%x: f32) -> f32 {
      %0 = uop.neg %x : f32
      return %0 : f32
    })",
                                                  "test"));
  std::string log;
  auto ruleOf = [&](unsigned benefit, std::vector<StringRef> roots) {
    return uop::Rule{.name = "rule",
                     .createPattern =
                         [&log, benefit](MLIRContext *own) {
                           return std::make_unique<NotingPattern>(own, benefit,
                                                                  log);
                         },
                     .roots = std::move(roots)};
  };
  std::array rules{ruleOf(1, {}), ruleOf(2, {"uop.neg"}), ruleOf(3, {}),
                   ruleOf(4, {"uop.add"}), ruleOf(5, {"uop.neg"})};
  uop::RuleDriver driver(context.get(), llvm::to_vector_of<const uop::Rule *>(
                                            llvm::make_pointer_range(rules)));
  auto attemptsOf = [&](uop::DriverKind kind) {
    EXPECT_TRUE(
        succeeded(driver.run(*module, uop::Order::OperandsFirst, kind)));
    return std::exchange(log, "");
  };
  EXPECT_EQ(attemptsOf(uop::DriverKind::Greedy), "5321");
  EXPECT_EQ(attemptsOf(uop::DriverKind::Sweep), "5321");

  bool listens = false;
  context->registerActionHandler(
      [&](function_ref<void()> transform, const tracing::Action &action) {
        if (isa<uop::ListenToRulesAction>(action) && !listens)
          return;
        if (isa<ApplyPatternAction>(action) &&
            isa<uop::NegOp>(cast<Operation *>(action.getContextIRUnits()[0])))
          log += '>';
        transform();
      });
  EXPECT_EQ(attemptsOf(uop::DriverKind::Sweep), ">5>3>2>1");
  listens = true;
  EXPECT_EQ(attemptsOf(uop::DriverKind::Sweep), ">5>3>2>1");
}
