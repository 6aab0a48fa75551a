//===- NoPlot.cpp ---------------------------------------------------------===//
//
// Takes the place of Plot.cpp in a build without PLplot.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Sweep.h"
#include "RewriteBench/Support/Failure.h"

using namespace mlir;
using namespace mlir::bench;

Expected<std::string> bench::renderPng(const SweepResult &) {
  return makeError(FailureKind::MissingLibrary,
                   "this build has no PLplot; install it and build again, or "
                   "give --no-plot");
}
