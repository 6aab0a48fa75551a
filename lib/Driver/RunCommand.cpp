//===- RunCommand.cpp -----------------------------------------------------===//
//
// `rewrite-bench run`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "RewriteBench/Bench/Commands.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral runUsage =
    R"(Usage: rewrite-bench run MODEL --input NAME=FILE.npy --output-dir DIR [options]

Runs the model once with one arm's kernels, and writes its outputs in order as
output_0.npy, output_1.npy, ...)";

Expected<ExitCode> bench::runCommand(ArrayRef<std::string> arguments,
                                     Console &console) {
  CommandLine line(
      runUsage.str(),
      "rewrite-bench run resnet50 --batch 1 --weights model.safetensors \\\n"
      "    --input image=cat.npy --output-dir out");
  LoadOptions loading = console.defaults();
  CompareOptions comparing;
  std::string folder;
  Arm arm = Arm::Candidate;
  line.section("Running");
  line.text("output-dir", "DIR",
            "where the outputs go; it is created if need be", folder);
  declareArm(line, "whose kernels to run (candidate)", arm);
  declareCommon(line, loading, comparing);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, 1));
  if (!names)
    return ExitCode::Success;
  if (folder.empty())
    return makeError("run needs --output-dir DIR");

  RB_TRY_ASSIGN(Workload workload, load(*names, loading, console));
  RB_TRY_ASSIGN(RunOutcome outcome,
                runOnce(workload, comparing.arms, arm, folder, console));
  std::string text =
      formatStr("ran the {0}'s kernels on {1} ({2})\n", nameOf(arm),
                nameOf(outcome.device.kind), outcome.device.name);
  for (const auto &[path, spec] : outcome.outputs)
    text += formatStr("{0}: {1}\n", path, spec.str());
  RB_TRY(console.print(text));
  return ExitCode::Success;
}
