//===- LitScript.h ----------------------------------------------*- C++ -*-===//
//
// The directives of a lit test, as lit reads them. Nothing is executed.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_LITSCRIPT_H
#define REWRITEBENCH_LIB_BENCH_LITSCRIPT_H

#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

struct RunLine {
  /// Where it starts, counted from 1.
  int64_t number = 0;
  /// With its continuations, and with the test's own substitutions made. Those
  /// of lit and of the suite's configuration, such as %s, are still in it.
  std::string text;
};

struct LitScript {
  std::vector<RunLine> runLines;
  /// Whether it has an XFAIL line.
  bool mayFail = false;
  /// Whether it has a REQUIRES or an UNSUPPORTED line.
  bool isConditional = false;
};

/// Fails where lit would, as for a continuation that never ends.
Expected<LitScript> parseLitScript(StringRef text);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_LITSCRIPT_H
