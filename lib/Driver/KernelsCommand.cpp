//===- KernelsCommand.cpp -------------------------------------------------===//
//
// `rewrite-bench kernels`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "Invocation.h"
#include "Outputs.h"
#include "RewriteBench/Bench/Commands.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral kernelsUsage =
    R"(Usage: rewrite-bench kernels MODEL [options]

Lists the schedule's nodes in order, and checks and times each on the device.)";

static void declareNodeFlags(CommandLine &line, LoadOptions &loading,
                             NodeOptions &options) {
  TimerOptions &timer = options.comparing.launches.timer;
  line.section("Kernels");
  line.integer("index", "only the node with this index", options.index, 0);
  line.list("kernel", "GLOB", "only kernels with this name or layer",
            loading.kernelGlobs);
  line.choice("arm", "whose kernels to time (candidate)",
              {"baseline", "candidate", "both"}, [&](StringRef name) {
                std::optional<Arm> arm = parseEnum<Arm>(name);
                options.arms =
                    arm ? SmallVector<Arm, 2>{*arm}
                        : SmallVector<Arm, 2>{Arm::Baseline, Arm::Candidate};
              });
  line.flag("no-verify", "time only, and check nothing",
            options.comparing.verify, /*whenGiven=*/false);
  declareTags(line, options.comparing);
  declareTimer(line, options.comparing.launches);
  line.integer("number",
               "launches whose mean is one result; the same as --reps",
               timer.number, 1, maxLaunches);
  line.integer("repeat", "results to take (1)", timer.repeat, 1, 1000);
  line.number("min-repeat-ms", "MS",
              "raise --number until one result takes this long (0)",
              timer.minRepeatMs, Sign::NonNegative);
  declareCommon(line, loading, options.comparing);
}

Expected<ExitCode> bench::kernelsCommand(ArrayRef<std::string> arguments,
                                         Console &console) {
  CommandLine line(kernelsUsage.str(),
                   "rewrite-bench kernels resnet50 --kernel "
                   "'layer4.*' --arm both --number 10 --repeat 3");
  LoadOptions loading = console.defaults();
  NodeOptions options;
  declareNodeFlags(line, loading, options);
  ReportOutputs outputs(line, console);
  RB_TRY_ASSIGN(auto names, line.parse(arguments, 1, 1));
  if (!names)
    return ExitCode::Success;
  options.comparing.invocation =
      recordInvocation("kernels", line, *names, console);
  if (options.index && !loading.kernelGlobs.empty())
    return makeError("give --index or --kernel, not both");
  const TimerOptions &timer = options.comparing.launches.timer;
  if (timer.number * timer.repeat > 16 * maxLaunches)
    return makeError("--number times --repeat can be at most {0}",
                     16 * maxLaunches);
  RB_TRY(outputs.checkWritable({*names, loading, options.comparing.arms}));
  outputs.promise(*names, loading, options.comparing, console);

  RB_TRY_ASSIGN(Workload workload, load(*names, loading, console));
  RB_TRY_ASSIGN(Report report, timeNodes(workload, options, console));
  RB_TRY(outputs.write(report, console));
  return ExitCode(report.summary.exitCode);
}
