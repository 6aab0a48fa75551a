//===- ReportCommand.cpp --------------------------------------------------===//
//
// `rewrite-bench report`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Outputs.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Conclusion.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral reportUsage =
    R"(Usage: rewrite-bench report FILE.json [options]

Renders a saved report again, in any format. It exits with 0 whatever the report
says, so that a failed run's results can still be published.)";

Expected<ExitCode> bench::reportCommand(ArrayRef<std::string> arguments,
                                        Console &console) {
  CommandLine line(reportUsage.str(),
                   "rewrite-bench report results.json --html "
                   "results.html --export csv=results.csv");
  ReportOutputs outputs(line, console);
  CompareOptions tags;
  declareTags(line, tags);
  RB_TRY_ASSIGN(auto paths, line.parse(arguments, 1, 1));
  if (!paths)
    return ExitCode::Success;
  RB_TRY(outputs.checkWritable(InputFiles(*paths)));
  RB_TRY_ASSIGN(Report report, readReport(paths->front()));
  recordTags(tags, report);
  if (!report.invocation) {
    report.invocation = inferInvocation(report, paths->front());
    report.summary.conclusion = conclude(report);
  }
  RB_TRY(outputs.write(report, console));
  return ExitCode::Success;
}
