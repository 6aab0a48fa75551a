//===- OptActions.h ---------------------------------------------*- C++ -*-===//
//
// What an `*-opt` program tells of a run: which passes it ran, and which
// patterns they tried. It does not tell whether a pattern matched.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRACE_OPTACTIONS_H
#define REWRITEBENCH_LIB_TRACE_OPTACTIONS_H

#include "RewriteBench/Trace/OptProgram.h"

namespace mlir::bench {

struct LoggedPass {
  struct Attempt {
    /// Its place in `ActionLog::patterns`, and among all attempts.
    size_t pattern, number;
  };

  /// As in a pipeline, and as in the program's timing report.
  std::string pass, className;
  /// The debug counters when it began. Besides the pipeline's passes, they
  /// count the pass manager's adaptors and the pass that compiles PDL.
  size_t passRunsBefore = 0, attemptsBefore = 0;
  std::vector<Attempt> attempts;
};

struct ActionLog {
  /// In the order in which they began.
  std::vector<LoggedPass> runs;
  std::vector<std::string> patterns;

  /// The flag that skips all but the first `count` of those runs, and all but
  /// the first `attempts` attempts.
  std::string stopAfterFlag(size_t count, std::optional<size_t> attempts) const;
};

/// Logging makes a pass with many patterns some tens of times slower.
Expected<ActionLog> logActions(const OptProgram &program,
                               const std::string &pipelineFlag, StringRef input,
                               double patience);

/// Repeats a run that failed, and returns the pass that it ends in.
std::optional<std::string> findFailingPass(const OptProgram &program,
                                           const std::string &pipelineFlag,
                                           StringRef input);

/// The name in a pipeline of each pass that runs, by the name of its class.
Expected<llvm::StringMap<std::string>>
findPassNames(const OptProgram &program, const std::string &pipelineFlag,
              StringRef input);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_TRACE_OPTACTIONS_H
