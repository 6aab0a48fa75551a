#include "Helpers/Helpers.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/ReportDiff.h"

using namespace mlir;
using namespace mlir::bench;
using testing::Contains;
using testing::HasSubstr;

/// A kernel whose workers' candidate times spread by `noise` around the mean.
static KernelResult kernelOf(StringRef name, double baseline, double candidate,
                             double noise = 0.001, int count = 1) {
  KernelResult kernel{name.str(), "key of " + name.str(), 0, count,
                      std::vector(count, "layer of " + name.str())};
  kernel.check.status = CheckStatus::Match;
  Samples &samples = kernel.samples.emplace();
  for (int worker = -4; worker <= 4; ++worker) {
    samples.baseline.push_back({baseline});
    samples.candidate.push_back({candidate * (1 + noise * worker)});
  }
  return kernel;
}

static Report reportOf(std::vector<KernelResult> kernels,
                       const Gates &gates = {}) {
  Report report{.gates = gates, .kernels = std::move(kernels)};
  analyze(report);
  return report;
}

TEST(Gates, TripOnlyWhenTheWholeIntervalIsPastTheLimit) {
  Gates gates{.maxSlowdownPercent = 5};
  Summary past =
      reportOf({kernelOf("a", 100, 104), kernelOf("b", 100, 110)}, gates)
          .summary;
  ASSERT_EQ(past.gates.size(), 1U);
  EXPECT_EQ(past.gates[0].kernel, "b");
  EXPECT_EQ(past.exitCode, 4);

  Summary straddling = reportOf({kernelOf("b", 100, 110, 0.05)}, gates).summary;
  ASSERT_EQ(straddling.gates.size(), 1U);
  EXPECT_EQ(straddling.gates[0].status, GateStatus::Unclear);
  EXPECT_EQ(straddling.exitCode, 0);
}

TEST(Gates, TheTotalIsWeightedByCountAndTheGeomeanIsNot) {
  Gates gates{.maxTotalSlowdownPercent = 50};
  Summary summary =
      reportOf({kernelOf("a", 100, 400), kernelOf("b", 100, 100, 0.001, 9)},
               gates)
          .summary;
  EXPECT_NEAR(*summary.change.ratio, 1.3, 1e-9);
  EXPECT_NEAR(*summary.geomean.ratio, 2, 1e-9);
  EXPECT_EQ(summary.exitCode, 0);
  EXPECT_EQ(
      reportOf({kernelOf("a", 100, 400, 0.001, 9), kernelOf("b", 100, 100)},
               gates)
          .summary.exitCode,
      4);
}

TEST(Gates, TheLowestCodeWins) {
  std::vector kernels{kernelOf("slow", 100, 200), kernelOf("failed", 1, 1)};
  kernels[1].samples.reset();
  kernels[1].error = "crashed";
  EXPECT_EQ(reportOf(kernels, {.maxSlowdownPercent = 5}).summary.exitCode, 3);
  kernels[0].check.status = CheckStatus::Inconclusive;
  EXPECT_EQ(reportOf(kernels, {.maxSlowdownPercent = 5, .requireCheck = true})
                .summary.exitCode,
            1);
}

static Expected<Diff> diffOf(std::vector<KernelResult> before,
                             std::vector<KernelResult> now,
                             const Gates &gates = {}) {
  return diffReports({"old", reportOf(std::move(before))},
                     {"new", reportOf(std::move(now))}, gates);
}

TEST(Diff, ASlowerBaselineIsNoImprovement) {
  Diff diff = must(diffOf({kernelOf("a", 100, 300)}, {kernelOf("a", 200, 300)},
                          {.maxSlowdownPercent = 5}));
  EXPECT_EQ(diff.kernels[0].arms.baseline.change.verdict, Verdict::Slower);
  EXPECT_EQ(diff.kernels[0].arms.candidate.change.verdict, Verdict::Same);
  EXPECT_EQ(diff.exitCode, 4);
  EXPECT_THAT(diff.warnings, Contains(HasSubstr("not paired")));
  EXPECT_THAT(renderTerminal(diff, 10, false),
              testing::Not(HasSubstr("faster")));
}

TEST(Diff, MatchesByKeyThenByLayer) {
  KernelResult moved = kernelOf("a", 100, 100),
               changed = kernelOf("b", 100, 100);
  moved.name = "renamed";
  moved.layers = {"layer of gone"};
  changed.key = "new key";
  Diff diff = must(diffOf({kernelOf("a", 100, 100), kernelOf("b", 100, 100),
                           kernelOf("gone", 1, 1)},
                          {moved, changed, kernelOf("fresh", 1e6, 1e6)}));
  ASSERT_EQ(diff.kernels.size(), 2U);
  EXPECT_EQ(diff.kernels[0].before.name, "b");
  EXPECT_EQ(diff.kernels[1].before.name, "a");
  EXPECT_EQ(diff.added.at(0).name, "fresh");
  EXPECT_EQ(diff.removed.at(0).name, "gone");
  EXPECT_EQ(diff.total.candidate.verdict, Verdict::Same);
}

TEST(Diff, NeedsAKernelInCommon) {
  EXPECT_THAT(errorOf(diffOf({kernelOf("a", 1, 1)}, {kernelOf("b", 1, 1)})),
              HasSubstr("no kernel in common"));
}
