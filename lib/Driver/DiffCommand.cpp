//===- DiffCommand.cpp ----------------------------------------------------===//
//
// `rewrite-bench diff`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Outputs.h"
#include "RewriteBench/Report/ReportDiff.h"
#include "RewriteBench/Support/Printable.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral diffUsage =
    R"(Usage: rewrite-bench diff OLD.json NEW.json [options]

Matches kernels by key, then by layer, and shows each arm's own change. Gates on
time, instructions and memory, and --require-same-ir, apply to either arm's
change, and the others to the new report.)";

Expected<ExitCode> bench::diffCommand(ArrayRef<std::string> arguments,
                                      Console &console) {
  CommandLine line(diffUsage.str(), "rewrite-bench diff main.json branch.json "
                                    "--max-ops 80 --export markdown=diff.md");
  Gates gates;
  declareGates(line, gates);
  OutputFiles outputs;
  outputs.declare(line, {"json", "markdown"}, console);
  RB_TRY_ASSIGN(auto paths, line.parse(arguments, 2, 2));
  if (!paths)
    return ExitCode::Success;
  RB_TRY(outputs.checkWritable(InputFiles(*paths)));

  RB_TRY_ASSIGN(Report before, readReport(paths->front()));
  RB_TRY_ASSIGN(Report now, readReport(paths->back()));
  RB_TRY_ASSIGN(Diff diff,
                diffReports({printable(paths->front()), std::move(before)},
                            {printable(paths->back()), std::move(now)}, gates));
  RB_TRY(outputs.write(
      [&](StringRef format) {
        if (format == "terminal")
          return renderTerminal(diff, outputs.top, console.style());
        return format == "json" ? formatStr("{0}\n", json::Value(diff))
                                : renderMarkdown(diff, outputs.top);
      },
      console));
  return ExitCode(diff.exitCode);
}
