//===- MeterService.cpp ---------------------------------------------------===//
//
// The worker's side of a meter.
//
// The worker first runs the pipeline itself. That names the events, sets up the
// passes' static data, and has Valgrind translate their code once for all
// kernels. A child process then starts over, in heaps that nothing has used, so
// that no address depends on an earlier kernel. Each counted run is a child of
// that one, and so they all start from the same state.
//
//===----------------------------------------------------------------------===//

#include "../Events.h"
#include "../Tracer.h"
#include "RewriteBench/Dialect/Text.h"
#include "Slots.h"
#include "llvm/Support/FileUtilities.h"

#include <alloca.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::bench;

namespace {
/// A kernel and a pipeline, in a context of their own.
struct MeteredJob {
  Error runPlainly() {
    return pipeline.run(*group,
                        [](ModuleOp, function_ref<void()> run) { run(); });
  }

  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> group;
  Pipeline pipeline;
};

/// The events of one run, grouped into sites. The events of a site have the
/// same ledger row, the same enclosing row and the same depth. So a site never
/// nests in itself, and its cost can be moved from the enclosing row to its
/// own.
struct EventSites {
  struct Site {
    size_t row, outerRow;
    int64_t events = 0;
  };

  std::vector<LedgerRow> rows;
  std::vector<Site> sites;
  std::vector<size_t> siteOfEvent;
};

class MeterService {
public:
  explicit MeterService(std::shared_ptr<const DialectRegistry> dialects)
      : dialects(std::move(dialects)) {}

  Expected<bool> setUp(const MeterSetup &given);
  Expected<json::Value> read(const MeterRequest &request);

private:
  Expected<MeteredJob> load(const MeterRequest &request) const;
  void useHeap(HeapName heap) const;
  Expected<std::optional<EventSites>> rehearse(const MeterRequest &request);
  Expected<json::Value> measure(const MeterRequest &request,
                                const std::optional<EventSites> &events);
  Expected<std::optional<Ledger>>
  attribute(MeteredJob &job, const EventSites &events, int64_t total);
  Expected<SlotSums> countRun(MeteredJob &job, const EventSites *events,
                              size_t firstSite);

  std::shared_ptr<const DialectRegistry> dialects;
  const Preload *preload = Preload::find();
  pid_t workerPid = getpid();
  MeterSetup setup;
};
} // namespace

/// The slots for the whole run, for an empty piece of work that shows the
/// overhead, and for the sites that a later run will count. Each other slot
/// counts one site.
static constexpr size_t wholeSlot = 0, idleSlot = 1, spareSlot = 2,
                        firstSiteSlot = 3;
static constexpr size_t sitesInRun = Preload::slotCount - firstSiteSlot;

Expected<bool> MeterService::setUp(const MeterSetup &given) {
  setup = given;
  if (!preload)
    return makeError("its library could not be preloaded; TMPDIR must allow "
                     "programs to be run");
  preload->takePeakBytes();
  createContext(*dialects);
  if (preload->takePeakBytes() == 0)
    return makeError("it has a malloc of its own");

  // This shows that counting works, and saves each child from having Valgrind
  // translate the code that does it.
  MeterRequest trial{"cse", "module {}"};
  RB_TRY_ASSIGN(std::optional<EventSites> events, rehearse(trial));
  RB_TRY(measure(trial, events).takeError());
  return true;
}

/// Switches heaps only in a child. The worker itself must keep the other heaps
/// unused.
void MeterService::useHeap(HeapName heap) const {
  if (getpid() != workerPid)
    preload->useHeap(heap);
}

Expected<MeteredJob> MeterService::load(const MeterRequest &request) const {
  MeteredJob job;
  useHeap(HeapName::Input);
  job.context = createContext(*dialects);
  RB_TRY_ASSIGN(job.group, parseModule(*job.context, request.ir, "<group>"));
  useHeap(HeapName::Pipeline);
  RB_TRY_ASSIGN(job.pipeline, Pipeline::parse(*job.context, request.pipeline));
  return job;
}

/// Null if the pipeline does not go through the same events each time.
static Expected<std::optional<EventSites>> findSites(MeteredJob &job) {
  EventSites found;
  std::vector<Tracer::Event> events;
  RB_TRY(job.pipeline.run(*job.group,
                          [&](ModuleOp module, function_ref<void()> run) {
                            TraceOptions options;
                            Tracer tracer(module, options);
                            run();
                            found.rows = std::move(tracer.rows);
                            events = std::move(tracer.events);
                          }));

  std::map<std::array<size_t, 3>, size_t> places;
  std::vector<size_t> outerRows{0};
  EventScope scope(job.context.get(), [&](function_ref<void()> event) {
    size_t number = found.siteOfEvent.size();
    size_t row = number < events.size() ? events[number].row : 0;
    auto [place, isNew] = places.try_emplace(
        {row, outerRows.back(), outerRows.size()}, places.size());
    if (isNew)
      found.sites.push_back({row, outerRows.back()});
    ++found.sites[place->second].events;
    found.siteOfEvent.push_back(place->second);
    outerRows.push_back(row);
    event();
    outerRows.pop_back();
  });
  RB_TRY(job.runPlainly());
  if (found.siteOfEvent.size() != events.size())
    return std::nullopt;
  return found;
}

Expected<std::optional<EventSites>>
MeterService::rehearse(const MeterRequest &request) {
  RB_TRY_ASSIGN(MeteredJob job, load(request));
  RB_TRY(job.runPlainly());
  if (!setup.counter)
    return std::nullopt;
  return findSites(job);
}

/// Without `events`, the result is the heap's peak. With them, it is how many
/// events there were, and the sites from `firstSite` on have slots.
Expected<SlotSums> MeterService::countRun(MeteredJob &job,
                                          const EventSites *events,
                                          size_t firstSite) {
  std::vector<size_t> slots;
  if (events)
    for (size_t site : events->siteOfEvent)
      slots.push_back(site >= firstSite && site < firstSite + sitesInRun
                          ? firstSiteSlot + site - firstSite
                          : spareSlot);

  auto work = [&](SlotRunner runIn) -> Expected<int64_t> {
    size_t seen = 0;
    std::optional<EventScope> scope;
    if (events)
      scope.emplace(job.context.get(), [&](function_ref<void()> event) {
        size_t number = seen++;
        runIn(number < slots.size() ? slots[number] : spareSlot, event);
      });
    // Make one call first, so that lazy symbol binding is not counted.
    for (size_t slot : {spareSlot, idleSlot})
      runIn(slot, [] {});
    int64_t peakBytes = 0;
    useHeap(HeapName::Run);
    RB_TRY(
        job.pipeline.run(*job.group, [&](ModuleOp, function_ref<void()> run) {
          preload->takePeakBytes();
          runIn(wholeSlot, run);
          peakBytes = preload->takePeakBytes();
        }));
    return events ? int64_t(seen) : peakBytes;
  };
  return countSlots(*preload, setup, work);
}

/// Attributes `total`, the instructions of a run without tracing, to the
/// ledger's rows.
Expected<std::optional<Ledger>>
MeterService::attribute(MeteredJob &job, const EventSites &events,
                        int64_t total) {
  auto eventCount = int64_t(events.siteOfEvent.size());
  std::vector<int64_t> own(events.rows.size());
  for (size_t first = 0; first < events.sites.size(); first += sitesInRun) {
    RB_TRY_ASSIGN(SlotSums sums, countRun(job, &events, first));
    if (sums.result != eventCount)
      return std::nullopt;
    // The overhead of tracing one event: within its slot, and in all.
    int64_t inside = sums.instructions[idleSlot];
    double added = double(sums.instructions[wholeSlot] - inside - total) /
                   double(eventCount);
    for (auto [site, sum] :
         llvm::zip(ArrayRef(events.sites).drop_front(first),
                   ArrayRef(sums.instructions).drop_front(firstSiteSlot))) {
      int64_t work = sum - site.events * inside;
      own[site.row] += work;
      own[site.outerRow] -= work + std::llround(double(site.events) * added);
    }
  }
  // The first row is the pass manager's, and gets what no other has.
  Ledger ledger{events.rows};
  for (auto [row, count] :
       llvm::drop_begin(llvm::zip_equal(ledger.rows, own))) {
    row.instructions = std::max<int64_t>(count, 0);
    total -= *row.instructions;
  }
  ledger.rows.front().instructions = std::max<int64_t>(total, 0);
  return ledger;
}

Expected<json::Value>
MeterService::measure(const MeterRequest &request,
                      const std::optional<EventSites> &events) {
  RB_TRY_ASSIGN(MeteredJob job, load(request));
  useHeap(HeapName::WarmUp);
  if (!setup.cold)
    RB_TRY(job.runPlainly());
  useHeap(HeapName::General);

  RB_TRY_ASSIGN(SlotSums sums, countRun(job, nullptr, 0));
  Reading reading{.peakBytes = sums.result};
  if (setup.counter)
    reading.instructions = std::max<int64_t>(
        sums.instructions[wholeSlot] - sums.instructions[idleSlot], 0);
  if (events)
    RB_TRY(attribute(job, *events, *reading.instructions)
               .moveInto(reading.ledger));
  return json::Value(reading);
}

/// The environment is at the top of the stack, and would move every frame.
static LLVM_ATTRIBUTE_NOINLINE Expected<json::Value>
runOnAlignedStack(function_ref<Expected<json::Value>()> work) {
  constexpr uintptr_t alignment = 1 << 18;
  void *gap =
      alloca(llvm::bit_cast<uintptr_t>(__builtin_frame_address(0)) % alignment);
  asm volatile("" ::"r"(gap));
  return work();
}

Expected<json::Value> MeterService::read(const MeterRequest &request) {
  RB_TRY_ASSIGN(std::optional<EventSites> events, rehearse(request));
  auto work = [&] { return measure(request, events); };
  pid_t pid = 0;
  Expected<json::Value> reading =
      runInChild([&] { return runOnAlignedStack(work); }, pid);
  llvm::FileRemover remover(dumpPath(setup, pid));
  return reading;
}

void bench::serveMeter(WorkerServer &server,
                       std::shared_ptr<const DialectRegistry> dialects) {
  auto service = std::make_shared<MeterService>(std::move(dialects));
  server.on<MeterSetup>("setup_meter",
                        std::bind_front(&MeterService::setUp, service));
  server.on<MeterRequest>("read_meter",
                          std::bind_front(&MeterService::read, service));
}
