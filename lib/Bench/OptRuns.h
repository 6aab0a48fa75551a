//===- OptRuns.h ------------------------------------------------*- C++ -*-===//
//
// Finding the pipelines in a RUN line. The line is only read: no word of it
// reaches a shell, or becomes a program's flag.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_OPTRUNS_H
#define REWRITEBENCH_LIB_BENCH_OPTRUNS_H

#include "LitScript.h"
#include "RewriteBench/Results/Suite.h"

namespace mlir::bench {

/// What an `*-opt` command, or several that are piped together, do to a test.
struct OptRun {
  /// That of its RUN line.
  int64_t line = 0;
  /// The passes inside `builtin.module(...)`. Any flag that is not one of
  /// mlir-opt's own is taken for a pass, so a compiler must validate them.
  std::string pipeline;
  bool splitsInput = false, verifiesDiagnostics = false,
       allowsUnregisteredDialects = false;

  struct Obstacle {
    OmissionReason reason;
    std::string detail;
  };
  /// Set if it cannot be measured.
  std::optional<Obstacle> obstacle;
};

/// `test` is the path that %s stands for. Flags among `optArguments` are those
/// that the user gives the program anyway, and so are no passes.
std::vector<OptRun> findOptRuns(const RunLine &runLine, StringRef test,
                                ArrayRef<std::string> optArguments);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_OPTRUNS_H
