#include "Helpers/Helpers.h"
#include "RewriteBench/Measure/Sampler.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// A machine whose speed drifts by a factor of two, with noise, outliers, and a
/// bias for each worker and subject.
class FakeMachine : public SampleSource {
public:
  FakeMachine(uint64_t seed, std::vector<double> ratios)
      : ratios(std::move(ratios)), engine(seed) {}

  void replaceWorker() override {
    ++workers;
    clock += startSeconds;
    biases.clear();
    for (size_t i = 0; i < ratios.size(); ++i)
      biases.push_back(std::exp(0.02 * normal(engine)));
  }
  Expected<double> time(size_t subject, Arm arm) override {
    order.push_back(arm);
    if (ratios[subject] == 0)
      return makeError("crashed");
    double time =
        1e6 * (1.5 + 0.5 * std::sin(clock)) * std::exp(0.03 * normal(engine));
    if (arm == Arm::Candidate)
      time *= ratios[subject] * biases[subject];
    if (engine() % 50 == 0)
      time *= 10;
    clock += time * 1e-9;
    return time;
  }
  double now() override { return clock; }
  void expect(const SamplingForecast &forecast) override {
    forecasts.emplace_back(clock, forecast.seconds);
  }

  std::vector<SampledSubject> sample(SamplingOptions options = {}) {
    options.seed = engine();
    return samplePairs(*this, ratios.size(), options, [](double) {});
  }
  /// The last forecast that was made by `time`.
  double forecastAt(double time) const {
    auto later = llvm::upper_bound(forecasts, std::pair(time, HUGE_VAL));
    return std::prev(later)->second;
  }

  std::vector<double> ratios, biases;
  std::vector<Arm> order;
  std::mt19937_64 engine;
  std::normal_distribution<double> normal;
  std::vector<std::pair<double, double>> forecasts;
  double clock = 0, startSeconds = 0;
  int workers = 0;
};
} // namespace

static Verdict verdictOf(const SampledSubject &subject, size_t comparisons) {
  return judge(Estimate(workerRatios(subject.samples)), comparisons, 0.02);
}

TEST(Sampler, StopsAtFifteenWorkersWhenRoundsAreSlow) {
  // A round of these takes about two seconds.
  FakeMachine machine(1, std::vector<double>(300, 1));
  EXPECT_EQ(machine.sample().front().samples.baseline.size(), 15U);
}

TEST(Sampler, TakesMirroredPairsInBothOrdersWithinItsTime) {
  FakeMachine machine(1, {1, 1, 1});
  std::vector<SampledSubject> results = machine.sample();
  std::set<Arm> firsts;
  for (ArrayRef<Arm> rest = machine.order; !rest.empty();
       rest = rest.drop_front(4)) {
    ASSERT_TRUE(rest[0] == rest[3] && rest[1] == rest[2] && rest[0] != rest[1]);
    firsts.insert(rest[0]);
  }
  EXPECT_EQ(firsts.size(), 2U);
  EXPECT_NEAR(machine.clock, 10, 0.2);
  EXPECT_EQ(results[0].samples.workers(), size_t(machine.workers));
  EXPECT_TRUE(results[0].samples.isWellFormed());
}

TEST(Sampler, KeepsToItsTimeWhereTheFewestWorkersFit) {
  for (double startSeconds : {0.0, 0.05, 0.2, 0.4}) {
    for (size_t subjects : {1, 10, 20}) {
      FakeMachine machine(1, std::vector<double>(subjects, 1));
      machine.startSeconds = startSeconds;
      machine.sample({.seconds = 12, .spentSeconds = 2});
      EXPECT_NEAR(machine.clock, 9.7, 0.4) << startSeconds << " " << subjects;
      EXPECT_GE(machine.workers, 15);
      EXPECT_EQ(machine.forecastAt(9), 12);
    }
  }
}

TEST(Sampler, ForeseesAnOverrunBeforeItsTimeIsUp) {
  // Slow starts, slow rounds, and one round that outlasts the time.
  for (auto [startSeconds, subjects] :
       {std::pair(2.0, 1), std::pair(0.0, 300), std::pair(0.1, 3000)}) {
    FakeMachine machine(1, std::vector<double>(subjects, 1));
    machine.startSeconds = startSeconds;
    machine.sample();
    EXPECT_GT(machine.clock, 25);
    EXPECT_NEAR(machine.forecastAt(6) / machine.clock, 1, 0.25) << subjects;
  }
}

TEST(Sampler, ForeseesASlowKernelBeforeItsFirstSample) {
  FakeMachine machine(1, {5000});
  machine.sample({.seconds = 1, .roundSeconds = 10});
  EXPECT_EQ(machine.forecastAt(0), 50);
}

TEST(Sampler, OneDisturbedSampleDoesNotDecideAWorkersRatio) {
  // Each worker goes round once, and one sample in 50 takes ten times as long.
  FakeMachine machine(1, std::vector<double>(100, 1));
  int workers = 0, disturbed = 0;
  for (const SampledSubject &subject : machine.sample({.seconds = 0.01}))
    for (double ratio : workerRatios(subject.samples)) {
      ++workers;
      disturbed += ratio > 1.5 || ratio < 1 / 1.5 ? 1 : 0;
    }
  // With two pairs alone, that would be 8%.
  EXPECT_LT(disturbed, 0.02 * workers);
}

TEST(Sampler, AFailureCostsOnlyItsSubject) {
  std::vector<SampledSubject> results = FakeMachine(1, {2, 0, 0.5}).sample();
  EXPECT_EQ(results[1].error, "crashed");
  EXPECT_EQ(results[1].samples.workers(), 0U);
  EXPECT_EQ(verdictOf(results[0], 3), Verdict::Slower);
  EXPECT_EQ(verdictOf(results[2], 3), Verdict::Faster);
}

TEST(Statistics, IntervalsCoverTheTruthAndRaiseNoAlarm) {
  constexpr int runs = 20, kernels = 30;
  int covered = 0, alarms = 0;
  for (int run = 0; run < runs; ++run) {
    for (const SampledSubject &subject :
         FakeMachine(run, std::vector<double>(kernels, 1)).sample()) {
      Interval interval = Estimate(workerRatios(subject.samples)).interval();
      covered += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
      alarms += llvm::is_contained({Verdict::Slower, Verdict::Faster},
                                   verdictOf(subject, kernels))
                    ? 1
                    : 0;
    }
  }
  EXPECT_GE(covered, runs * kernels * 93 / 100);
  EXPECT_EQ(alarms, 0);
}

TEST(Statistics, TheIntervalIsStudentsOnTheLogarithms) {
  Interval interval = Estimate({std::exp(-1.0), 1, std::exp(1.0)}).interval();
  // t(0.975, 2) = 4.3027, and the median's standard error is sqrt(pi / 2 / 3).
  EXPECT_NEAR(std::log(interval.high), 4.3027 * 0.72360, 1e-3);
  EXPECT_NEAR(interval.low * interval.high, 1, 1e-12);
}

TEST(Statistics, VerdictsAllowForTheEffectAndTheNumberOfKernels) {
  Estimate modest({1.04, 1.05, 1.06, 1.05, 1.04, 1.06});
  EXPECT_EQ(judge(modest, 1, 0.02), Verdict::Slower);
  EXPECT_EQ(judge(modest, 1000, 0.02), Verdict::Unclear);
  EXPECT_EQ(judge(Estimate({1.010, 1.011, 1.009, 1.010}), 1, 0.02),
            Verdict::Same);
}

TEST(Statistics, OneDisturbedWorkerDoesNotHideASlowdown) {
  std::vector<double> ratios(40);
  for (auto [worker, ratio] : llvm::enumerate(ratios))
    ratio = 1.08 + 0.001 * double(worker);
  ratios.back() = 5;
  EXPECT_GT(Estimate(ratios).interval(40).low, 1.08);
}

/// Ratios around `truth`, whose logarithms have the deviation `noise`.
static std::vector<double> drawRatios(std::mt19937_64 &engine, int workers,
                                      double truth, double noise) {
  std::normal_distribution<double> normal(0, noise);
  std::vector<double> ratios(workers);
  for (double &ratio : ratios)
    ratio = truth * std::exp(normal(engine));
  return ratios;
}

TEST(Statistics, OneDisturbedWorkerOfFewDoesNotHideASlowdown) {
  constexpr int trials = 100, kernels = 37;
  for (int workers = 5; workers <= 9; ++workers) {
    std::mt19937_64 engine(workers);
    int caught = 0, covered = 0;
    for (double disturbance : {0.1, 0.67, 1.25, 2.0, 50.0}) {
      for (int trial = 0; trial < trials; ++trial) {
        std::vector<double> ratios = drawRatios(engine, workers, 1.5, 0.015);
        ratios[trial % workers] *= disturbance;
        Estimate ratio(ratios);
        caught += judge(ratio, kernels, 0.02) == Verdict::Slower ? 1 : 0;
        auto [low, high] = ratio.interval();
        covered += low <= 1.5 && 1.5 <= high ? 1 : 0;
      }
    }
    EXPECT_GE(caught, 5 * trials * 99 / 100) << workers;
    EXPECT_GE(covered, 5 * trials * 95 / 100) << workers;
  }
}

TEST(Statistics, FewWorkersKeepTheCoverageAndTheRateOfFalseAlarms) {
  constexpr int trials = 2000;
  for (int workers = 5; workers <= 9; ++workers) {
    std::mt19937_64 engine(workers);
    for (double noise : {0.01, 0.04, 0.1, 0.3}) {
      int covered = 0, alarms = 0, alarmsWithAllWorkers = 0;
      for (int trial = 0; trial < trials; ++trial) {
        std::vector<double> ratios = drawRatios(engine, workers, 1, noise);
        auto raisesAlarm = [&](Method method) {
          return judge(Estimate(ratios, method), 1, 0.02) < Verdict::Same ? 1
                                                                          : 0;
        };
        auto [low, high] = Estimate(ratios).interval();
        covered += low <= 1 && 1 <= high ? 1 : 0;
        alarms += raisesAlarm(Method::Latest);
        alarmsWithAllWorkers += raisesAlarm(Method::First);
      }
      SCOPED_TRACE(formatStr("{0} workers, noise {1}", workers, noise));
      EXPECT_NEAR(double(covered) / trials, 0.96, 0.02);
      EXPECT_LE(alarms, trials / 20);
      if (noise < 0.05)
        EXPECT_EQ(alarms, alarmsWithAllWorkers);
    }
  }
}

TEST(Statistics, TwoDisturbedWorkersOfFiveLeaveADoubt) {
  EXPECT_EQ(judge(Estimate({1.5, 1.51, 1.49, 1, 0.9}), 1, 0.02),
            Verdict::Unclear);
}
