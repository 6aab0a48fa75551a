#include "RewriteBench/Measure/Timer.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::bench;

static Expected<std::vector<Timing>> timeRepeat(LaunchClock &clock,
                                                ArrayRef<Timeable> subjects,
                                                int64_t number,
                                                bool clearsCaches) {
  std::vector<Timing> timings(subjects.size());
  for (int64_t launch = 0; launch < number; ++launch) {
    for (size_t turn = 0; turn < subjects.size(); ++turn) {
      size_t index = launch % 2 == 0 ? turn : subjects.size() - 1 - turn;
      if (subjects[index].reset)
        RB_TRY(subjects[index].reset());
      if (clearsCaches)
        RB_TRY(clock.evictCaches());
      RB_TRY_ASSIGN(timings[index].samplesNs.emplace_back(),
                    clock.time(subjects[index].launch));
    }
    // Ask only now and then, since the query takes longer than most launches.
    if (std::optional<bool> now = launch % 16 == 0 || launch + 1 == number
                                      ? clock.isThrottled()
                                      : std::nullopt)
      for (Timing &timing : timings)
        timing.throttled = *now || timing.throttled == true;
  }
  return timings;
}

/// The next number to try, after `number` launches lasted `lastedNs`.
static int64_t grow(int64_t number, double lastedNs, double wantedNs) {
  double estimated =
      lastedNs > 0 ? std::floor(wantedNs / lastedNs * double(number)) + 1 : 0;
  return int64_t(std::min<double>(
      std::max(estimated, std::ceil(1.618 * double(number))), maxLaunches));
}

static Expected<std::vector<Timing>> timeRunnable(LaunchClock &clock,
                                                  ArrayRef<Timeable> subjects,
                                                  const TimerOptions &options) {
  RB_TRY(timeRepeat(clock, subjects, options.warmup, options.clearsCaches)
             .takeError());
  std::vector<Timing> timings;
  int64_t number = options.number;
  while (true) {
    RB_TRY_ASSIGN(timings,
                  timeRepeat(clock, subjects, number, options.clearsCaches));
    double shortest = HUGE_VAL;
    for (const Timing &timing : timings)
      shortest = std::min(shortest, llvm::sum_of(timing.samplesNs));
    if (shortest >= options.minRepeatMs * 1e6 || number >= maxLaunches)
      break;
    number = grow(number, shortest, options.minRepeatMs * 1e6);
  }
  RB_TRY_ASSIGN(std::vector<Timing> later,
                timeRepeat(clock, subjects, number * (options.repeat - 1),
                           options.clearsCaches));
  for (auto [timing, more] : llvm::zip_equal(timings, later)) {
    timing.number = number;
    llvm::append_range(timing.samplesNs, more.samplesNs);
    timing.throttled = std::max(timing.throttled, more.throttled);
  }
  return timings;
}

Expected<std::vector<Timing>> bench::timeLaunches(LaunchClock &clock,
                                                  ArrayRef<Timeable> subjects,
                                                  const TimerOptions &options) {
  std::vector<Timing> timings(subjects.size(), Timing::ofNothing(options));
  auto runnable = llvm::filter_to_vector(subjects, [](const Timeable &subject) {
    return subject.launch != nullptr;
  });
  if (runnable.empty())
    return timings;
  RB_TRY_ASSIGN(std::vector<Timing> measured,
                timeRunnable(clock, runnable, options));
  auto next = measured.begin();
  for (auto [timing, subject] : llvm::zip_equal(timings, subjects))
    if (subject.launch)
      timing = std::move(*next++);
  return timings;
}

std::vector<std::vector<double>>
bench::cutIntoRounds(ArrayRef<double> samples) {
  assert(samples.size() >= 2 && "one sample has no spread");
  std::vector<std::vector<double>> rounds(std::min<size_t>(samples.size(), 10));
  // A clock that did not advance must not make a ratio infinite.
  for (auto [index, sample] : llvm::enumerate(samples))
    rounds[index * rounds.size() / samples.size()].push_back(
        std::max(sample, 1.0));
  return rounds;
}
