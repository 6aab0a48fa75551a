//===- Shell.h --------------------------------------------------*- C++ -*-===//
//
// The commands that go into reproducers and bug reports. Each is a list of
// words, which is both written for a shell and run without one.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_SHELL_H
#define REWRITEBENCH_LIB_BENCH_SHELL_H

#include "RewriteBench/Bench/Options.h"
#include "RewriteBench/Support/Process.h"

namespace mlir::bench {

/// On one line of printable text, with quotes where a shell needs them. No word
/// reads as a directive of lit or FileCheck.
std::string spellForShell(ArrayRef<std::string> words);
/// Likewise, for a RUN line, in which lit then substitutes nothing.
std::string spellForLit(ArrayRef<std::string> words);

/// MLIR that means the same as `text`, but in which no name, string or comment
/// reads as a directive of lit or FileCheck.
std::string hideDirectives(StringRef text);

/// `path` as it reads from any folder, if there is such a file.
std::string anchorPath(StringRef path);
/// `pipeline` on one line, with that done to the files that its options name.
std::string anchorPathsIn(StringRef pipeline);

/// A file of the LLVM that this was built with.
std::string upstreamFile(StringRef path);

/// Runs `pipeline`, which is spelled out, in the candidate's `*-opt` program or
/// else in mlir-opt. Our own ops and passes need uop-opt.
Words optCommand(const Setup &setup, StringRef pipeline, bool hasUOps = false);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_SHELL_H
