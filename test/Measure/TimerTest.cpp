#include "RewriteBench/Measure/Timer.h"
#include "Helpers/Helpers.h"

using namespace mlir;
using namespace mlir::bench;
using testing::ElementsAre;

namespace {
/// Everything that happens moves it on, so that whatever is wrongly timed
/// shows.
struct FakeClock : LaunchClock {
  StringRef name() const override { return "fake"; }
  Error evictCaches() override { return spend('e', 1e9); }
  Expected<double> time(function_ref<Error()> work) override {
    double start = now;
    RB_TRY(work());
    return now - start;
  }
  std::optional<bool> isThrottled() override {
    return throttledFrom ? std::optional(now >= *throttledFrom) : std::nullopt;
  }

  Error spend(char what, double nanoseconds) {
    log += what;
    now += nanoseconds;
    return Error::success();
  }
  Timeable taking(double nanoseconds, char name = 'a') {
    return {[=, this] { return spend(name, nanoseconds); }};
  }

  double now = 0;
  std::string log;
  std::optional<double> throttledFrom;
};
} // namespace

TEST(Timer, DropsTheFirstTrials) {
  FakeClock clock;
  double trial = 0;
  Timeable slowing{[&] { return clock.spend('a', ++trial); }};
  Timing timing =
      must(timeLaunches(clock, slowing, {.warmup = 10, .number = 40})).front();
  EXPECT_EQ(trial, 50);
  EXPECT_EQ(timing.samplesNs.front(), 11);
  Distribution times = Distribution::of(timing.samplesNs);
  EXPECT_DOUBLE_EQ(times.mean, 30.5);
  EXPECT_DOUBLE_EQ(times.median, 30.5);
  EXPECT_DOUBLE_EQ(times.stdev.value_or(0), std::sqrt(40 * 41 / 12.0));
  EXPECT_DOUBLE_EQ(times.p25, 20.75);
  EXPECT_DOUBLE_EQ(times.p95, 48.05);
  EXPECT_EQ(times.max, 50);
  EXPECT_EQ(Distribution::of({3}).stdev, std::nullopt);
}

TEST(Timer, ResetsAndEvictsOutsideTheTiming) {
  FakeClock clock;
  Timeable subject = clock.taking(7);
  subject.reset = [&] { return clock.spend('r', 1e6); };
  Timing timing =
      must(timeLaunches(clock, subject,
                        {.warmup = 1, .number = 2, .clearsCaches = true}))
          .front();
  EXPECT_EQ(clock.log, "rearearea");
  EXPECT_THAT(timing.samplesNs, ElementsAre(7, 7));
}

TEST(Timer, SubjectsTakeTurns) {
  FakeClock clock;
  auto timings =
      must(timeLaunches(clock, {clock.taking(1), clock.taking(2, 'b')},
                        {.warmup = 0, .number = 2, .repeat = 2}));
  EXPECT_EQ(clock.log, "abbaabba");
  EXPECT_THAT(timings[1].repeatsNs(), ElementsAre(2, 2));
}

static int64_t numberFor(double nanoseconds, int64_t number,
                         double minRepeatMs) {
  FakeClock clock;
  Timing timing = must(timeLaunches(clock, clock.taking(nanoseconds),
                                    {.warmup = 0,
                                     .number = number,
                                     .repeat = 2,
                                     .minRepeatMs = minRepeatMs}))
                      .front();
  EXPECT_THAT(timing.repeatsNs(), ElementsAre(nanoseconds, nanoseconds));
  return timing.number;
}

TEST(Timer, NumberGrowsByTheShortfall) {
  EXPECT_EQ(numberFor(1e6, 2, 0), 2);
  EXPECT_EQ(numberFor(1e6, 10, 10), 10);
  EXPECT_EQ(numberFor(1e6, 2, 100), 101);
  // A small shortfall still grows it 1.618-fold.
  EXPECT_EQ(numberFor(1e6, 100, 101), 162);
  // A clock that never moves cannot keep it growing for ever.
  EXPECT_EQ(numberFor(0, 500'000, 1), maxLaunches);
}

TEST(Timer, NothingToRunTakesExactlyZero) {
  FakeClock clock;
  Timing timing = must(timeLaunches(clock, Timeable(),
                                    {.number = 3,
                                     .repeat = 2,
                                     .minRepeatMs = 5,
                                     .clearsCaches = true}))
                      .front();
  EXPECT_EQ(timing.number, 3);
  EXPECT_THAT(timing.repeatsNs(), ElementsAre(0, 0));
  EXPECT_EQ(clock.log, "");
}

TEST(Timer, ThrottlingIsReportedWhereItCanBeSeen) {
  FakeClock clock;
  auto throttled = [&] {
    return must(timeLaunches(clock, clock.taking(1), {})).front().throttled;
  };
  EXPECT_EQ(throttled(), std::nullopt);
  clock.throttledFrom = 170;
  EXPECT_EQ(throttled(), false);
  EXPECT_EQ(throttled(), true);
}
