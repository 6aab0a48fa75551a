//===- OptTimer.h -----------------------------------------------*- C++ -*-===//
//
// Timing a pipeline in an `*-opt` program. Its report counts in units of 100
// microseconds, so a run lowers many copies of a kernel. Starting it takes far
// longer than that, so a run also takes a sample of several kernels.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_OPTTIMER_H
#define REWRITEBENCH_LIB_TRACE_OPTTIMER_H

#include "RewriteBench/Trace/OptCompiler.h"

#include <deque>

namespace mlir::bench {

class OptTimer {
public:
  /// In nanoseconds, for one copy of a kernel.
  struct Times {
    double total = 0;
    /// By the name of each pass's class.
    llvm::StringMap<double> passes;
  };

  static constexpr double resolutionNs = 1e5;

  OptTimer(OptProgram &program, std::shared_ptr<CopyCounts> counts)
      : program(program), counts(std::move(counts)) {}

  bool has(StringRef pipeline, StringRef key) const {
    return subjects.contains({pipeline.str(), key.str()});
  }
  /// Finds how many copies of `generic` a sample needs. The pipeline turns it
  /// into `ops` ops.
  Error add(StringRef pipeline, StringRef key, std::string generic,
            int64_t ops);

  /// One run on `input` as it is.
  Expected<Times> timeOnce(StringRef pipeline, std::string input);

  /// These take kernels that were added.
  const Times &firstTimes(StringRef pipeline, StringRef key) {
    return find(pipeline, key).first;
  }
  void sampleTogether(StringRef pipeline, ArrayRef<StringRef> keys);
  Expected<double> sample(StringRef pipeline, StringRef key);

  /// Drops the samples that were taken ahead.
  void forgetSamples();

private:
  struct Subject {
    std::string generic;
    int64_t copies = 1;
    /// False for a pipeline that works only on the outermost module.
    bool isNested = true;
    Times first;
    /// The subjects that share its runs, if any do.
    std::vector<Subject *> batch;
    std::deque<double> samples;
  };

  Subject &find(StringRef pipeline, StringRef key) {
    return subjects.at({pipeline.str(), key.str()});
  }
  Expected<std::vector<Times>> run(StringRef pipeline,
                                   ArrayRef<Subject *> batch);

  OptProgram &program;
  std::shared_ptr<CopyCounts> counts;
  std::map<std::pair<std::string, std::string>, Subject> subjects;
  /// What the subjects' texts share.
  SharedConstants kept;
  TextSharer sharer;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_OPTTIMER_H
