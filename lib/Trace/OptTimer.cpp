#include "OptTimer.h"

#include "NestedCopies.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr double wantedNs = 50 * OptTimer::resolutionNs;

//===----------------------------------------------------------------------===//
// The report of --mlir-timing
//===----------------------------------------------------------------------===//

namespace mlir::bench {
namespace {
struct TimingEntry {
  std::string name;
  double ns = 0;
  std::vector<TimingEntry> children;

  /// Whether its children are the passes that are nested in some op.
  bool isPipeline() const {
    return StringRef(name).ends_with("' Pipeline") ||
           StringRef(name).starts_with("Pipeline Collection");
  }
};
} // namespace
} // namespace mlir::bench

static std::vector<TimingEntry> readEntries(const json::Array *entries) {
  std::vector<TimingEntry> result;
  for (const json::Value &value :
       entries ? ArrayRef(entries->data(), entries->size())
               : ArrayRef<json::Value>()) {
    const json::Object *entry = value.getAsObject();
    if (const json::Object *wall = entry ? entry->getObject("wall") : nullptr)
      result.push_back({entry->getString("name").value_or("").str(),
                        wall->getNumber("duration").value_or(0) * 1e9,
                        readEntries(entry->getArray("passes"))});
  }
  return result;
}

/// A report for each part of the input. Warnings may come between them.
static Expected<std::vector<std::vector<TimingEntry>>>
readReports(StringRef errors) {
  std::vector<std::vector<TimingEntry>> reports;
  for (size_t start = errors.find("[\n{\"wall\""); start != StringRef::npos;
       start = errors.find("[\n{\"wall\"", start + 1)) {
    size_t end = errors.find("\n]\n", start);
    RB_TRY_ASSIGN(json::Value report,
                  json::parse(errors.slice(start, end).str() + "]"));
    reports.push_back(readEntries(report.getAsArray()));
  }
  return reports;
}

/// Returns how many timers `entry` has.
static int64_t addPassTimes(const TimingEntry &entry, double copies,
                            llvm::StringMap<double> &passes) {
  int64_t timers = 1;
  if (!entry.isPipeline())
    passes[entry.name] += entry.ns / copies;
  else
    for (const TimingEntry &child : entry.children)
      timers += addPassTimes(child, copies, passes);
  return timers;
}

/// Takes only the first, since a pipeline that a pass runs itself is listed
/// again at the top level.
static ArrayRef<TimingEntry> firstPipeline(ArrayRef<TimingEntry> entries) {
  return entries.drop_until(std::mem_fn(&TimingEntry::isPipeline))
      .take_front(1);
}

static OptTimer::Times timesOf(ArrayRef<TimingEntry> report, bool isNested,
                               int64_t count) {
  auto copies = double(count);
  // Estimate the cost of one timer. The two nested pipelines around a copy
  // differ by exactly two timers.
  double timerNs = 0;
  if (ArrayRef<TimingEntry> outer = firstPipeline(report);
      isNested && !outer.empty()) {
    report = firstPipeline(outer.front().children);
    timerNs = report.empty() ? 0 : (outer.front().ns - report.front().ns) / 2;
  }
  OptTimer::Times times;
  for (const TimingEntry &entry : report)
    if (!llvm::is_contained({"Parser", "Output", "Rest", "Total"}, entry.name))
      times.total += entry.ns - timerNs * double(addPassTimes(entry, copies,
                                                              times.passes));
  // The sum of the passes' own times is a lower bound. It excludes most of the
  // timers' cost, but in a long pipeline many of them are rounded to 0.
  double inPasses = 0;
  for (const auto &pass : times.passes)
    inPasses += pass.second;
  times.total = std::max(
      {times.total / copies, inPasses, OptTimer::resolutionNs / 2 / copies});
  return times;
}

//===----------------------------------------------------------------------===//
// OptTimer
//===----------------------------------------------------------------------===//

Expected<std::vector<OptTimer::Times>>
OptTimer::run(StringRef pipeline, ArrayRef<Subject *> batch) {
  const Subject &first = *batch.front();
  RB_TRY_ASSIGN(std::string passes,
                program.pipelineFlag(pipeline, first.isNested ? copyDepth : 0));
  // Skipping the regions saves printing the copies.
  Words flags{passes,
              splitFlag(),
              "--mlir-timing",
              "--mlir-output-format=json",
              "--verify-each=false",
              "--mlir-print-op-generic",
              "--mlir-print-skip-regions"};
  std::string input;
  size_t parts = 0;
  auto addPart = [&](const Subject &subject, int64_t copies) {
    if (parts++ > 0)
      input += ("\n" + partMarker + "\n").str();
    std::string generic = expandConstants(subject.generic, kept);
    input += subject.isNested ? nestCopies(generic, copies) : generic;
  };
  // A part that is not timed pages in the code of the passes.
  if (first.first.total < wantedNs)
    addPart(first, 1);
  for (const Subject *subject : batch)
    addPart(*subject, subject->copies);

  RB_TRY_ASSIGN(CommandOutcome outcome,
                program.run(flags, input, double(parts)));
  RB_TRY_ASSIGN(auto reports, readReports(outcome.errors));
  if (reports.size() != parts)
    return makeError("gave no report for --mlir-timing");
  std::vector<Times> times;
  for (auto [subject, report] :
       llvm::zip_equal(batch, ArrayRef(reports).take_back(batch.size())))
    times.push_back(timesOf(report, subject->isNested, subject->copies));
  return times;
}

Expected<OptTimer::Times> OptTimer::timeOnce(StringRef pipeline,
                                             std::string input) {
  // A large input needs no untimed run before it.
  Subject subject{.generic = std::move(input),
                  .isNested = false,
                  .first = {.total = wantedNs}};
  RB_TRY_ASSIGN(std::vector<Times> times, run(pipeline, &subject));
  return std::move(times.front());
}

Error OptTimer::add(StringRef pipeline, StringRef key, std::string generic,
                    int64_t ops) {
  // Parsing the copies takes longer than most passes do.
  constexpr size_t mostBytes = 1 << 20;
  RB_TRY_ASSIGN(std::string passes, program.spellOut(pipeline));
  Subject subject{std::move(generic)};
  subject.isNested =
      passes.empty() || worksNested(program, pipeline, subject.generic, ops);
  auto most = double(std::clamp<size_t>(
      mostBytes / splitOffResources(subject.generic).first.size(), 1,
      !subject.isNested ? 1
      : passes.empty()  ? 100
                        : 5000));
  double wanted = 1;
  do {
    subject.copies = int64_t(wanted);
    RB_TRY_ASSIGN(std::vector<Times> times, run(pipeline, &subject));
    subject.first = std::move(times.front());
    wanted = std::min(std::ceil(wantedNs / subject.first.total), most);
  } while (wanted > 4 * double(subject.copies));

  // The first copies are slower than the rest, so two arms of similar speed
  // must use the same number of copies.
  double other = double(counts->try_emplace(key, wanted).first->second);
  bool isClose = subject.isNested && other < 3 * wanted && wanted < 3 * other;
  subject.copies = int64_t(isClose ? other : wanted);
  subject.generic = sharer.shareKernel(subject.generic, kept);
  subjects[{pipeline.str(), key.str()}] = std::move(subject);
  return Error::success();
}

void OptTimer::sampleTogether(StringRef pipeline, ArrayRef<StringRef> keys) {
  // The longer a run is, the further apart in time are the samples of a pair.
  constexpr size_t mostSubjects = 10;
  std::vector<Subject *> quick;
  for (StringRef key : keys) {
    Subject &subject = find(pipeline, key);
    subject.batch.clear();
    if (subject.isNested && subject.first.total < 10 * wantedNs)
      quick.push_back(&subject);
  }
  for (size_t start = 0; start < quick.size(); start += mostSubjects) {
    ArrayRef batch = ArrayRef(quick).drop_front(start).take_front(mostSubjects);
    for (Subject *subject : batch)
      subject->batch = batch;
  }
}

Expected<double> OptTimer::sample(StringRef pipeline, StringRef key) {
  Subject &subject = find(pipeline, key);
  if (subject.samples.empty()) {
    std::vector<Subject *> batch = subject.batch;
    std::optional<std::vector<Times>> times;
    if (!batch.empty())
      times = expectedToOptional(run(pipeline, batch));
    if (!times) {
      // If the batch fails, time its kernels alone, so that only the faulty one
      // fails.
      for (Subject *member : std::exchange(batch, {&subject}))
        member->batch.clear();
      RB_TRY_ASSIGN(times, run(pipeline, batch));
    }
    for (auto [member, taken] : llvm::zip_equal(batch, *times))
      member->samples.push_back(taken.total);
  }
  double ns = subject.samples.front();
  subject.samples.pop_front();
  return ns;
}

void OptTimer::forgetSamples() {
  for (auto &[name, subject] : subjects)
    subject.samples.clear();
}
