//===- Shell.h --------------------------------------------------*- C++ -*-===//
//
// The commands that go into reproducers and bug reports. Each is a list of
// words, which is both written for a shell and run without one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_SHELL_H
#define REWRITEBENCH_LIB_BENCH_SHELL_H

#include "RewriteBench/Support/Process.h"

namespace mlir::bench {

/// On one line, with quotes where a shell needs them.
std::string spellForShell(ArrayRef<std::string> words);

/// `path` as it reads from any folder, if there is such a file.
std::string anchorPath(StringRef path);
/// Likewise for the files that the options of a pipeline's passes name.
std::string anchorPathsIn(StringRef pipeline);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_SHELL_H
