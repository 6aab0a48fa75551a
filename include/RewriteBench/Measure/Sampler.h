//===- Sampler.h ------------------------------------------------*- C++ -*-===//
//
// Taking paired samples, so that drift hits both arms and all subjects alike.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_MEASURE_SAMPLER_H
#define REWRITEBENCH_MEASURE_SAMPLER_H

#include "RewriteBench/Measure/Statistics.h"

namespace mlir::bench {

/// How long a call of `samplePairs` is going to take.
struct SamplingForecast {
  double seconds;
  /// The minimum number of workers, and how long each needs to start and to
  /// time every subject once.
  int workers;
  double secondsEach;
};

/// Whatever times one arm on one subject.
class SampleSource {
public:
  virtual ~SampleSource() = default;
  /// Makes the samples that follow come from a fresh process.
  virtual void replaceWorker() = 0;
  /// In nanoseconds. After an error, the subject is not asked for again.
  virtual Expected<double> time(size_t subject, Arm arm) = 0;
  /// Seconds since any fixed moment.
  virtual double now() = 0;
  /// Comes before the first sample, and again as samples tell more.
  virtual void expect(const SamplingForecast &) {}
};

struct SamplingOptions {
  /// The time budget. It is exceeded only if the minimum number of workers need
  /// longer to time every subject once.
  double seconds = 10;
  uint64_t seed = 0;
  /// How much of `seconds` was used before sampling began.
  double spentSeconds = 0;
  /// A lower bound on the time to sample every subject once.
  double roundSeconds = 0;
};

struct SampledSubject {
  Samples samples;
  /// Set if sampling failed, in which case there are no samples.
  std::optional<std::string> error;
};

/// Goes round the subjects in shuffled order, timing each as ABBA or BAAB at
/// random, in one worker after another. `onProgress` gets a fraction.
std::vector<SampledSubject> samplePairs(SampleSource &source, size_t subjects,
                                        const SamplingOptions &options,
                                        function_ref<void(double)> onProgress);

} // namespace mlir::bench

#endif // REWRITEBENCH_MEASURE_SAMPLER_H
