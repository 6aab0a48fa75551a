//===- RuleChoice.h ---------------------------------------------*- C++ -*-===//
//
// Turning rules on and off in a pipeline.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_RULECHOICE_H
#define REWRITEBENCH_TRACE_RULECHOICE_H

#include "RewriteBench/Results/Ledger.h"

#include <set>

namespace mlir::bench {

struct RuleChoice {
  /// Turns the rules that match `globs` on or off, over any earlier choice.
  Error set(ArrayRef<RuleInfo> known, ArrayRef<std::string> globs, bool on);

  /// `pipeline`, with this choice as options of our passes. A pipeline stays
  /// plain text that way, which a report, a lit test or uop-opt can take. If
  /// there are files and no pass to run them, `uop-rules` is appended.
  std::string applyTo(StringRef pipeline) const;

  std::vector<std::string> files;
  /// The rules that are not as they are by default.
  std::set<std::string> disabled, enabled;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_RULECHOICE_H
