#include "RewriteBench/Measure/Sampler.h"

#include "llvm/ADT/Sequence.h"

#include <random>

using namespace mlir;
using namespace mlir::bench;

/// Adds two pairs to the last worker's samples.
static Error sampleOnce(SampleSource &source, size_t subject,
                        bool baselineFirst, Samples &samples) {
  Arm outer = baselineFirst ? Arm::Baseline : Arm::Candidate;
  Arm inner = baselineFirst ? Arm::Candidate : Arm::Baseline;
  for (Arm arm : {outer, inner, inner, outer}) {
    RB_TRY_ASSIGN(double time, source.time(subject, arm));
    // A clock that did not advance must not make a ratio infinite.
    samples[arm].back().push_back(std::max(time, 1.0));
  }
  return Error::success();
}

std::vector<SampledSubject>
bench::samplePairs(SampleSource &source, size_t subjects,
                   const SamplingOptions &options,
                   function_ref<void(double)> onProgress) {
  // Starting a worker takes some tens of milliseconds.
  constexpr double workersPerSecond = 4, fewestWorkers = 5, mostWorkers = 40;
  int workers = int(std::clamp(options.seconds * workersPerSecond,
                               fewestWorkers, mostWorkers));
  // Where rounds are slow, fewer of them still give a useful interval.
  constexpr double neededPerSecond = 1.5;
  double needed = std::max(options.seconds * neededPerSecond, fewestWorkers);

  std::vector<SampledSubject> results(subjects);
  auto live = llvm::to_vector(llvm::seq(subjects));
  std::mt19937_64 random(options.seed);
  double start = source.now();
  for (int worker = 0; worker < workers && !live.empty(); ++worker) {
    if (worker >= needed && source.now() > start + options.seconds)
      break;
    source.replaceWorker();
    for (size_t subject : live) {
      results[subject].samples.baseline.emplace_back();
      results[subject].samples.candidate.emplace_back();
    }
    double deadline = start + options.seconds * (worker + 1) / workers;
    do {
      llvm::shuffle(live.begin(), live.end(), random);
      for (size_t subject : live)
        if (Error error = sampleOnce(source, subject, random() % 2 == 0,
                                     results[subject].samples))
          results[subject] = {{}, toString(std::move(error))};
      llvm::erase_if(live, [&](size_t subject) {
        return results[subject].error.has_value();
      });
    } while (!live.empty() && source.now() < deadline);
    onProgress(double(worker + 1) / workers);
  }
  return results;
}
