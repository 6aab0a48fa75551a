//===- GrowthSeries.h -------------------------------------------*- C++ -*-===//
//
// The times of one kernel's passes and rules, at the sizes that a budget
// allows.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_GROWTHSERIES_H
#define REWRITEBENCH_LIB_BENCH_GROWTHSERIES_H

#include "GrownInput.h"
#include "RewriteBench/Results/RuleNames.h"

#include <set>

namespace mlir::bench {

/// Has the candidate's compiler time one grown input after another.
class GrowthTimer {
public:
  GrowthTimer(const Setup &setup, Compiler &compiler)
      : setup(setup), compiler(compiler) {}

  /// The ledger may leave out times that are too short to read.
  Expected<Ledger> profile(StringRef pipeline, GrownInput input,
                           double seconds);
  double timeoutSeconds() const { return setup.timeoutSeconds; }

private:
  const Setup &setup;
  Compiler &compiler;
  /// In the inputs that the worker holds.
  int64_t heldOps = 0;
};

class GrowthSeries {
public:
  /// Failures are recorded in `kernel`. No input has more than `mostOps` ops.
  GrowthSeries(KernelResult &kernel, std::string pipeline, InputGrower grower,
               GrowthTimer &timer, int64_t mostOps);

  /// Goes on to larger sizes, for up to `seconds`.
  void extend(double seconds);
  bool canExtend() const;

  /// A slow pass keeps the inputs small, and so hides the growth of the others.
  /// This grows the passes before it on their own, for up to `seconds`. If they
  /// reach a larger size, it returns their series, which then reports them in
  /// place of this one.
  std::optional<GrowthSeries> splitOffEarlierPasses(double seconds);

  /// Times the sizes again, for up to `seconds`. The least time counts, since
  /// whatever else a machine does can only add to it.
  void repeat(double seconds);

  /// Each pass and rule with its points, and no exponent yet.
  std::vector<GrowthFit> collect() const;
  /// Whether `fit` is one of those.
  bool owns(const GrowthFit &fit) const {
    return fit.kernel == kernel->name && !othersPasses.contains(fit.pass);
  }

  bool hasFailed() const { return failedCopies.has_value(); }
  /// Writes the input that failed, or else the largest.
  Expected<std::string> writeInput() const;

private:
  struct Size {
    int64_t copies;
    /// The time of one run of the pipeline, and the whole cost of measuring
    /// this size.
    double runSeconds = HUGE_VAL, costSeconds = 0;
    std::map<LedgerKey, double> times;
    /// How often each pass ran, where the compiler tells.
    std::map<std::string, int64_t> runs;
  };

  Error measure(Size &size, double seconds);
  void stopAt(int64_t copies, Error error);
  /// The next size, unless even a small step would take over `seconds`.
  std::optional<int64_t> chooseCopies(double seconds) const;
  /// What stopped the growth, as advice such as "raise --grow-to".
  StringRef remedy() const;
  std::optional<std::string> note() const;

  KernelResult *kernel;
  std::string pipeline;
  InputGrower grower;
  GrowthTimer *timer;
  int64_t mostOps, mostCopies;
  std::vector<Size> sizes;
  /// The passes that another series of the kernel reports.
  std::set<std::string> othersPasses;
  std::optional<int64_t> failedCopies;
  std::optional<std::string> stopReason;
};

/// Stands for a kernel of which no pass has a time.
GrowthFit describeUntimed(const KernelResult &kernel, std::string note);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_GROWTHSERIES_H
