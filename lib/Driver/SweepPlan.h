//===- SweepPlan.h ----------------------------------------------*- C++ -*-===//
//
// What a sweep's command line asks for.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_DRIVER_SWEEPPLAN_H
#define REWRITEBENCH_LIB_DRIVER_SWEEPPLAN_H

#include "Flags.h"
#include "RewriteBench/Report/Sweep.h"

namespace mlir::bench {

struct SweepOptions {
  void declare(CommandLine &line);

  LoadOptions loading;
  CompareOptions comparing{.samplingSeconds = 2};
  std::optional<std::string> x, lines, labels, name, yLabel, file;
  std::vector<std::string> settings;
  std::string model, folder = ".";
  Arm arm = Arm::Candidate;
  SweepQuantity metric = SweepQuantity::Run;
  bool isLogLog = false, plots = true;
};

struct SweepPlan {
  struct Point {
    SweepOptions options;
    /// Points that differ only in their arm have the same key, and share a run.
    std::string key;
  };

  /// Checks every point's options, and measures nothing.
  static Expected<SweepPlan> parse(ArrayRef<std::string> arguments,
                                   const LoadOptions &defaults);

  /// With every point still empty.
  SweepResult result;
  /// As [line][x].
  std::vector<std::vector<Point>> points;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_DRIVER_SWEEPPLAN_H
