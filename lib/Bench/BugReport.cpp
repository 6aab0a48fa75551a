#include "BugReport.h"

#include "RewriteBench/Dialect/SharedConstants.h"
#include "RewriteBench/Support/Files.h"
#include "RewriteBench/Support/Printable.h"
#include "Shell.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
/// What came of commands that are joined by pipes.
struct Transcript {
  std::string output;
  /// Why a command failed, and whether that was any but the last.
  std::optional<std::string> failure;
  bool isCompiled = true;
};
} // namespace

static Expected<Transcript> runPipe(ArrayRef<Words> commands, StringRef input,
                                    Seconds timeout) {
  Transcript transcript{input.str()};
  for (const Words &command : commands) {
    RB_TRY_ASSIGN(CommandOutcome outcome,
                  runCommandOn(command, transcript.output, {timeout}));
    transcript.output = std::move(outcome.output);
    if (outcome.exitCode == 0)
      continue;
    transcript.failure = formatStr(
        "{0} failed: {1}", llvm::sys::path::filename(command.front()),
        outcome.death ? outcome.death->message
                      : firstLineOf(StringRef(outcome.errors).trim()));
    // mlir-runner exits with a code if it cannot start the program, so only a
    // signal shows that the program ran.
    transcript.isCompiled =
        &command == &commands.back() && outcome.exitCode < 0;
    break;
  }
  return transcript;
}

static std::string commentOut(StringRef text) {
  constexpr size_t maxLines = 60;
  SmallVector<StringRef> lines(llvm::split(text.rtrim(), '\n'));
  std::string comment;
  for (StringRef line : ArrayRef(lines).take_front(maxLines))
    comment += StringRef("//   " + printable(line)).rtrim().str() + "\n";
  if (lines.size() > maxLines)
    comment += formatStr("//   ({0} more lines)\n", lines.size() - maxLines);
  return comment;
}

/// The first command reads `file`.
static std::string describePipe(StringRef title, std::vector<Words> commands,
                                StringRef file, const Transcript &transcript) {
  commands.front().insert(commands.front().begin() + 1, file.str());
  std::string output = transcript.output + transcript.failure.value_or("");
  return formatStr(
      "//\n// {0}:\n{1}// prints:\n{2}", title,
      commentOut(llvm::join(llvm::map_range(commands, spellForShell), " | ")),
      commentOut(output.empty() ? "(nothing)" : output));
}

static Words runnerCommand(const LoadOptions &loading) {
  Words libraries;
  for (StringRef name : {"runner_utils", "c_runner_utils"})
    libraries.push_back(
        upstreamFile(formatStr("lib/libmlir_{0}.so.{1}.{2}", name,
                               LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR)));
  for (const std::string &path : loading.sharedLibraries)
    libraries.push_back(anchorPath(path));
  return {upstreamFile("bin/mlir-runner"), "-e", "main",
          "--entry-point-result=void",
          "--shared-libs=" + llvm::join(libraries, ",")};
}

Error bench::writeBugReport(const Workload &workload, const Arms &arms,
                            const Judge &judge, const Group &group,
                            KernelResult &kernel) {
  const LoadOptions &loading = workload.options;
  const Blame &blame = *kernel.blame;
  RB_TRY_ASSIGN(Lowered lowered, arms.lower(blame.arm, group));
  RB_TRY_ASSIGN(StandAlone alone, judge.standAlone(group, lowered.ir));
  std::string module = expandConstants(alone.module, workload.constants);

  // The lowering may start with the baseline or with --lower-with.
  Setup forLowering = loading.setup;
  if (!loading.lowerWith && arms.pipelines.baseline.empty())
    forLowering.passPlugins.clear();
  RB_TRY_ASSIGN(std::string pipeline,
                judge.worker.spellOut(arms.pipelines[blame.arm]));
  std::vector<Words> without{optCommand(forLowering, alone.lowering),
                             runnerCommand(loading)},
      with{optCommand(loading.setup, pipeline)};
  llvm::append_range(with, without);

  Seconds timeout(loading.setup.timeoutSeconds);
  RB_TRY_ASSIGN(Transcript right, runPipe(without, module, timeout));
  RB_TRY_ASSIGN(Transcript wrong, runPipe(with, module, timeout));
  bool differs = !right.failure && wrong.isCompiled &&
                 (wrong.failure || wrong.output != right.output);

  // Under any other suffix, lit would take it for a test.
  SmallString<128> path = StringRef(*kernel.reproducer);
  llvm::sys::path::replace_extension(path, "report.txt");
  StringRef file = llvm::sys::path::filename(path);
  RB_TRY(writeFile(
      path, hideDirectives(formatStr(
                "// {0} changes what this program does, in MLIR {1}.\n{2}{3}"
                "//\n// {4}\n\n{5}\n",
                printable(formatStr(
                    "The {0}pass '{1}'",
                    blame.rule ? "pattern '" + *blame.rule + "' of the " : "",
                    blame.pass)),
                LLVM_VERSION_STRING,
                describePipe("Without the pipeline", without, file, right),
                describePipe("With it", with, file, wrong),
                differs ? "The outputs differ."
                        : "These commands do not show the fault.",
                module))));
  kernel.bugReport = path.str();
  kernel.bugReportDiffers = differs;
  return Error::success();
}
