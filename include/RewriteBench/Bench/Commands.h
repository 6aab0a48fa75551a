//===- Commands.h -----------------------------------------------*- C++ -*-===//
//
// The entry points behind the smaller commands. They are not installed.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_COMMANDS_H
#define REWRITEBENCH_BENCH_COMMANDS_H

#include "RewriteBench/Bench/Bench.h"
#include "RewriteBench/Bench/InputFiles.h"
#include "RewriteBench/Gemm/Table.h"
#include "RewriteBench/Report/Sweep.h"

namespace mlir::bench {

/// `names`, with each folder replaced by its .mlir files, at any depth and
/// sorted.
Expected<std::vector<std::string>> expandFolders(ArrayRef<std::string> names);

/// The parts of a file, as from `splitInput`. Fails if there are none.
Expected<std::vector<std::string>> readParts(StringRef path);

/// Loads each part of these files and folders as a model. One that cannot be
/// read goes to `onBadPart`, and does not stop the rest.
Expected<Workload> loadParts(ArrayRef<std::string> names,
                             const LoadOptions &options,
                             function_ref<void(Error)> onBadPart,
                             Observer &observer);

/// Compares the kernels of lit tests, and of folders of them. The candidate is
/// each test's own pipeline, and the baseline has no passes unless it is given.
Expected<Report> compareSuite(ArrayRef<std::string> paths,
                              const LoadOptions &loading,
                              const CompareOptions &options,
                              Observer &observer);

/// The report of a run on `names` that was cut short before it had a kernel.
Report describeUnstarted(ArrayRef<std::string> names,
                         const LoadOptions &loading,
                         const CompareOptions &comparing);

struct NodeOptions {
  CompareOptions comparing;
  SmallVector<Arm, 2> arms{Arm::Candidate};
  /// Only this node of the schedule.
  std::optional<size_t> index;
};

/// Checks and times each node of one model's schedule.
Expected<Report> timeNodes(const Workload &workload, const NodeOptions &options,
                           Observer &observer);

/// A report from which `readSweepPoint` gets `quantity`, for each of `arms`.
Expected<Report> measureSweepPoint(const Workload &workload,
                                   const CompareOptions &options,
                                   SweepQuantity quantity, ArrayRef<Arm> arms,
                                   Observer &observer);

/// Records the commit, order, label and machine that `options` has.
void recordTags(const CompareOptions &options, Report &report);

struct RunOnceOptions {
  ArmOptions arms;
  Arm arm = Arm::Candidate;
  /// Where the outputs are written, if anywhere.
  std::optional<std::string> folder;
  /// What outputs should be: each is FILE, or NAME=FILE.
  std::vector<std::string> expected;
  Tolerance tolerance;
  /// No output may replace these, or the files of `expected`.
  InputFiles inputs;
};

/// How an output compares with a file.
struct Agreement {
  std::string path;
  bool matches = false;
  /// How far apart they are, in words.
  std::string distance;
};

struct RunOutcome {
  struct Output {
    /// Empty if the output has no name, or was not written to a file.
    std::string name, path;
    TensorSpec spec;
    std::optional<Agreement> agreement;
  };

  DeviceInfo device;
  std::vector<Output> outputs;
  bool hasSeededWeights = false;
  /// The layers of the checkpoint that the model does not have.
  std::vector<std::string> unusedWeights;
  /// The inputs that had no file, each with the value that filled it.
  std::vector<std::pair<std::string, int64_t>> impliedInputs;
};

/// Runs one model on its inputs.
Expected<RunOutcome> runOnce(const Workload &workload,
                             const RunOnceOptions &options, Observer &observer);

enum class EmitStage { Graph, Groups, Baseline, Candidate, Llvm, Ptx };
constexpr auto enumNames(EmitStage) {
  return std::array{"graph", "groups", "baseline", "candidate", "llvm", "ptx"};
}

struct EmitOptions {
  std::optional<EmitStage> stage;
  /// Whose code to print, and for which GPU.
  Arm arm = Arm::Candidate;
  int capability = 80;
};

/// The text of one stage of the flow.
Expected<std::string> emitStage(const Workload &workload,
                                const ArmOptions &options,
                                const EmitOptions &emit);

struct GemmOptions {
  LoadOptions loading;
  /// Of 50 trials, the first 10 are dropped.
  CompareOptions comparing{.launches = {.timer = {.number = 40}}};
  std::string implementation = "ours";
  std::optional<std::string> beside;
  Arm arm = Arm::Candidate;
};

struct GemmOutcome {
  std::vector<GemmLine> lines;
  DeviceInfo device;
  ExitCode code = ExitCode::Success;
};

/// Measures the rows of a CSV file or of a model. `onLine` gets each in turn.
Expected<GemmOutcome> timeGemms(StringRef name, const GemmOptions &options,
                                function_ref<Error(const GemmLine &)> onLine,
                                Observer &observer);

/// Answers another process's requests until it hangs up. `dialects` are the
/// program's own.
Error serveAsWorker(const DialectRegistry &dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_COMMANDS_H
