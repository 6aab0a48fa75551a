//===- SuiteCommand.cpp ---------------------------------------------------===//
//
// `rewrite-bench suite`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Invocation.h"
#include "Outputs.h"
#include "RewriteBench/Bench/Commands.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral suiteUsage =
    R"(Usage: rewrite-bench suite DIR|FILE... [options]

Measures and checks each function of a lit suite. The candidate is the pipeline
in its test's *-opt RUN line, which is read and never executed. The baseline has
no passes, unless you give --baseline. If the arms have different programs or
plugins, both run the test's pipeline. The report also says what was left out
and why, and which patterns never fired. It exits as the main command does.)";

Expected<ExitCode> bench::suiteCommand(ArrayRef<std::string> arguments,
                                       Console &console) {
  CommandLine line(suiteUsage.str(),
                   "rewrite-bench suite test/ --counts --json suite.json");
  // The tests give the candidate, and these others are about one model.
  line.withhold({"candidate", "pass-pipeline", "stage", "batch", "dim",
                 "weights", "input", "precision", "tuned", "tuning-cache",
                 "backward"});
  LoadOptions loading = console.defaults();
  CompareOptions comparing;
  declareCommon(line, loading, comparing);
  declareMeasuring(line, loading, comparing);
  declareAllGates(line, comparing.gates);
  ReportOutputs outputs(line, console);
  RB_TRY_ASSIGN(auto paths, line.parse(arguments, 1, arguments.size()));
  if (!paths)
    return ExitCode::Success;
  comparing.invocation = recordInvocation("suite", line, *paths, console);
  RB_TRY(outputs.checkWritable({*paths, loading, comparing.arms}));
  outputs.promise(*paths, loading, comparing, console);
  RB_TRY_ASSIGN(Report report,
                compareSuite(*paths, loading, comparing, console));
  RB_TRY(outputs.write(report, console));
  return ExitCode(report.summary.exitCode);
}
