//===- RunCommand.cpp -----------------------------------------------------===//
//
// `rewrite-bench run`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral runUsage =
    R"(Usage: rewrite-bench run MODEL --input NAME=FILE.npy --output-dir DIR [options]
       rewrite-bench run MODEL --input NAME=FILE.npy --expect FILE.npy [options]

Runs the model once with one arm's kernels. It writes the outputs in order as
output_0.npy, output_1.npy, ..., or compares them with files, or does both.)";

static std::string renderRun(const RunOutcome &outcome, Arm arm) {
  std::string text =
      formatStr("ran the {0}'s kernels on {1} ({2}){3}\n", nameOf(arm),
                nameOf(outcome.device.kind), outcome.device.name,
                outcome.hasSeededWeights ? ", with seeded weights" : "");
  if (!outcome.unusedWeights.empty())
    text += formatStr("not used from the checkpoint: {0}\n",
                      printable(llvm::join(outcome.unusedWeights, ", ")));
  for (const auto &[name, value] : outcome.impliedInputs)
    text += formatStr("{0} has no --input, so it is all {1}s\n", name, value);
  auto nameInBrackets = [](const RunOutcome::Output &output) {
    return output.name.empty() ? "" : " (" + printable(output.name) + ")";
  };
  for (const RunOutcome::Output &output : outcome.outputs)
    if (!output.path.empty())
      text += formatStr("{0}: {1}{2}\n", output.path, output.spec.str(),
                        nameInBrackets(output));
  for (auto [index, output] : llvm::enumerate(outcome.outputs))
    if (const std::optional<Agreement> &agreement = output.agreement)
      text += formatStr("output_{0}{1} {2} {3}: {4}\n", index,
                        nameInBrackets(output),
                        agreement->matches ? "matches" : "differs from",
                        agreement->path, agreement->distance);
  return printableLines(text);
}

Expected<ExitCode> bench::runCommand(ArrayRef<std::string> arguments,
                                     Console &console) {
  CommandLine line(runUsage.str(),
                   "rewrite-bench run resnet50 --weights model.safetensors \\\n"
                   "    --input image=cat.npy --expect logits.npy");
  LoadOptions loading = console.defaults();
  CompareOptions comparing;
  RunOnceOptions running;
  line.section("Running");
  line.text("output-dir", "DIR",
            "where the outputs go; it is created if need be", running.folder);
  line.list("expect", "[NAME=]FILE",
            "exit 1 unless the next output, or that one, is as in this file",
            running.expected);
  declareArm(line, "whose kernels to run (candidate)", running.arm);
  declareCommon(line, loading, comparing);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, 1));
  if (!names)
    return ExitCode::Success;
  if (!running.folder && running.expected.empty())
    return makeError("run needs --output-dir DIR, or --expect FILE");
  running.arms = comparing.arms;
  running.tolerance = comparing.tolerance;
  running.inputs.add(*names, loading, comparing.arms);
  // The tuning cache is opened before the outputs are known.
  RB_TRY(running.inputs.checkOutputs({}));

  RB_TRY_ASSIGN(Workload workload, load(*names, loading, console));
  RB_TRY_ASSIGN(RunOutcome outcome, runOnce(workload, running, console));
  RB_TRY(console.print(renderRun(outcome, running.arm)));
  auto differs = [](const RunOutcome::Output &output) {
    return output.agreement && !output.agreement->matches;
  };
  return llvm::any_of(outcome.outputs, differs) ? ExitCode::Mismatch
                                                : ExitCode::Success;
}
