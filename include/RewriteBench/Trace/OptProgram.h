//===- OptProgram.h ---------------------------------------------*- C++ -*-===//
//
// Somebody's `*-opt` program, driven by the flags that `MlirOptMain` gives
// every one of them since MLIR 19.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_TRACE_OPTPROGRAM_H
#define REWRITEBENCH_TRACE_OPTPROGRAM_H

#include "RewriteBench/Support/Process.h"

namespace mlir::bench {

class OptProgram {
public:
  /// `command` is the program, and the arguments that each run starts with.
  OptProgram(Words command, ProcessLimits limits)
      : limits(limits), command(std::move(command)) {}

  StringRef name() const { return command.front(); }

  /// Fails if the program is missing, or is no `*-opt`.
  Error check() const;

  /// The passes of `pipeline`, each nested in the op that it runs on. Fails if
  /// the program refuses them.
  Expected<std::string> spellOut(StringRef pipeline);
  /// The flag that runs them on the modules that are `depth` below the top.
  Expected<std::string> pipelineFlag(StringRef pipeline, int depth = 0);

  /// Runs with one thread, for `patience` times the timeout.
  Expected<CommandOutcome> tryRun(const Words &flags, StringRef input,
                                  double patience = 1) const;
  /// Likewise, but fails unless the program succeeds.
  Expected<CommandOutcome> run(const Words &flags, StringRef input,
                               double patience = 1) const;

  /// What a run with `flags` makes of `input`, in generic form and with no
  /// aliases. That is the one form that crosses from one MLIR to another.
  Expected<std::string> toGeneric(Words flags, StringRef input,
                                  double patience = 1) const;
  /// `input` as the program's users know it.
  Expected<std::string> toCustom(const Words &flags, StringRef input,
                                 double patience = 1) const;

  ProcessLimits limits;

private:
  Expected<CommandOutcome> tryPipeline(StringRef passes) const;

  Words command;
  llvm::StringMap<std::string> spelled;
};

constexpr StringLiteral locationsFlag = "--mlir-print-debuginfo";

/// With this flag, a run takes each part between such lines by itself. The
/// usual marker might be in a string of the user's.
constexpr StringLiteral partMarker = "// rewrite-bench: next part";
inline std::string splitFlag() {
  return ("--split-input-file=" + partMarker).str();
}

/// `text`, as its ops and then the resources that follow them.
std::pair<StringRef, StringRef> splitOffResources(StringRef text);

} // namespace mlir::bench

#endif // REWRITEBENCH_TRACE_OPTPROGRAM_H
