//===- WorkerTrials.h -------------------------------------------*- C++ -*-===//
//
// Trials in worker processes: several that compile, and one that has the
// device.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TUNE_WORKERTRIALS_H
#define REWRITEBENCH_TUNE_WORKERTRIALS_H

#include "RewriteBench/Run/KernelTimes.h"
#include "RewriteBench/Support/Progress.h"
#include "RewriteBench/Tune/Search.h"

namespace mlir::bench {

/// The kernel whose candidates are tried.
struct TrialSubject {
  uint64_t group = 0;
  /// The group in graph form, and in index form.
  std::string ir, kernel;

  static void fields(auto &self, auto field) {
    field("group", self.group);
    field("ir", self.ir);
    field("kernel", self.kernel);
  }
};

class WorkerTrials : public Trials {
public:
  /// Binaries pass between the workers through the job's compile cache.
  WorkerTrials(std::string program, DeviceJob job, TimerOptions timer,
               Tolerance tolerance, Seconds timeout)
      : program(std::move(program)), job(std::move(job)), timer(timer),
        tolerance(tolerance), timeout(timeout) {}

  /// Opens the device, if that is not open.
  Expected<Target> connect();
  void select(TrialSubject next) { subject = std::move(next); }

  std::vector<Compiled> compile(ArrayRef<std::string> candidates,
                                Seconds limit) override;
  Expected<double> launch(StringRef actions, int64_t maxBlocks,
                          std::optional<Seconds> limit) override;
  Expected<std::vector<double>>
  timeInFull(ArrayRef<std::string> candidates) override;
  Expected<CheckResult> check(StringRef actions, StringRef usual) override;
  double now() override { return stopwatch.seconds(); }

private:
  template <typename Reply>
  Expected<Reply> callDevice(StringRef verb,
                             std::vector<std::string> candidates,
                             int64_t maxBlocks, Seconds limit);
  /// Fails if the worker is killed from outside.
  Expected<Compiled> compileIn(std::unique_ptr<Worker> &worker,
                               const std::string &actions, Seconds limit) const;
  /// Fills in those `results` that are missing.
  Error compileMissing(ArrayRef<std::string> candidates, Seconds limit,
                       MutableArrayRef<std::optional<Compiled>> results);

  std::string program;
  DeviceJob job;
  TimerOptions timer;
  Tolerance tolerance;
  Seconds timeout;
  Stopwatch stopwatch;
  TrialSubject subject;
  Target target;
  std::unique_ptr<Worker> device;
  /// The group that it has buffers for.
  std::optional<uint64_t> selected;
  std::vector<std::unique_ptr<Worker>> compilers;
};

/// The workers' side.
void serveTrials(WorkerServer &server);

} // namespace mlir::bench

#endif // REWRITEBENCH_TUNE_WORKERTRIALS_H
