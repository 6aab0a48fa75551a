//===- Shell.h --------------------------------------------------*- C++ -*-===//
//
// The commands that go into reproducers and bug reports. Each is a list of
// words, which is both written for a shell and run without one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_SHELL_H
#define REWRITEBENCH_LIB_BENCH_SHELL_H

#include "RewriteBench/Support/Worker.h"

namespace mlir::bench {

using Words = std::vector<std::string>;

/// On one line, with quotes where a shell needs them.
std::string spellForShell(ArrayRef<std::string> words);

/// `path` as it reads from any folder, if there is such a file.
std::string anchorPath(StringRef path);
/// Likewise for the files that the options of a pipeline's passes name.
std::string anchorPathsIn(StringRef pipeline);

struct CommandOutcome {
  /// Negative if it did not start, crashed or timed out.
  int exitCode = 0;
  /// The second also says why the exit code is negative.
  std::string output, errors;
};

/// Runs `words` with `input` as its standard input.
Expected<CommandOutcome> runCommandOn(ArrayRef<std::string> words,
                                      StringRef input, Seconds timeout);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_SHELL_H
