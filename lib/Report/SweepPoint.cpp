//===- SweepPoint.cpp -----------------------------------------------------===//
//
// One point of a sweep, from the report of its run.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Report/Sweep.h"

using namespace mlir;
using namespace mlir::bench;

static std::optional<std::string> findFailure(const Report &report) {
  for (const KernelResult &kernel : report.kernels)
    if (kernel.hasGoneWrong())
      return kernel.name + ": " +
             kernel.error.value_or(kernel.check.reason.value_or(""));
  const Summary &summary = report.summary;
  return summary.modelCheck.status == CheckStatus::Mismatch
             ? summary.modelCheck.reason
             : summary.error;
}

SweepPoint bench::readSweepPoint(const Report &report, SweepQuantity quantity,
                                 Arm arm) {
  if (std::optional<std::string> failure = findFailure(report))
    return {.failure = failure};
  const ArmTotals &totals = report.summary.totals[arm];
  std::optional<double> time =
      quantity == SweepQuantity::Lowering ? totals.lowerNs : totals.runNs;
  if (time.value_or(0) <= 0)
    return {.failure = "there is no kernel that can be timed"};
  std::optional<Estimate> spread =
      quantity != SweepQuantity::Lowering
          ? estimateTotalRun(report.kernels, arm)
          : Estimate(
                sumPerWorker(report.kernels, [&](const KernelResult &kernel) {
                  return weightedTimes(kernel, arm);
                }));
  auto convert = [&](double nanoseconds) {
    if (quantity == SweepQuantity::Lowering || quantity == SweepQuantity::Run)
      return nanoseconds / (quantity == SweepQuantity::Run ? 1e6 : 1e3);
    return (quantity == SweepQuantity::Gflops ? report.summary.run->flops
                                              : report.summary.run->bytes) /
           nanoseconds;
  };
  SweepPoint point{convert(*time)};
  if (spread) {
    double first = convert(*time * spread->interval().low / spread->value()),
           second = convert(*time * spread->interval().high / spread->value());
    point.interval = {std::min(first, second), std::max(first, second)};
  }
  return point;
}
