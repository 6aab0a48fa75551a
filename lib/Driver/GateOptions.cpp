#include "GateOptions.h"

using namespace mlir;
using namespace mlir::bench;

void bench::declareGates(CommandLine &line, Gates &gates) {
  constexpr auto sign = CommandLine::Sign::NonNegative;
  line.section("Gates");
  line.number("max-slowdown", "PERCENT",
              "exit 4 if any kernel is surely slower than this",
              gates.maxSlowdownPercent, sign);
  line.number("max-total-slowdown", "PERCENT",
              "likewise for the count-weighted total",
              gates.maxTotalSlowdownPercent, sign);
  line.integer("max-ops",
               "exit 4 if the candidate leaves a kernel with more ops",
               gates.maxOps, 0);
  line.integer("max-rewrites", "exit 4 if it makes more rewrites in a kernel",
               gates.maxRewrites, 0);
  line.flag("require-check", "exit 1 if a check is skipped or inconclusive",
            gates.requireCheck);
}
