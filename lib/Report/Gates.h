//===- Gates.h --------------------------------------------------*- C++ -*-===//
//
// Holding results against the limits that the user set.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_REPORT_GATES_H
#define REWRITEBENCH_LIB_REPORT_GATES_H

#include "RewriteBench/Measure/Statistics.h"
#include "RewriteBench/Results/Report.h"

namespace mlir::bench {

struct MeterMetric;

/// Whether the run was cut short, so that it may lack kernels, samples or
/// checks.
bool isPartial(const Summary &summary);

/// A gate on time is exceeded only if the whole interval lies past its limit,
/// and unclear if the interval straddles it.
struct GateKeeper {
  /// An interrupted run leaves every gate unclear, at best.
  void checkFinished(const Report &report);
  /// The budgets on counts, and --require-check.
  void checkExact(const Report &report);
  /// --require-same-ir, between the arms.
  void checkSameIr(const Report &report);
  void failSameIr(const KernelResult &kernel, const Twine &why);
  /// --max-growth, on each metric that it names.
  void checkGrowth(const Report &report);
  /// The gate on instructions or memory, for one arm of `kernel`. `values` and
  /// `ledgers` have what it is held against, and then its own.
  void checkReading(const MeterMetric &metric, const KernelResult &kernel,
                    Arm arm, PerArm<std::optional<int64_t>> values,
                    PerArm<const std::optional<Ledger> *> ledgers);
  std::optional<double> limitOn(const Metric &metric) const;
  /// `subject` is what `ratio` is the slowdown of. It is one of `comparisons`.
  void checkKernelTime(const KernelResult &kernel, StringRef subject,
                       const Estimate &ratio, size_t comparisons,
                       std::optional<double> baselineNs);
  void checkTotalTime(StringRef subject, const Estimate &ratio,
                      std::optional<double> baselineNs = std::nullopt);

  const Gates &gates;
  std::vector<GateFinding> findings;
};

ExitCode exitCodeOf(const GateFinding &finding);
/// That of an analysed report, with `findings` in place of its own.
ExitCode exitCodeOf(const Report &report, ArrayRef<GateFinding> findings);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_REPORT_GATES_H
