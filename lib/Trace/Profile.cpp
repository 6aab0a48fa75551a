//===- Profile.cpp --------------------------------------------------------===//
//
// The times of a ledger.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Measure/Statistics.h"
#include "RunningClock.h"
#include "Tracer.h"
#include "Whereabouts.h"
#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Times every event in a context for as long as it lives.
class EventTimer {
public:
  EventTimer(MLIRContext *context, RunningClock &clock, size_t expected,
             EventScope::Detail detail = EventScope::AllEvents)
      : clock(clock),
        scope(
            context, [this](function_ref<void()> event) { time(event); },
            detail) {
    spans.reserve(expected);
  }

  struct Span {
    double ns;
    /// The event within which it ran, or -1.
    int64_t parent;
  };
  std::vector<Span> spans;

private:
  void time(function_ref<void()> transform) {
    auto own = int64_t(spans.size());
    spans.push_back({0, std::exchange(current, own)});
    int64_t start = clock.now();
    transform();
    spans[own].ns = double(clock.now() - start);
    current = spans[own].parent;
  }

  RunningClock &clock;
  EventScope scope;
  int64_t current = -1;
};

/// What timing an event adds, within its span and around it.
struct TimerCost {
  double inside, outside;
};

struct IdlePattern : RewritePattern {
  explicit IdlePattern(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), 1, context) {}
  LogicalResult matchAndRewrite(Operation *, PatternRewriter &) const override {
    return failure();
  }
};
} // namespace

static TimerCost measureTimerCost(MLIRContext *context, RunningClock &clock) {
  constexpr size_t count = 200;
  IdlePattern pattern(context);
  EventTimer timer(context, clock, count + 1);
  auto attempt = [&](function_ref<void()> body) {
    context->executeAction<ApplyPatternAction>(body, {}, pattern);
  };
  attempt([&] {
    for (size_t i = 0; i < count; ++i)
      attempt([] {});
  });
  double inside = 0;
  for (const EventTimer::Span &span : llvm::drop_begin(timer.spans))
    inside += span.ns / count;
  return {inside, timer.spans.front().ns / count - inside};
}

namespace {
/// The samples of a ledger's times, from runs that go through known events.
class LedgerTimes {
public:
  LedgerTimes(Ledger &ledger, ArrayRef<Tracer::Event> events)
      : ledger(ledger), events(events),
        samples(2 * ledger.rows.size() + ledger.passes->size()) {}

  void add(ArrayRef<EventTimer::Span> spans, double totalNs, TimerCost cost);
  /// Gives the ledger the medians. Returns false if there are no samples.
  bool finish(EventScope::Detail detail);

private:
  /// A row has two entries: its own time in failed matches, and in work.
  static size_t entryOf(size_t row, bool didWork) {
    return 2 * row + (didWork ? 1 : 0);
  }
  size_t entryOfPlace(size_t place) const {
    return 2 * ledger.rows.size() + place;
  }

  Ledger &ledger;
  ArrayRef<Tracer::Event> events;
  std::vector<std::vector<double>> samples;
};
} // namespace

void LedgerTimes::add(ArrayRef<EventTimer::Span> spans, double totalNs,
                      TimerCost cost) {
  std::vector<double> times(samples.size());
  auto charge = [&](int64_t index, double ns) {
    Tracer::Event event = index < 0 ? Tracer::Event{0} : events[index];
    times[entryOf(event.row, event.didWork)] += ns;
    if (event.place)
      times[entryOfPlace(*event.place)] += ns;
  };
  charge(-1, totalNs);
  for (auto [event, span] : llvm::enumerate(spans)) {
    charge(int64_t(event), span.ns - cost.inside);
    charge(span.parent, -span.ns - cost.outside);
  }
  for (auto [series, ns] : llvm::zip_equal(samples, times))
    series.push_back(ns);
}

bool LedgerTimes::finish(EventScope::Detail detail) {
  if (samples.front().empty())
    return false;
  auto timeOf = [&](size_t entry) {
    return std::max(median(samples[entry]), 0.0);
  };
  for (auto [index, row] : llvm::enumerate(ledger.rows)) {
    if (row.rule && detail == EventScope::OnlyPasses)
      continue;
    row.failedNs = timeOf(entryOf(index, /*didWork=*/false));
    row.rewriteNs = timeOf(entryOf(index, /*didWork=*/true));
  }
  for (auto [place, run] : llvm::enumerate(*ledger.passes))
    run.ns = timeOf(entryOfPlace(place));
  return true;
}

Expected<Ledger> Pipeline::profile(ModuleOp group, double seconds,
                                   function_ref<void()> onRun,
                                   Whereabouts *whereabouts) {
  MLIRContext *context = group.getContext();
  Ledger ledger;
  std::vector<Tracer::Event> events;
  {
    DiagnosticCollector diagnostics(context);
    OwningOpRef<ModuleOp> module = prepareRun(group);
    TraceOptions options{.whereabouts = whereabouts};
    PassPlaces places(printed);
    Tracer tracer(*module, options);
    tracer.places = &places;
    passes->enableVerifier(false);
    LogicalResult result = passes->run(*module);
    if (tracer.problem)
      return makeError(tracer.problem->failure, "{0}", tracer.problem->message);
    if (failed(result))
      return diagnostics.takeError();
    ledger = takeLedger(tracer, group, whereabouts);
    ledger.passes = std::move(places.runs);
    events = std::move(tracer.events);
  }
  if (seconds == 0)
    return ledger;

  RunningClock clock;
  auto timeOnce = [&]() -> Expected<double> {
    onRun();
    Whereabouts::Clock timeout(whereabouts, Whereabouts::Clock::Restarted);
    if (whereabouts)
      whereabouts->addEvents(int64_t(events.size()));
    int64_t elapsed = 0;
    RB_TRY(run(group, [&](ModuleOp, function_ref<void()> runPasses) {
      int64_t start = clock.now();
      runPasses();
      elapsed = clock.now() - start;
    }));
    return double(elapsed);
  };
  for (EventScope::Detail detail :
       {EventScope::AllEvents, EventScope::OnlyPasses}) {
    std::vector<double> unprofiled;
    LedgerTimes times(ledger, events);
    // A median needs three runs, but long ones are steady enough without.
    constexpr double longNs = 1e9;
    for (double spentNs = 0; spentNs < seconds * 1e9 ||
                             (unprofiled.size() < 3 && spentNs < longNs);) {
      RB_TRY_ASSIGN(unprofiled.emplace_back(), timeOnce());
      TimerCost cost = measureTimerCost(context, clock);
      EventTimer timer(context, clock, events.size(), detail);
      RB_TRY_ASSIGN(double totalNs, timeOnce());
      spentNs += unprofiled.back() + totalNs + 50'000;
      if (timer.spans.size() == events.size())
        times.add(timer.spans, totalNs, cost);
    }
    ledger.unprofiledNs = median(unprofiled);
    if (times.finish(detail))
      break;
    // The attempts differ from run to run, so time only the passes.
    llvm::erase_if(events, [&](const Tracer::Event &event) {
      return ledger.rows[event.row].rule.has_value();
    });
  }
  return ledger;
}
