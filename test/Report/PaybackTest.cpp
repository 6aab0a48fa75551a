#include "Helpers/Helpers.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Digest.h"
#include "RewriteBench/Report/Stored.h"

using namespace mlir;
using namespace mlir::bench;

/// For a baseline that lowers, compiles and runs in 1000 ns each.
static Payback paybackOf(double lowerNs, double codegenNs, double runNs,
                         bool sameCode = false) {
  Report report{.timer = TimerRecord()};
  KernelResult &kernel = report.kernels.emplace_back(
      KernelResult{.count = 1, .run = RunComparison{.sameCode = sameCode}});
  kernel.samples = Samples{{{{1000}, {1000}}, {{lowerNs}, {lowerNs}}}};
  kernel.arms.baseline = {.codegenNs = 1000,
                          .run = ArmRun{{20, std::vector<double>(20, 1000)}}};
  kernel.arms.candidate = {.codegenNs = codegenNs,
                           .run = ArmRun{{20, std::vector<double>(20, runNs)}}};
  analyze(report);
  return report.kernels.front()
      .run.value_or(RunComparison())
      .payback.value_or(Payback());
}

TEST(Payback, CountsLoweringAndCodegenAgainstTheGain) {
  EXPECT_EQ(paybackOf(3050, 1000, 900).launches, 21);
  EXPECT_EQ(paybackOf(3050, 500, 900).launches, 16);
  EXPECT_EQ(paybackOf(1200, 500, 900).launches, 0);
}

TEST(Payback, NeedsAGain) {
  EXPECT_EQ(paybackOf(2000, 1000, 1100).status, PaybackStatus::Never);
  EXPECT_EQ(paybackOf(2000, 1000, 1000).status, PaybackStatus::Never);
  EXPECT_EQ(paybackOf(500, 1000, 1100).status, PaybackStatus::Never);
  EXPECT_EQ(paybackOf(2000, 1000, 900, /*sameCode=*/true).status,
            PaybackStatus::SameCode);
}

namespace {
/// The spread of each kind of sample, as a share of its value.
struct Spreads {
  double lowering = 0, codegen = 0, run = 0;
};
} // namespace

/// The candidate costs 1 ms more to lower and 1 ms more to compile, and gains
/// `gainNs` of 10 us.
static Report noisyReport(const Spreads &noise, uint64_t seed,
                          double gainNs = 2000) {
  Chooser chooser(seed);
  auto draw = [&](size_t count, double value, double spread) {
    std::vector<double> samples(count);
    for (double &sample : samples) {
      // The sum of three uniform numbers is nearly normal.
      int64_t sum = chooser.between(-1000, 1000) +
                    chooser.between(-1000, 1000) + chooser.between(-1000, 1000);
      sample = value * (1 + spread * double(sum) / 1000);
    }
    return samples;
  };
  Report report{.timer = TimerRecord()};
  KernelResult &kernel =
      report.kernels.emplace_back(KernelResult{.count = 3,
                                               .layers = {"a", "b", "c"},
                                               .samples = Samples(),
                                               .run = RunComparison()});
  for (Arm arm : bothArms) {
    double extra = arm == Arm::Candidate ? 1 : 0;
    for (double time : draw(8, 1e6 + extra * 1e6, noise.lowering))
      (*kernel.samples)[arm].push_back({time});
    std::vector<double> codegen = draw(6, 1e7 + extra * 1e6, noise.codegen);
    kernel.arms[arm] = {
        .codegenNs = median(codegen),
        .run = ArmRun{{50, draw(50, 1e4 - extra * gainNs, noise.run)}},
        .codegenSamplesNs = codegen};
  }
  analyze(report);
  return report;
}

static Payback paybackOf(const std::optional<RunComparison> &run) {
  return run.value_or(RunComparison()).payback.value_or(Payback());
}

// The whole model lowers the kernel three times, compiles it once, and launches
// it three times.
TEST(Payback, HasAnIntervalThatHoldsTheTruth) {
  constexpr int runs = 200;
  for (Spreads noise : {Spreads{.lowering = 0.1},
                        {.codegen = 0.03},
                        {.run = 0.03},
                        {0.1, 0.2, 0.03}}) {
    int held = 0, heldInTotal = 0;
    std::vector<double> widths;
    for (int seed = 0; seed < runs; ++seed) {
      Report report = noisyReport(noise, seed);
      Payback own = paybackOf(report.kernels.front().run);
      auto [low, high] = own.launchesCi.value_or(Interval());
      ASSERT_THAT(own.launches, testing::Optional(testing::AllOf(
                                    testing::Ge(low), testing::Le(high))));
      held += int(low <= 1000 && 1000 <= high);
      widths.push_back(high - low);
      Interval total =
          paybackOf(report.summary.run).launchesCi.value_or(Interval());
      heldInTotal += int(total.low <= 667 && 667 <= total.high);
    }
    EXPECT_GE(held, runs * 0.9);
    EXPECT_GE(heldInTotal, runs * 0.9);
    EXPECT_LT(median(widths), noise.codegen > 0.1 ? 6000 : 700);
  }
}

TEST(Payback, HasNoIntervalWithoutCodegenSamples) {
  Report report = noisyReport({.codegen = 0.03}, 0);
  EXPECT_THAT(
      formatPayback(paybackOf(report.summary.run)),
      testing::MatchesRegex("after [0-9]+ launches \\[[0-9]+, [0-9]+\\]"));
  report.kernels.front().arms.baseline.codegenSamplesNs.reset();
  analyze(report);
  EXPECT_THAT(formatPayback(paybackOf(report.summary.run)),
              testing::MatchesRegex("after [0-9]+ launches"));
  report.kernels.front().arms.baseline.codegenSamplesNs = {-1, 1e300};
  EXPECT_THAT(toString(validateReport(report)),
              testing::HasSubstr("are not times"));
}

TEST(Payback, IsUnclearIfOnlyNoiseWouldDecide) {
  EXPECT_EQ(
      paybackOf(
          noisyReport({.codegen = 0.3}, 0, /*gainNs=*/0).kernels.front().run)
          .status,
      PaybackStatus::Unclear);
  EXPECT_EQ(
      paybackOf(
          noisyReport({.codegen = 0.01}, 0, /*gainNs=*/0).kernels.front().run)
          .status,
      PaybackStatus::Never);
}
