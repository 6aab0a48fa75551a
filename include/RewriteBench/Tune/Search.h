//===- Search.h -------------------------------------------------*- C++ -*-===//
//
// Beam search over a kernel's actions.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TUNE_SEARCH_H
#define REWRITEBENCH_TUNE_SEARCH_H

#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Support/Worker.h"
#include "RewriteBench/Tune/SearchSpace.h"

namespace mlir::bench {

/// Whatever compiles, runs and checks one kernel's candidates.
class Trials {
public:
  struct Compiled {
    /// Of the binary and its launches.
    std::string hash;
    int64_t ops = 0;
    std::optional<std::string> error;
    bool timedOut = false;
  };

  virtual ~Trials() = default;

  virtual std::vector<Compiled> compile(ArrayRef<std::string> candidates,
                                        Seconds limit) = 0;
  /// The nanoseconds of one launch. A grid of over `maxBlocks` is shrunk, and
  /// its time scaled, unless that is 0.
  virtual Expected<double> launch(StringRef actions, int64_t maxBlocks,
                                  std::optional<Seconds> timeout) = 0;
  /// Typical times on whole grids, with the candidates taking turns.
  virtual Expected<std::vector<double>>
  timeInFull(ArrayRef<std::string> candidates) = 0;
  /// Against the output under `usual` actions, and the reference.
  virtual Expected<CheckResult> check(StringRef actions, StringRef usual) = 0;
  /// Seconds since any fixed moment.
  virtual double now() = 0;
};

/// A limit of 0 is none. The default actions are subject to none.
struct SearchOptions {
  int64_t beam = 2;
  int64_t maxOps = 3000, maxUpcast = 256, maxThreads = 1024, maxBlocks = 65536;
  /// As a multiple of the least that any candidate has.
  double maxArithmetic = 1000;
  double compileSeconds = 10;
  /// Whether a candidate that fails ends the search.
  bool isStrict = false;
};

/// A candidate that has been timed.
struct Trial {
  std::string actions, hash;
  double ns = 0;
};

struct SearchTask {
  /// Sequences to start from besides the space's own. Illegal ones are ignored.
  std::vector<std::string> seeds;
  /// From an earlier search, which are neither compiled nor timed again.
  std::vector<Trial> known;
  /// When no more candidates are started, on the trials' clock.
  double deadline = HUGE_VAL;

  std::function<Error(const Trial &)> onTrial = [](const Trial &) {
    return Error::success();
  };
  std::function<void(StringRef actions, StringRef reason)> onDrop =
      [](StringRef, StringRef) {};
  /// Gets every trial so far, best first.
  std::function<void(int round, ArrayRef<Trial>)> onRound =
      [](int, ArrayRef<Trial>) {};
};

struct SearchResult {
  /// The default actions, unless others beat them and passed the check.
  std::string actions;
  double defaultNs = 0, bestNs = 0;
  int64_t compiled = 0;
  /// False if the deadline cut it short.
  bool isComplete = true;
};

Expected<SearchResult> search(const SearchSpace &space, Trials &trials,
                              const SearchOptions &options,
                              const SearchTask &task);

/// Cuts every launch by one factor, to at most `maxBlocks`, and returns that
/// factor.
double shrinkGrid(Binary &binary, int64_t maxBlocks);

} // namespace mlir::bench

#endif // REWRITEBENCH_TUNE_SEARCH_H
