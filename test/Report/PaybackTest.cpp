#include "Helpers/Helpers.h"
#include "RewriteBench/Report/Analysis.h"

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
