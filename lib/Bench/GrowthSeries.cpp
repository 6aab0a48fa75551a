#include "GrowthSeries.h"

#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Support/Progress.h"
#include "RewriteBench/Support/Timeouts.h"
#include "RewriteBench/Trace/OptCompiler.h"
#include "RewriteBench/Trace/PassList.h"

using namespace mlir;
using namespace mlir::bench;

Expected<Ledger> GrowthTimer::profile(StringRef pipeline, GrownInput input,
                                      double seconds) {
  constexpr int64_t mostHeldOps = 300'000;
  Group group = Group::ofText(std::move(input.ir));
  // A program's log of patterns is too slow for large inputs, and has no times.
  if (usesOpt(setup))
    return static_cast<OptCompiler &>(compiler).timePasses(pipeline, group);
  if (heldOps > mostHeldOps) {
    compiler.stop();
    heldOps = 0;
  }
  heldOps += input.function.ops;
  return compiler.profile(pipeline, group, seconds);
}

/// Each copy of a constant is spelled out in the text.
static constexpr int64_t mostGrownBytes = 128 << 20;

GrowthSeries::GrowthSeries(KernelResult &kernel, std::string pipeline,
                           InputGrower grower, GrowthTimer &timer,
                           int64_t mostOps)
    : kernel(&kernel), pipeline(std::move(pipeline)), grower(std::move(grower)),
      timer(&timer), mostOps(mostOps),
      mostCopies(std::min(mostOps / this->grower.unit.ops,
                          mostGrownBytes / this->grower.unitBytes)) {}

Error GrowthSeries::measure(Size &size, double seconds) {
  Stopwatch stopwatch;
  RB_TRY_ASSIGN(GrownInput input, grower.grow(size.copies));
  Expected<Ledger> ledger =
      timer->profile(pipeline, std::move(input), std::min(seconds / 100, 0.02));
  if (!ledger)
    return inArm(Arm::Candidate,
                 underTimeout(whileDoing("profiling " + kernel->name,
                                         ledger.takeError())));

  std::map<LedgerKey, double> times;
  for (const LedgerRow &row : ledger->rows) {
    if (row.pass == passManagerRow || !(row.failedNs || row.rewriteNs))
      continue;
    times[{row.pass, std::nullopt}] += row.totalNs();
    if (row.rule)
      times[{row.pass, row.rule}] += row.totalNs();
    else
      size.runs[row.pass] = row.attempts;
  }
  for (const auto &[row, ns] : times) {
    double &least = size.times.try_emplace(row, ns).first->second;
    least = std::min(least, ns);
  }
  size.runSeconds = std::min(size.runSeconds, ledger->unprofiledNs / 1e9);
  size.costSeconds = stopwatch.seconds();
  return Error::success();
}

void GrowthSeries::stopAt(int64_t copies, Error error) {
  auto [failure, message] = takeFailure(std::move(error));
  std::string place =
      formatStr("at {0} ({1})", plural(copies, "copy", "copies"),
                plural(copies * grower.unit.ops, "op"));
  if (isCutShort())
    message = toString(checkNotCutShort());
  stopReason = formatStr("growing stopped {0}: {1}", place, message);
  // A pass may rightly reject the copies, as does a script that expects one op
  // of a kind. A time-out is a real failure, since sizes are chosen to stay
  // well below the limit.
  if (!failure.arm ||
      !llvm::is_contained({FailureKind::Crash, FailureKind::Timeout,
                           FailureKind::OutOfMemory,
                           FailureKind::NoConvergence},
                          failure.kind))
    return;
  kernel->failure = failure;
  kernel->error = formatStr("{0}, {1}", place, message);
  failedCopies = copies;
}

bool GrowthSeries::canExtend() const {
  return !stopReason && chooseCopies(HUGE_VAL);
}

std::optional<int64_t> GrowthSeries::chooseCopies(double seconds) const {
  if (sizes.empty())
    return 1;
  const Size &last = sizes.back();
  double slope = 1;
  if (sizes.size() > 1) {
    const Size &before = sizes.end()[-2];
    slope = std::log(last.runSeconds / before.runSeconds) /
            std::log(double(last.copies) / double(before.copies));
    // Expect the next slope to be steeper, as the leading term takes over.
    slope = std::clamp(slope * 1.15, 1.0, 20.0);
  }
  // Measuring a size costs some runs of the pipeline, and linear work such as
  // printing and parsing. Both constants leave room for a busy machine.
  constexpr double runsOfSize = 20, shareOfTimeout = 0.125;
  double inRuns = std::min(last.costSeconds, runsOfSize * last.runSeconds);
  auto fits = [&](double factor) {
    double growth = std::pow(factor, slope);
    return (last.costSeconds - inRuns) * factor + inRuns * growth <= seconds &&
           last.runSeconds * growth <= shareOfTimeout * timer->timeoutSeconds();
  };
  // A step must be large enough to double the time of a steep pass, or noise
  // would swamp its slope.
  double leastFactor = std::exp2(1 / std::max(slope, 2.0));
  for (int64_t copies = std::min(2 * last.copies, mostCopies);
       double(copies) >= leastFactor * double(last.copies);
       copies -= 1 + copies / 32)
    if (fits(double(copies) / double(last.copies)))
      return copies;
  return std::nullopt;
}

void GrowthSeries::extend(double seconds) {
  Stopwatch stopwatch;
  while (!stopReason) {
    std::optional<int64_t> copies = chooseCopies(seconds - stopwatch.seconds());
    if (!copies)
      return;
    Size size{*copies};
    if (Error error = measure(size, seconds))
      return stopAt(*copies, std::move(error));
    sizes.push_back(std::move(size));
  }
}

std::optional<GrowthSeries>
GrowthSeries::splitOffEarlierPasses(double seconds) {
  if (stopReason || sizes.back().times.empty() ||
      2 * sizes.back().copies > mostCopies)
    return std::nullopt;
  const Size &last = sizes.back();
  const std::string &slowest =
      llvm::max_element(last.times, llvm::less_second())->first.first;
  std::vector<std::string> passes = listPassNames(pipeline);
  size_t cut = llvm::find(passes, slowest) - passes.begin();
  std::set<std::string> later = othersPasses;
  later.insert(passes.begin() + cut, passes.end());
  if (cut == passes.size() || llvm::all_of(ArrayRef(passes).take_front(cut),
                                           [&](const std::string &pass) {
                                             return later.contains(pass);
                                           }))
    return std::nullopt;

  GrowthSeries earlier(
      *kernel,
      withoutPasses(pipeline, llvm::to_vector(llvm::seq(cut, passes.size()))),
      grower, *timer, mostOps);
  earlier.othersPasses = std::move(later);
  earlier.extend(seconds);
  if (earlier.sizes.empty() ||
      (earlier.sizes.back().copies <= last.copies && !earlier.hasFailed()))
    return std::nullopt;
  // A registered pipeline later on may run one of the earlier passes again.
  // Such a pass stays with the whole pipeline's series.
  for (const auto &[pass, runs] : earlier.sizes.front().runs)
    if (auto own = sizes.front().runs.find(pass);
        own != sizes.front().runs.end() && own->second != runs)
      earlier.othersPasses.insert(pass);
  for (const auto &[row, ns] : earlier.sizes.back().times)
    if (!earlier.othersPasses.contains(row.first))
      othersPasses.insert(row.first);
  return earlier;
}

void GrowthSeries::repeat(double seconds) {
  Stopwatch stopwatch;
  for (Size &size : sizes) {
    if (stopwatch.seconds() + size.costSeconds > seconds)
      return;
    if (Error error = measure(size, seconds))
      return stopAt(size.copies, std::move(error));
  }
}

StringRef GrowthSeries::remedy() const {
  if (canExtend())
    return "raise --sampling-time";
  int64_t next = 2 * sizes.back().copies;
  if (next <= mostCopies)
    return "raise --timeout";
  return next * grower.unit.ops > mostOps ? "raise --grow-to"
                                          : "its constants are too large";
}

std::optional<std::string> GrowthSeries::note() const {
  if (stopReason)
    return stopReason;
  // Past these sizes or this time, a superlinear term would have shown.
  constexpr int64_t enoughOps = 2000, enoughCopies = 16;
  constexpr double enoughSeconds = 0.02;
  const Size &last = sizes.back();
  if (last.copies < enoughCopies ||
      (last.copies * grower.unit.ops < enoughOps &&
       last.runSeconds < enoughSeconds))
    return formatStr("it grew to only {0}; {1}",
                     plural(last.copies, "copy", "copies"), remedy());
  if (grower.unit.layout == CopyLayout::Repeated)
    return "it uses no argument, so a pass may merge its copies";
  return std::nullopt;
}

std::vector<GrowthFit> GrowthSeries::collect() const {
  std::map<LedgerKey, std::vector<GrowthPoint>> points;
  for (const Size &size : sizes)
    for (const auto &[row, ns] : size.times)
      if (!othersPasses.contains(row.first))
        points[row].push_back({size.copies, size.copies * grower.unit.ops, ns});
  std::vector<GrowthFit> fits;
  fits.reserve(points.size());
  for (auto &[row, own] : points)
    fits.push_back({.kernel = kernel->name,
                    .pass = row.first,
                    .rule = row.second,
                    .points = std::move(own),
                    .note = note()});
  if (fits.empty() && othersPasses.empty())
    fits.push_back(
        describeUntimed(*kernel, note().value_or("no pass has a time")));
  for (GrowthFit &fit : fits)
    fit.layout = nameOf(grower.unit.layout);
  return fits;
}

Expected<std::string> GrowthSeries::writeInput() const {
  return grower.write(pipeline,
                      failedCopies ? *failedCopies : sizes.back().copies);
}

GrowthFit bench::describeUntimed(const KernelResult &kernel, std::string note) {
  return {.kernel = kernel.name, .pass = "(pipeline)", .note = std::move(note)};
}
