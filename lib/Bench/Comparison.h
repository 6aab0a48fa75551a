//===- Comparison.h ---------------------------------------------*- C++ -*-===//
//
// One whole comparison: lower, profile, sample, check, time and blame.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_COMPARISON_H
#define REWRITEBENCH_LIB_BENCH_COMPARISON_H

#include "Arms.h"
#include "RewriteBench/Check/Check.h"

namespace mlir::bench {

class Meters;
class SamplingBudget;

/// The parts of a comparison that only some entry points want.
struct Phases {
  bool takesSamples = false;
  /// If set, the candidate's steps are recorded, and its ledger over this long.
  std::optional<double> ledgerSeconds;
  /// The arms whose kernels are timed on the device.
  SmallVector<Arm, 2> timedArms;
  bool timesCodegen = false;
  /// If set, these groups are taken in place of those that the workload
  /// selects.
  std::optional<std::vector<size_t>> groups;
  /// If set, the arms' compilers come from this, and not from the workload.
  std::optional<Setup> setup;
  /// Whether a kernel that goes wrong is bisected and shrunk.
  bool blames = true;
  /// Set if the comparison shares the time for samples with others.
  SamplingBudget *sharedBudget = nullptr;
  /// If set, these measure instructions and memory.
  Meters *meters = nullptr;
};

Expected<Report> runComparison(const Workload &workload,
                               const CompareOptions &options,
                               const Phases &phases, Observer &observer);

/// For a comparison that is one step of a longer task, which has its own
/// progress.
class WarningsOnly : public Observer {
public:
  explicit WarningsOnly(Observer &outer) : outer(outer) {}
  void onWarning(StringRef message) override { outer.onWarning(message); }
  void onOverrun(double seconds, StringRef reason) override {
    if (seconds < 1.25 * announced)
      return;
    announced = seconds;
    outer.onOverrun(seconds,
                    (reason + "; later comparisons may take as long").str());
  }

private:
  Observer &outer;
  double announced = 0;
};

/// A comparison that is under way, as its phases see it.
class Comparison {
public:
  Comparison(const Workload &workload, const CompareOptions &options,
             const Phases &phases, Arms arms, Observer &observer)
      : workload(workload), options(options), phases(phases),
        arms(std::move(arms)), observer(observer),
        report(workload.describe(options)) {}

  Error run(ArrayRef<size_t> selected);

  /// Shows its progress as `phase`. If the run is cut short, the kernel that is
  /// being visited is put back as it was, and the rest are passed over.
  void forEachKernel(StringRef phase,
                     function_ref<void(KernelResult &, const Group &)> visit);
  /// Only the first shard runs the whole model with the candidate's kernels.
  bool comparesModel() const {
    return options.shard.value_or(Shard()).index == 1;
  }

  const Workload &workload;
  const CompareOptions &options;
  const Phases &phases;
  Arms arms;
  Observer &observer;
  Report report;
  /// The kernels that both arms lowered, numbered as in the workload.
  std::vector<KernelPair> lowered;

private:
  Error prepareDevice(ArrayRef<size_t> selected);
  void lowerKernel(KernelResult &kernel, const Group &group);
  void lowerOtherShards(ArrayRef<size_t> selected);
  void profileKernel(KernelResult &kernel, const Group &group);
};

/// Measures each exact metric once.
void measureExactMetrics(Comparison &comparison);
/// Takes paired samples of lowering time, and of each metric that is not exact.
void sampleMetrics(Comparison &comparison);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_COMPARISON_H
