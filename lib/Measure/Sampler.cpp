#include "RewriteBench/Measure/Sampler.h"

#include "RewriteBench/Support/Interruption.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

#include <random>

using namespace mlir;
using namespace mlir::bench;

namespace {
class SamplingRun {
public:
  SamplingRun(SampleSource &source, size_t subjects,
              const SamplingOptions &options);

  std::vector<SampledSubject> run(function_ref<void(double)> onProgress);

private:
  void useWorker(double deadline);
  void goRound();
  void keepWholeSamples();
  Error sampleOnce(size_t subject, bool baselineFirst);
  Error sampleInRound(size_t subject);
  double elapsed() { return source.now() - start; }
  double estimateWorkerCost();
  void forecast();

  SampleSource &source;
  const SamplingOptions &options;
  /// The time that is left for us, counted from `start`.
  double budget, start;
  int fewestWorkers, mostWorkers;
  std::vector<SampledSubject> results;
  SmallVector<size_t> live;
  std::mt19937_64 random;

  /// The workers that have finished their first round, and what it took them.
  int workers = 0;
  double firstRoundsSeconds = 0;
  /// According to the last forecast.
  double expectedEnd = 0;
  /// The first round that is under way.
  struct FirstRound {
    double start;
    size_t samples = 0;
    /// When both arms had given a sample, so that both compilers were running.
    double warmAt = 0;
    /// When the first subject had all of its samples.
    double firstSubjectAt = 0;
  };
  std::optional<FirstRound> current;
};
} // namespace

/// ABBA or BAAB.
static constexpr size_t samplesPerSubject = 4;

SamplingRun::SamplingRun(SampleSource &source, size_t subjects,
                         const SamplingOptions &options)
    : source(source), options(options),
      budget(std::max(options.seconds - options.spentSeconds, 0.0)),
      start(source.now()),
      // Where rounds are slow, fewer of them still give a useful interval.
      fewestWorkers(int(std::ceil(std::clamp(options.seconds * 1.5, 5., 15.)))),
      // Starting a worker takes some tens of milliseconds.
      mostWorkers(int(std::clamp(options.seconds * 4, 5., 40.))),
      results(subjects), live(llvm::to_vector(llvm::seq(subjects))),
      random(options.seed) {}

/// The time to start a worker and to go round once.
double SamplingRun::estimateWorkerCost() {
  if (workers > 0)
    return firstRoundsSeconds / workers;
  if (!current)
    return options.roundSeconds;
  double seconds = elapsed() - current->start;
  // Extrapolate without the first subject, since an `*-opt` program takes many
  // later samples along with the first.
  if (current->samples > 2 * samplesPerSubject) {
    double each = (elapsed() - current->firstSubjectAt) /
                  double(current->samples - samplesPerSubject);
    seconds +=
        each * double(results.size() * samplesPerSubject - current->samples);
  }
  return std::max(seconds, options.roundSeconds);
}

void SamplingRun::forecast() {
  double each = estimateWorkerCost(), now = elapsed();
  double end = current ? std::max(current->start + each, now) : now;
  end += each * std::max(fewestWorkers - workers - (current ? 1 : 0), 0);
  expectedEnd = std::max(end, budget);
  source.expect({options.spentSeconds + expectedEnd, fewestWorkers, each});
}

/// Adds two pairs to the last worker's samples.
Error SamplingRun::sampleOnce(size_t subject, bool baselineFirst) {
  Arm outer = baselineFirst ? Arm::Baseline : Arm::Candidate;
  Arm inner = baselineFirst ? Arm::Candidate : Arm::Baseline;
  for (Arm arm : {outer, inner, inner, outer}) {
    RB_TRY_ASSIGN(double time, source.time(subject, arm));
    // A clock that did not advance must not make a ratio infinite.
    results[subject].samples[arm].back().push_back(std::max(time, 1.0));
    if (!current)
      continue;
    if (++current->samples == bothArms.size())
      current->warmAt = elapsed();
    if (current->samples == samplesPerSubject)
      current->firstSubjectAt = elapsed();
    // Part of a round gives a poor forecast, so wait until half of the expected
    // time has passed.
    constexpr double leastSeconds = 0.5;
    if (elapsed() > std::max(expectedEnd / 2, leastSeconds))
      forecast();
  }
  return Error::success();
}

/// A worker's first round may be its only one, and the median of two pairs
/// cannot leave a disturbed one out. So two that disagree get two more.
Error SamplingRun::sampleInRound(size_t subject) {
  bool baselineFirst = random() % 2 == 0;
  RB_TRY(sampleOnce(subject, baselineFirst));
  if (!current)
    return Error::success();
  const Samples &samples = results[subject].samples;
  auto ratioOf = [&](size_t pair) {
    return samples.candidate.back()[pair] / samples.baseline.back()[pair];
  };
  constexpr double mostDisagreement = 0.1;
  if (std::abs(std::log(ratioOf(0) / ratioOf(1))) <= mostDisagreement)
    return Error::success();
  // These extra samples do not count as progress through the round.
  llvm::SaveAndRestore aside(current, std::optional<FirstRound>());
  return sampleOnce(subject, !baselineFirst);
}

/// Ends the sampling. Only a whole ABBA is free of drift.
void SamplingRun::keepWholeSamples() {
  for (size_t subject : std::exchange(live, {})) {
    if (results[subject].error)
      continue;
    Samples &samples = results[subject].samples;
    size_t pairs = std::min(samples.baseline.back().size(),
                            samples.candidate.back().size());
    pairs -= pairs % 2;
    for (Arm arm : bothArms) {
      samples[arm].back().resize(pairs);
      if (pairs == 0)
        samples[arm].pop_back();
    }
  }
}

void SamplingRun::goRound() {
  llvm::shuffle(live.begin(), live.end(), random);
  for (size_t subject : live) {
    if (Error error = unlessCutShort(sampleInRound(subject)))
      results[subject] = {{}, toString(std::move(error))};
    if (isCutShort())
      return keepWholeSamples();
  }
  llvm::erase_if(
      live, [&](size_t subject) { return results[subject].error.has_value(); });
}

/// Goes round once, and then as often as fits before `deadline`.
void SamplingRun::useWorker(double deadline) {
  double roundStart = elapsed();
  current = {roundStart};
  source.replaceWorker();
  for (size_t subject : live)
    for (Arm arm : bothArms)
      results[subject].samples[arm].emplace_back();
  goRound();
  if (isCutShort())
    return;
  ++workers;
  firstRoundsSeconds += elapsed() - roundStart;
  roundStart = std::max(roundStart, current->warmAt);
  current.reset();
  forecast();
  // The next round is taken to last as long as the one before it.
  while (!live.empty() && 2 * elapsed() - roundStart < deadline) {
    roundStart = elapsed();
    goRound();
  }
}

std::vector<SampledSubject>
SamplingRun::run(function_ref<void(double)> onProgress) {
  if (!live.empty())
    forecast();
  while (
      !live.empty() && workers < mostWorkers &&
      (workers < fewestWorkers || elapsed() + estimateWorkerCost() < budget)) {
    // The first workers are brief, so that a long run that is interrupted early
    // has enough of them for an interval.
    constexpr double firstSeconds = 0.3;
    useWorker(std::min(budget * (workers + 1) / mostWorkers,
                       std::ldexp(firstSeconds, workers)));
    double byTime = elapsed() < budget ? elapsed() / budget : 1;
    onProgress(std::min(double(workers) / fewestWorkers, byTime));
  }
  return std::move(results);
}

std::vector<SampledSubject>
bench::samplePairs(SampleSource &source, size_t subjects,
                   const SamplingOptions &options,
                   function_ref<void(double)> onProgress) {
  return SamplingRun(source, subjects, options).run(onProgress);
}
