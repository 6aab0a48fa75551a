//===- Profile.cpp --------------------------------------------------------===//
//
// The times of a ledger.
//
// Finding out which pattern an action is for, and whether it matched, costs
// more than most patterns do. So one traced run names the events, and the timed
// runs, which go through the same events, only read the clock.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Dialect/Text.h"
#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Rewrite/RuleDriver.h"
#include "Tracer.h"
#include "mlir/Rewrite/PatternApplicator.h"

#include <chrono>

using namespace mlir;
using namespace mlir::bench;

namespace {
/// Times every event in a context for as long as it lives.
class EventTimer {
public:
  EventTimer(MLIRContext *context, size_t expected) : context(context) {
    spans.reserve(expected);
    context->registerActionHandler(
        [this](function_ref<void()> transform, const tracing::Action &action) {
          if (isEvent(action))
            time(transform);
          else if (!isa<uop::ListenToRulesAction>(action))
            transform();
        });
  }
  EventTimer(const EventTimer &) = delete;
  EventTimer &operator=(const EventTimer &) = delete;
  ~EventTimer() { context->registerActionHandler(nullptr); }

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
    auto start = std::chrono::steady_clock::now();
    transform();
    spans[own].ns = std::chrono::duration<double, std::nano>(
                        std::chrono::steady_clock::now() - start)
                        .count();
    current = spans[own].parent;
  }

  MLIRContext *context;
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

static TimerCost measureTimerCost(MLIRContext *context) {
  constexpr size_t count = 200;
  IdlePattern pattern(context);
  EventTimer timer(context, count + 1);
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

/// Two entries for each row: its own time in failed matches, then in work.
static std::vector<double> attribute(ArrayRef<EventTimer::Span> spans,
                                     double totalNs,
                                     ArrayRef<Tracer::Event> events,
                                     size_t rows, TimerCost cost) {
  std::vector<double> times(2 * rows);
  auto entryOf = [&](int64_t event) -> double & {
    return event < 0
               ? times[1]
               : times[2 * events[event].row + (events[event].didWork ? 1 : 0)];
  };
  entryOf(-1) = totalNs;
  for (auto [event, span] : llvm::enumerate(spans)) {
    entryOf(int64_t(event)) += span.ns - cost.inside;
    entryOf(span.parent) -= span.ns + cost.outside;
  }
  return times;
}

Expected<Ledger> Pipeline::profile(ModuleOp group, double seconds,
                                   function_ref<void()> onRun) {
  MLIRContext *context = group.getContext();
  Ledger ledger;
  std::vector<Tracer::Event> events;
  {
    DiagnosticCollector diagnostics(context);
    OwningOpRef<ModuleOp> module = prepareRun(group);
    TraceOptions options;
    Tracer tracer(*module, options);
    if (failed(passes->run(*module)))
      return diagnostics.takeError();
    ledger.rows = std::move(tracer.rows);
    events = std::move(tracer.events);
  }
  if (seconds == 0)
    return ledger;

  std::vector<double> unprofiled;
  std::vector<std::vector<double>> entries(2 * ledger.rows.size());
  for (double spentNs = 0; spentNs < seconds * 1e9 || unprofiled.size() < 3;) {
    onRun();
    RB_TRY_ASSIGN(unprofiled.emplace_back(), time(group));
    onRun();
    TimerCost cost = measureTimerCost(context);
    EventTimer timer(context, events.size());
    RB_TRY_ASSIGN(double totalNs, time(group));
    spentNs += unprofiled.back() + totalNs + 50'000;
    if (timer.spans.size() == events.size())
      for (auto [samples, ns] :
           llvm::zip_equal(entries, attribute(timer.spans, totalNs, events,
                                              ledger.rows.size(), cost)))
        samples.push_back(ns);
  }

  ledger.unprofiledNs = median(unprofiled);
  for (auto [index, row] : llvm::enumerate(ledger.rows)) {
    if (entries.front().empty())
      break;
    row.failedNs = std::max(median(entries[2 * index]), 0.0);
    row.rewriteNs = std::max(median(entries[2 * index + 1]), 0.0);
  }
  return ledger;
}
