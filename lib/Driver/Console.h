//===- Console.h ------------------------------------------------*- C++ -*-===//
//
// The terminal: results on standard output, and all else on standard error.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_CONSOLE_H
#define REWRITEBENCH_LIB_DRIVER_CONSOLE_H

#include "RewriteBench/Bench/Bench.h"
#include "RewriteBench/Driver/Driver.h"
#include "RewriteBench/Report/TextStyle.h"
#include "RewriteBench/Support/Progress.h"

#include <atomic>

namespace mlir::bench {

class Console : public Observer {
public:
  explicit Console(const Environment &environment);

  /// The options that come from the environment, and not from flags.
  LoadOptions defaults() const;
  TextStyle style() const {
    return {environment.colorOutput, environment.columns, isVerbose};
  }
  /// Whether a person is reading standard error.
  bool isWatched() const { return environment.showProgress; }
  StringRef typedName() const { return environment.typedName; }

  Error print(StringRef text);
  /// Prints `error`, and returns the exit code of its kind.
  ExitCode fail(Error error);

  void onProgress(StringRef phase, double fraction) override;
  void onWarning(StringRef message) override;
  void onOverrun(double seconds, StringRef reason) override;
  void onSearchRound(StringRef kernel, int round,
                     ArrayRef<Trial> timed) override;
  void onDroppedCandidate(StringRef kernel, StringRef actions,
                          StringRef reason) override;

  /// Standard error, with the progress bar out of the way.
  llvm::raw_fd_ostream &errors();

  /// For a run that was cut short before it had results. Says why, and writes
  /// the report of such a run.
  ExitCode giveUp();

  bool isVerbose = false;
  /// Set by a command that was asked for reports.
  std::function<Error()> writeUnstarted;
  /// Set once the results are on their way out.
  std::atomic<bool> hasResults = false;

private:
  const Environment &environment;
  Progress progress;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_CONSOLE_H
