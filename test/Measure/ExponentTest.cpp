#include "RewriteBench/Measure/Exponent.h"
#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;

/// Times from `nsOf(ops)`, with the ops doubling from 4 to `mostOps`.
static std::vector<GrowthPoint> pointsOf(int64_t mostOps,
                                         function_ref<double(double)> nsOf) {
  std::vector<GrowthPoint> points;
  for (int64_t copies = 1; 4 * copies <= mostOps; copies *= 2)
    points.push_back({copies, 4 * copies, nsOf(4.0 * double(copies))});
  return points;
}

static Exponent exponentOf(int64_t mostOps, function_ref<double(double)> nsOf) {
  return fitExponent(pointsOf(mostOps, nsOf)).value_or(Exponent{-1, {-1, -1}});
}

TEST(Exponent, IsExactForAPowerLaw) {
  for (double power : {0.0, 1.0, 1.3, 1.5, 2.0, 2.5, 3.0}) {
    Exponent fit =
        exponentOf(4096, [&](double n) { return 1e4 * std::pow(n, power); });
    EXPECT_NEAR(fit.value, power, 0.03);
    EXPECT_LT(fit.interval.low, power);
    EXPECT_GT(fit.interval.high, power);
    EXPECT_LT(fit.interval.high - fit.interval.low, 0.45);
  }
}

TEST(Exponent, SeesPastFixedCostsAndLowerPowers) {
  EXPECT_NEAR(exponentOf(32768, [](double n) { return 1e6 + 500 * n; }).value,
              1, 0.01);
  // At the largest size, the square is only eight times the linear term.
  Exponent square =
      exponentOf(32768, [](double n) { return 1e5 + 4000 * n + n * n; });
  EXPECT_NEAR(square.value, 2, 0.02);
  EXPECT_GT(square.interval.low, 1.5);
  EXPECT_NEAR(exponentOf(1024,
                         [](double n) {
                           return 1e4 + 3000 * n + 20 * n * n + n * n * n;
                         })
                  .value,
              3, 0.2);
}

TEST(Exponent, IsNotRaisedByACacheOrABusyMachine) {
  for (double power : {1, 2, 3})
    for (int edge = 8; edge <= 32768; edge *= 2) {
      Exponent fit = exponentOf(32768, [&](double n) {
        return 100 * std::pow(n, power) * (n >= edge ? 3 : 1);
      });
      EXPECT_NEAR(fit.value, power, 0.1) << edge;
      EXPECT_LE(fit.interval.low, power) << edge;
      EXPECT_GT(fit.interval.low, power - 0.6) << edge;
    }
}

TEST(Exponent, DoesNotAccuseACheapRowThatMissesTheCaches) {
  // From 15 ns for an op to 120, over the last three doublings.
  Exponent fit = exponentOf(
      32768, [](double n) { return 15 * n * std::max(n / 4096, 1.0); });
  EXPECT_NEAR(fit.value, 1, 0.2);
  EXPECT_LE(fit.interval.low, 1);

  auto erratic = [](double nsPerOp) {
    return fitExponent(pointsOf(1024, [&](double n) {
      return nsPerOp * n * (n == 64 || n == 256 || n == 1024 ? 3 : 1);
    }));
  };
  EXPECT_FALSE(erratic(20));
  EXPECT_TRUE(erratic(2000));
}

TEST(Exponent, LeavesRoomForASquareThatIsSettingIn) {
  Exponent fit = exponentOf(32768, [](double n) { return 11000 * n + n * n; });
  EXPECT_LE(fit.interval.low, 1);
  EXPECT_GT(fit.interval.high, 1.5);
}

TEST(Exponent, IsHighForAnExponential) {
  Exponent fit =
      exponentOf(128, [](double n) { return 1e3 * n + 10 * std::exp2(n / 4); });
  EXPECT_GT(fit.value, 3);
  Exponent steeper =
      exponentOf(64, [](double n) { return std::exp2(n / 2 + 8); });
  EXPECT_GT(steeper.interval.low, 3);
}

TEST(Exponent, HoldsTheTruthUnderNoise) {
  Chooser chooser(1);
  for (double power : {1, 2, 3}) {
    int close = 0, held = 0;
    constexpr int trials = 300;
    for (int trial = 0; trial < trials; ++trial) {
      auto fixed = double(chooser.between(0, 50'000)),
           linear = double(chooser.between(100, 2000));
      Exponent fit = exponentOf(power == 3 ? 1024 : 32768, [&](double n) {
        return (fixed + linear * n + std::pow(n, power)) *
               (1 + double(chooser.between(0, 100)) / 1000);
      });
      close += std::abs(fit.value - power) <= 0.2;
      held += fit.interval.low <= power && power <= fit.interval.high;
    }
    EXPECT_EQ(close, trials) << power;
    EXPECT_GE(held, trials * 95 / 100) << power;
  }
}

TEST(Exponent, NeedsFourPointsThatCanBeRead) {
  EXPECT_FALSE(fitExponent({}));
  EXPECT_FALSE(fitExponent(pointsOf(16, [](double n) { return 1e6 * n; })));
  EXPECT_TRUE(fitExponent(pointsOf(32, [](double n) { return 1e6 * n; })));
  EXPECT_FALSE(fitExponent(pointsOf(32768, [](double) { return 0; })));
  EXPECT_FALSE(
      fitExponent(pointsOf(32768, [](double n) { return n * n / 1e5; })));
}
