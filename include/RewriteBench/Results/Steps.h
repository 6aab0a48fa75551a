//===- Steps.h --------------------------------------------------*- C++ -*-===//
//
// The history of a lowering, as edits to the lines of its IR.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RESULTS_STEPS_H
#define REWRITEBENCH_RESULTS_STEPS_H

#include "RewriteBench/Support/Json.h"

namespace mlir::bench {

struct Step {
  struct Line {
    int64_t at = 0;
    std::string text;

    static void fields(auto &self, auto field) {
      field("at", self.at);
      field("text", self.text);
    }
  };

  /// Empty for the first step, which adds the whole input.
  std::string pass;
  /// Null for what a pass did outside its rules.
  std::optional<std::string> rule;
  /// Line numbers from 0, ascending: in the text before, and in the text after.
  std::vector<int64_t> removed;
  std::vector<Line> added;

  static void fields(auto &self, auto field) {
    field("pass", self.pass);
    field("rule", self.rule);
    field("removed", self.removed);
    field("added", self.added);
  }
};

/// A step without a name that turns `before` into `after`.
Step diffLines(StringRef before, StringRef after);

/// The text after all of `steps`.
std::string replaySteps(ArrayRef<Step> steps);

} // namespace mlir::bench

#endif // REWRITEBENCH_RESULTS_STEPS_H
