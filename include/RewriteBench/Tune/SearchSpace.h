//===- SearchSpace.h --------------------------------------------*- C++ -*-===//
//
// The sequences of actions that a search can try on one kernel.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TUNE_SEARCHSPACE_H
#define REWRITEBENCH_TUNE_SEARCHSPACE_H

#include "RewriteBench/Runtime/Binary.h"
#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// What is known of a sequence before it is compiled.
struct Candidate {
  std::string actions;
  /// Sequences with the same plan make the same code.
  std::string plan;
  /// The values that a thread holds or unrolls, less a tensor core's or a
  /// vector's share.
  int64_t upcast = 1, threads = 1;
  /// Its terms, with those that padding and overhang add.
  double arithmetic = 1;
};

class SearchSpace {
public:
  virtual ~SearchSpace() = default;

  /// `group` is in graph form. Padding is tried only if `pads` is set.
  static Expected<std::unique_ptr<SearchSpace>>
  create(StringRef group, const Target &target, bool pads);

  /// The default heuristic's actions, then any other place to start from.
  virtual std::vector<std::string> starts() const = 0;
  /// Null if the actions are not legal.
  virtual std::optional<Candidate> describe(StringRef actions) const = 0;
  /// `actions` with one more, or with other tiles. Some may be illegal.
  virtual std::vector<std::string> neighbours(StringRef actions) const = 0;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_TUNE_SEARCHSPACE_H
