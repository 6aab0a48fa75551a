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
Expected<CommandOutcome> runCommandOn(ArrayRef<std::string> words,
                                      StringRef input,
                                      const ProcessLimits &limits = {});

/// How a process that `signal` ended is reported.
DescribedFailure describeSignal(int signal);
DescribedFailure describeTimeout(Seconds timeout);

} // namespace mlir::bench

#endif // REWRITEBENCH_SUPPORT_PROCESS_H
