//===- Process.h ------------------------------------------------*- C++ -*-===//
//
// Running another program to its end, with no shell.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_SUPPORT_PROCESS_H
#define REWRITEBENCH_SUPPORT_PROCESS_H

#include "RewriteBench/Support/Worker.h"

namespace mlir::bench {

using Words = std::vector<std::string>;

struct ProcessLimits {
  std::optional<Seconds> timeout;
  std::optional<uint64_t> memoryBytes;
  /// Whether the program is run once more if it is killed from outside.
  bool retries = true;
};

struct CommandOutcome {
  /// Negative if it crashed or timed out.
  int exitCode = 0;
  std::string output, errors;
  /// What ended it, if it did not exit by itself.
  std::optional<DescribedFailure> death;
};

/// Runs `words` with `input` as its standard input. The limits apply to the
/// processes that it starts too, since a program is often a wrapper script.
/// One that is killed from outside has no outcome, and gives an error.
Expected<CommandOutcome> runCommandOn(ArrayRef<std::string> words,
                                      StringRef input,
                                      const ProcessLimits &limits = {});

/// How a process that `signal` ended is reported.
DescribedFailure describeSignal(int signal);
/// Likewise for an exit code, by which a wrapper may pass on a signal.
DescribedFailure describeExit(int code);
DescribedFailure describeTimeout(Seconds timeout);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_PROCESS_H
