//===- NextCommand.h --------------------------------------------*- C++ -*-===//
//
// Making a command to paste from the command line of a run.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_NEXTCOMMAND_H
#define REWRITEBENCH_LIB_REPORT_NEXTCOMMAND_H

#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

/// It starts with the run's inputs, and its options for the model, the
/// pipelines and the device. Options are named with their dashes.
class NextCommand {
public:
  /// `command` is empty for the main one.
  NextCommand(const Invocation &run, StringRef command);

  /// Also takes those of the run's other options that have these names.
  NextCommand &keep(ArrayRef<StringRef> names);
  /// Takes them all.
  NextCommand &keepAll();
  NextCommand &drop(ArrayRef<StringRef> names);
  /// Replaces any option of that name.
  NextCommand &set(Invocation::Option option);
  /// Selects only `kernel`, and of several inputs only one that has it. Without
  /// a kernel, it keeps the run's own selection.
  NextCommand &narrowTo(const KernelResult *kernel);
  NextCommand &replaceInputs(std::string path);

  /// "Next, PURPOSE: COMMAND". The purpose is left out if the line is too long.
  std::string offer(StringRef purpose) const;

private:
  const Invocation &run;
  std::string command;
  std::vector<std::string> inputs;
  std::vector<Invocation::Option> options;
};

/// Whether the run was given any of these options.
bool wasGivenAny(const Invocation &run, ArrayRef<StringRef> names);

/// The options that not every input takes.
inline constexpr std::array<StringRef, 6> optionsOfOneModel{
    "--batch", "--dim", "--weights", "--input", "--backward", "--precision"};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_NEXTCOMMAND_H
