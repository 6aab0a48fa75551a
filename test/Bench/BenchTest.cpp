#include "RewriteBench/Bench/Bench.h"
#include "Helpers/Helpers.h"
#include "RewriteBench/Report/Renderers.h"
#include "RewriteBench/Report/Stored.h"
#include "RewriteBench/Trace/Compiler.h"
#include "llvm/Support/FileSystem.h"
#include <set>

using namespace mlir;
using namespace mlir::bench;

using testing::HasSubstr;

static constexpr StringLiteral negations = R"(
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = uop.neg %x : tensor<4xf32>
  %1 = uop.neg %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
})";

namespace {
struct Recorder : Observer {
  void onProgress(StringRef phase, double) override {
    phases.insert(phase.str());
  }
  void onWarning(StringRef message) override { warnings += message; }
  void onSearchRound(StringRef, int, ArrayRef<Trial>) override { ++rounds; }

  std::set<std::string> phases;
  std::string warnings;
  int rounds = 0;
};

struct Bench : testing::Test {
  void SetUp() override {
    SmallString<128> folder;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("bench-test", folder));
    loading.setup.cacheDir = folder.str();
  }
  void TearDown() override {
    std::ignore = llvm::sys::fs::remove_directories(loading.setup.cacheDir);
  }

  Workload small() const {
    return must(loadText("small.mlir", negations, loading));
  }

  LoadOptions loading{
      .setup = {.program = TEST_BINARY_DIR "/bin/rewrite-bench",
                .passPlugins = {TEST_BINARY_DIR "/lib/libFaultPasses.so"},
                .device = DeviceKind::Cpu}};
  Recorder recorder;
};
} // namespace

TEST_F(Bench, ComparesTwoArmsAndReportsProgress) {
  Report report = must(compare(small(), {.samplingSeconds = 0.01}, recorder));
  ASSERT_EQ(report.kernels.size(), 1U);
  const KernelResult &kernel = report.kernels.front();
  EXPECT_EQ(kernel.arms.baseline.ops, 5);
  EXPECT_EQ(kernel.arms.candidate.ops, 3);
  EXPECT_GT(kernel.change.ratio, 0);
  EXPECT_EQ(report.summary.check, CheckStatus::Match);
  EXPECT_THAT(recorder.phases,
              testing::IsSupersetOf({"lowering", "sampling", "checking"}));
}

TEST_F(Bench, EachFamilyHasItsOwnPipelinesAndLimits) {
  Workload workload = must(loadText("f.mlir", R"(
    func.func @twice(%x: f32) -> f32 {
      %0 = arith.addf %x, %x : f32
      return %0 : f32
    })",
                                    loading));
  Report report = must(compare(workload, {.countsOnly = true}));
  EXPECT_EQ(report.pipelines.candidate, "canonicalize,cse");
  EXPECT_EQ(report.summary.check, CheckStatus::Match);
  EXPECT_THAT(errorOf(tune(workload)), HasSubstr("only uop kernels"));
}

TEST_F(Bench, BadOptionsAreErrors) {
  EXPECT_THAT(errorOf(load({}, loading)), HasSubstr("no model"));
  EXPECT_THAT(errorOf(load({"resnet5"}, loading)),
              HasSubstr("did you mean 'resnet50'"));
  Workload workload = small();
  EXPECT_THAT(errorOf(compare(workload, {.arms = {.candidate = "nope"}})),
              HasSubstr("cannot parse"));
  EXPECT_THAT(errorOf(compare(workload, {.shard = Shard{1, 0}})),
              HasSubstr("no shard"));
  EXPECT_THAT(
      errorOf(compare(workload, {.measurers = {{{"ops"}, &Compiler::time}}})),
      HasSubstr("a name of its own"));
}

TEST_F(Bench, AFailureHasAKindAnArmAndAPass) {
  loading.setup.timeoutSeconds = 1;
  Workload workload = small();
  for (auto [options, kind] : {std::pair("kind=fail", FailureKind::PassFailed),
                               std::pair("kind=crash", FailureKind::Crash),
                               std::pair("spin=1e8", FailureKind::Timeout)}) {
    Report report = must(compare(
        workload,
        {.arms = {.baseline = formatStr("uop-index,test-fault{{{0}}", options)},
         .verify = false,
         .countsOnly = true}));
    Failure expected{kind, Arm::Baseline, "test-fault"};
    EXPECT_EQ(report.kernels.front().failure, expected) << options;
    EXPECT_EQ(must(parseReport(renderJson(report))).kernels.front().failure,
              expected);
  }
  EXPECT_EQ(
      must(decodeJson<Failure>(json::Object{{"kind", "of a later build"}}, "")),
      Failure());
}

TEST_F(Bench, AMetricNeedsOnlyItsMeasurer) {
  Measurer lines{{"lines", "lines", /*isExact=*/true},
                 [](Compiler &compiler, StringRef pipeline,
                    const Group &kernel) -> Expected<double> {
                   RB_TRY_ASSIGN(Lowered lowered,
                                 compiler.lower(pipeline, kernel));
                   return StringRef(lowered.ir).count('\n');
                 }};
  Chooser random(1);
  Measurer length{
      {"length", "bytes"},
      [&](Compiler &, StringRef pipeline, const Group &) -> Expected<double> {
        return 1000 * pipeline.size() + random.between(0, 20);
      }};
  Report measured = must(compare(
      small(),
      {.samplingSeconds = 0.01,
       .verify = false,
       .measurers = {lines, length},
       .gates = {.maxGrowthPercent = {{{"lines", 0}, {"length", 5}}}}}));

  Report report = must(parseReport(renderJson(measured)));
  ArrayRef<Measurement> totals = *report.summary.metrics;
  EXPECT_EQ(*totals[0].values.baseline - *totals[0].values.candidate, 2);
  // The default pipelines have 16 and 17 characters.
  EXPECT_NEAR(*totals[1].change.ratio, 17.0 / 16, 0.002);
  ASSERT_EQ(report.summary.gates.size(), 1U);
  EXPECT_THAT(report.summary.gates[0].message, HasSubstr("'length' is 6."));
  EXPECT_EQ(ExitCode(report.summary.exitCode), ExitCode::OverBudget);
  EXPECT_THAT(renderCsv(report), HasSubstr("candidate_lines"));
  EXPECT_THAT(renderGithubActionBenchmark(report),
              HasSubstr("E_4/baseline/length"));
  for (const std::string &text :
       {renderBencher(report), renderHtml(report), renderMarkdown(report, 1),
        renderTerminal(report, 1, false)})
    EXPECT_THAT(text, HasSubstr("lines"));
}

TEST_F(Bench, ProfilesAndAblatesTheRules) {
  Report report =
      must(profile(small(), {{.samplingSeconds = 0.01}, /*ablates=*/true}));
  auto ablation = llvm::find_if(*report.ablation, [](const Ablation &trial) {
    return trial.rule == "neg-neg";
  });
  ASSERT_NE(ablation, report.ablation->end());
  EXPECT_EQ(ablation->hits, 1);
  EXPECT_EQ(ablation->totals.baseline.ops, 5);
  EXPECT_EQ(ablation->totals.candidate.ops, 3);
}

TEST_F(Bench, FuzzingFindsAndBlamesAWrongRule) {
  FuzzOptions options{.loading = loading, .count = 30};
  FuzzResult passed = must(fuzz(options));
  EXPECT_GT(passed.matches, 20);
  EXPECT_FALSE(passed.failure);

  options.comparing.arms.ruleFiles = {TEST_SOURCE_DIR
                                      "/Released/Inputs/stored/wrong.pdll"};
  options.loading.setup.cacheDir = "";
  FuzzResult failed = must(fuzz(options, recorder));
  ASSERT_TRUE(failed.failure && failed.failure->blame);
  EXPECT_EQ(failed.failure->blame->rule, "DropNegation");
  EXPECT_THAT(recorder.warnings, HasSubstr("no reproducer"));
}

TEST_F(Bench, TuningStoresWhatALaterLoadFinds) {
  Workload workload = small();
  Report tuned = must(tune(workload, {.search = {.beam = 1}}, recorder));
  EXPECT_GT(recorder.rounds, 0);
  EXPECT_EQ(tuned.summary.check, CheckStatus::Match);
  std::vector<TuningEntry> entries =
      must(must(openTuningCache(loading.setup)).list());
  ASSERT_EQ(entries.size(), 1U);

  loading.tuned = true;
  Report again =
      must(compare(must(loadText("small.mlir", negations, loading, recorder)),
                   {.countsOnly = true}));
  EXPECT_EQ(again.kernels.front().actions, entries.front().actions);
  EXPECT_EQ(recorder.warnings, "");
}

TEST(SplitInput, KeepsLineNumbersAndSplitsOnlyAtWholeLines) {
  EXPECT_THAT(
      splitInput("a\n// CHECK: // -----\n// ----------\nb\r\n  // -----\r\n"
                 "// only this\n// -----\nc\n// -----\n"),
      testing::ElementsAre("a\n// CHECK: // -----\n// ----------\nb\r\n  ",
                           "\n\n\n\n\n\n\nc\n"));
  EXPECT_THAT(splitInput(""), testing::IsEmpty());
}
