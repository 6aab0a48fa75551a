//===- FuzzCommand.cpp ----------------------------------------------------===//
//
// `rewrite-bench fuzz`.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Flags.h"
#include "RewriteBench/Report/Renderers.h"

using namespace mlir;
using namespace mlir::bench;

static constexpr StringLiteral fuzzUsage =
    R"(Usage: rewrite-bench fuzz [FILE.mlir] [options]

Makes seeded random graphs, and checks both arms against the reference. The first
kernel to fail is shrunk and blamed. Kernels are interpreted, on inputs that have
special values too, unless --device is given. With a file, checks that model.)";

Expected<ExitCode> bench::fuzzCommand(ArrayRef<std::string> arguments,
                                      Console &console) {
  CommandLine line(fuzzUsage.str(),
                   "rewrite-bench fuzz --count 5000 --rules "
                   "my-rules.pdll --reproducer-dir test/found");
  FuzzOptions options{console.defaults()};
  line.section("Fuzzing");
  line.integer("count",
               "how many graphs to make; --seed is the first one's (1000)",
               options.count, 1);
  declareProve(line, options.comparing);
  declareCommon(line, options.loading, options.comparing);
  RB_TRY_ASSIGN(auto paths, line.parse(arguments, 0, 1));
  if (!paths)
    return ExitCode::Success;
  if (!paths->empty())
    options.file = paths->front();
  options.compiles = line.wasGiven("device");

  RB_TRY_ASSIGN(FuzzResult result, fuzz(options, console));
  if (result.failure) {
    RB_TRY(console.print(renderProblems(*result.failure, console.color())));
    return result.failure->error ? ExitCode::PipelineFailed
                                 : ExitCode::Mismatch;
  }
  std::string subject =
      options.file.value_or(formatStr("{0} random {1}", options.count,
                                      options.count == 1 ? "graph" : "graphs"));
  RB_TRY(console.print(
      formatStr("{0} passed, {1}; kernels: {2} match, {3} prove nothing\n",
                subject, options.compiles ? "compiled" : "interpreted",
                result.matches, result.inconclusive)));
  if (options.comparing.proves)
    RB_TRY(console.print(renderProofs(result.proofs, console.color())));
  return ExitCode::Success;
}
