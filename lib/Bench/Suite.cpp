//===- Suite.cpp ----------------------------------------------------------===//
//
// Measuring a lit suite. Kernels with one pipeline form a batch, each batch is
// an ordinary comparison, and their reports are joined.
//
//===----------------------------------------------------------------------===//

#include "RewriteBench/Report/Suite.h"
#include "Comparison.h"
#include "Diagnose.h"
#include "LoadedModel.h"
#include "Meters.h"
#include "PartialReport.h"
#include "RewriteBench/Bench/Commands.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Results/RuleNames.h"
#include "RewriteBench/Support/Progress.h"
#include "SamplingBudget.h"
#include "Split.h"
#include "SuiteKernels.h"

using namespace mlir;
using namespace mlir::bench;

/// Bounds the memory: a worker keeps every kernel that it is sent, and a report
/// keeps their steps.
static constexpr size_t maxBatchSize = 500;

static Expected<Arms> createArmsWithoutPasses(const LoadOptions &loading,
                                              ArmOptions options) {
  options.candidate = "";
  return Arms::create(loading, KernelFamily::functions(), options);
}

namespace {
/// Shows a batch's progress as a share of the suite's, and each warning once.
class BatchObserver : public Observer {
public:
  explicit BatchObserver(Observer &outer) : outer(outer) {}

  void onProgress(StringRef, double) override {
    outer.onProgress("measuring", done);
  }
  void onWarning(StringRef message) override {
    if (warnings.insert(message).second)
      outer.onWarning(message);
  }

  double done = 0;

private:
  Observer &outer;
  llvm::StringSet<> warnings;
};

/// Tells the failures that are a pipeline's fault from those that come from how
/// we run its test.
class FailureTriage {
public:
  FailureTriage(const Arms &arms, bool sharesPipelines)
      : arms(arms), sharesPipelines(sharesPipelines) {}

  /// Why `kernel`, on which a pipeline failed, should be left out. Null if the
  /// failure is the pipeline's fault.
  std::optional<OmissionReason> excuse(KernelResult &kernel, const Group &group,
                                       const TestPart &part);

private:
  bool lowersWhole(Arm arm, const TestPart &part);

  const Arms &arms;
  bool sharesPipelines;
  std::map<std::pair<Arm, const TestPart *>, bool> wholeParts;
};

class SuiteRun {
public:
  SuiteRun(const Workload &whole, ArrayRef<KernelOrigin> origins,
           const CompareOptions &options, Meters &meters, Report &report,
           Observer &observer)
      : whole(whole), origins(origins), options(options), meters(meters),
        report(report), observer(observer),
        budget(options.samplingSeconds, observer) {}

  Error measure(ArrayRef<size_t> selected);

private:
  Expected<Workload> loadBatch(ArrayRef<size_t> batch) const;
  Error measureBatch(ArrayRef<size_t> batch, double share);
  void explainFaults(const Workload &workload, const Arms &arms,
                     const CompareOptions &comparing, ArrayRef<size_t> batch,
                     Report &part);
  Error leaveOutIfRefused(const Workload &workload,
                          const CompareOptions &comparing,
                          ArrayRef<size_t> batch, Error error);
  void adopt(KernelResult &kernel, size_t index, const Report &part);

  const Workload &whole;
  ArrayRef<KernelOrigin> origins;
  const CompareOptions &options;
  Meters &meters;
  Report &report;
  BatchObserver observer;
  SamplingBudget budget;
  /// Whether the suite has more kernels than a batch.
  bool isLarge = false;
};
} // namespace

/// A wrong result is always reported, even if a later run of the pipeline
/// failed.
static bool mayHaveExcuse(const KernelResult &kernel) {
  return kernel.error && kernel.check.status != CheckStatus::Mismatch;
}

bool FailureTriage::lowersWhole(Arm arm, const TestPart &part) {
  auto [entry, isNew] = wholeParts.try_emplace({arm, &part});
  if (!isNew)
    return entry->second;
  arms.stop();
  Group whole = Group::ofText(part.text);
  return entry->second = !errorToBool(arms.lower(arm, whole).takeError());
}

std::optional<OmissionReason> FailureTriage::excuse(KernelResult &kernel,
                                                    const Group &group,
                                                    const TestPart &part) {
  if (!mayHaveExcuse(kernel))
    return std::nullopt;
  // Where the arms share the pipeline, the baseline runs first. If only the
  // candidate failed, the pipeline can work on this kernel, and the failure is
  // real.
  if (sharesPipelines ? kernel.failure->arm != Arm::Baseline
                      : kernel.failure->kind == FailureKind::Timeout)
    return std::nullopt;
  // Try again in a fresh process, which is how lit runs the test.
  arms.stop();
  bool hasBaseline = !errorToBool(arms.lower(Arm::Baseline, group).takeError());
  if (Error error = arms.lower(Arm::Candidate, group).takeError()) {
    recordFailure(std::move(error), kernel);
    if (sharesPipelines && hasBaseline)
      return std::nullopt;
  } else if (hasBaseline) {
    return OmissionReason::NeedsFreshProcess;
  } else if (sharesPipelines) {
    return OmissionReason::NewInCandidate;
  }

  const Failure &failure = *kernel.failure;
  if (failure.kind == FailureKind::PrintedOutput)
    return OmissionReason::Prints;
  if (failure.kind != FailureKind::PassFailed || !failure.arm)
    return std::nullopt;
  if (lowersWhole(*failure.arm, part))
    return OmissionReason::NeedsModule;
  if (part.isConditional)
    return OmissionReason::NeedsFeature;
  return std::nullopt;
}

Expected<Workload> SuiteRun::loadBatch(ArrayRef<size_t> batch) const {
  const Treatment &treatment = origins[batch.front()].treatment;
  LoadOptions loading = whole.options;
  loading.kernelGlobs.clear();
  loading.setup.allowsUnregisteredDialects |=
      treatment.allowsUnregisteredDialects;
  // Blame comes later, once it is known which failures are real.
  loading.setup.blames = false;
  std::vector<Group> groups;
  for (size_t index : batch)
    groups.emplace_back(whole.groups[index]).key = origins[index].ownKey;
  return loadGroups(whole.name, *treatment.family, std::move(groups),
                    whole.constants, loading);
}

/// Leaves out the kernels that failed only because of how we run their test,
/// and blames the others.
void SuiteRun::explainFaults(const Workload &workload, const Arms &arms,
                             const CompareOptions &comparing,
                             ArrayRef<size_t> batch, Report &part) {
  Stopwatch stopwatch;
  FailureTriage triage(arms, sharesPipeline(whole.options.setup, options.arms));
  Diagnoser diagnoser(workload, arms, comparing, observer);
  std::vector<KernelResult> kept;
  for (KernelResult &kernel : part.kernels) {
    const Group &group = workload.groups[kernel.index];
    const KernelOrigin &origin = origins[batch[kernel.index]];
    std::optional<OmissionReason> reason =
        triage.excuse(kernel, group, *origin.part);
    if (isCutShort() && mayHaveExcuse(kernel))
      continue;
    if (reason) {
      report.suite->leftOut.push_back(
          {origin.tests.front(), origin.part->line, *reason,
           omissionDetail(kernel.name + ": " + *kernel.error)});
      continue;
    }
    diagnoser.diagnose(kernel, group);
    kept.push_back(std::move(kernel));
  }
  part.kernels = std::move(kept);
  part.summary.seconds.blame = stopwatch.seconds();
}

/// A pass may take an option only while some dialect is loaded, so a fresh
/// compiler can refuse a pipeline that was valid when the tests were read.
Error SuiteRun::leaveOutIfRefused(const Workload &workload,
                                  const CompareOptions &comparing,
                                  ArrayRef<size_t> batch, Error error) {
  Expected<Arms> fresh =
      createArmsWithoutPasses(workload.options, comparing.arms);
  if (!fresh)
    return joinErrors(std::move(error), fresh.takeError());
  Error refusal =
      fresh->compiler(Arm::Candidate).validate(*comparing.arms.candidate);
  if (!refusal || isCutShort())
    return joinErrors(std::move(error), std::move(refusal));
  consumeError(std::move(error));
  std::string detail = omissionDetail(toString(std::move(refusal)));
  for (size_t index : batch)
    report.suite->leftOut.push_back({origins[index].tests.front(),
                                     origins[index].runLine,
                                     OmissionReason::UnknownPass, detail});
  return Error::success();
}

/// Makes a kernel of the batch's report one of the suite's.
void SuiteRun::adopt(KernelResult &kernel, size_t index, const Report &part) {
  kernel.index = int64_t(index);
  kernel.key = whole.groups[index].key;
  kernel.tests = origins[index].tests;
  kernel.pipelines = part.pipelines;
  if (kernel.ledger)
    for (const LedgerRow &row : kernel.ledger->rows)
      if (row.rule && namesPattern(*row.rule))
        report.suite->patterns[*row.rule] +=
            {row.attempts, row.hits.value_or(0), row.hits ? 0 : row.attempts};
  if (options.countsOnly && !part.triedRules && meters.empty())
    kernel.ledger.reset();
  if (isLarge && !kernel.hasGoneWrong())
    kernel.steps.reset();
}

Error SuiteRun::measureBatch(ArrayRef<size_t> batch, double share) {
  RB_TRY_ASSIGN(Workload workload, loadBatch(batch));
  CompareOptions comparing = options;
  comparing.arms.candidate = origins[batch.front()].treatment.pipeline;
  bool shares = sharesPipeline(whole.options.setup, options.arms);
  if (!shares && !options.arms.triedRule)
    comparing.arms.baseline = options.arms.baseline.value_or("");
  comparing.samplingSeconds *= share;
  comparing.shard.reset();
  // Recording steps, and the second run that finds unstable output, each cost
  // as much as counting does. So a large suite under --counts skips them,
  // unless it compares two compilers, which depends on stable output.
  Phases phases{.takesSamples = !options.countsOnly,
                .sharedBudget = &budget,
                .meters = &meters};
  if (!options.countsOnly || !isLarge || shares)
    phases.ledgerSeconds = 0.25 * share;
  Report part;
  if (Error error =
          runComparison(workload, comparing, phases, observer).moveInto(part))
    return leaveOutIfRefused(workload, comparing, batch, std::move(error));

  if (llvm::any_of(part.kernels, std::mem_fn(&KernelResult::hasGoneWrong))) {
    workload.options.setup.blames = whole.options.setup.blames;
    std::optional<Arms> arms;
    RB_TRY(unlessCutShort(Arms::create(workload.options, workload.family(),
                                       comparing.arms, options.cold,
                                       workload.constants)
                              .moveInto(arms)));
    if (arms)
      explainFaults(workload, *arms, comparing, batch, part);
    else
      llvm::erase_if(part.kernels, mayHaveExcuse);
  }
  for (KernelResult &kernel : part.kernels)
    adopt(kernel, batch[kernel.index], part);
  joinReports(report, std::move(part));
  return Error::success();
}

Error SuiteRun::measure(ArrayRef<size_t> selected) {
  isLarge = selected.size() > maxBatchSize;
  std::vector<std::vector<size_t>> batches;
  std::map<Treatment, size_t> openBatches;
  double kernels = 0;
  for (auto [position, index] : llvm::enumerate(selected)) {
    if (!options.shard.value_or(Shard()).owns(position))
      continue;
    auto [entry, isNew] = openBatches.try_emplace(origins[index].treatment);
    if (isNew || batches[entry->second].size() == maxBatchSize) {
      entry->second = batches.size();
      batches.emplace_back();
    }
    batches[entry->second].push_back(index);
    ++kernels;
  }
  size_t later = batches.size();
  for (ArrayRef<size_t> batch : batches) {
    RB_TRY(checkNotCutShort());
    double share = double(batch.size()) / kernels;
    budget.beginBatch(share, --later);
    RB_TRY(withContext(origins[batch.front()].tests.front(),
                       measureBatch(batch, share)));
    observer.done += share;
  }
  return Error::success();
}

/// All the suite's kernels, to name, select and describe them. It cannot be
/// compared, since they may be of several families.
static Workload gatherSuite(ArrayRef<std::string> paths, SuiteKernels &suite,
                            const LoadOptions &options) {
  std::vector<LoadedModel> models(1);
  models.front().name = nameOfInputs(paths);
  models.front().schedule.groups = std::move(suite.groups);
  models.front().constants = std::move(suite.constants);
  return {std::move(models), options};
}

Expected<Report> bench::compareSuite(ArrayRef<std::string> paths,
                                     const LoadOptions &loading,
                                     const CompareOptions &options,
                                     Observer &observer) {
  RunScope scope;
  Stopwatch stopwatch;
  RB_TRY(checkOptions(options));
  RB_TRY(checkCanProve(options, loading.setup));
  RB_TRY_ASSIGN(Meters meters, Meters::create(loading.setup, options));
  // Check the options once, so that a bad one is not reported as a fault of
  // each test.
  RB_TRY_ASSIGN(Arms arms, createArmsWithoutPasses(loading, options.arms));
  bool shares = sharesPipeline(loading.setup, options.arms);
  RB_TRY_ASSIGN(SuiteKernels suite,
                readSuite(paths, loading, arms, shares, observer));
  arms.stop();

  Workload whole = gatherSuite(paths, suite, loading);
  RB_TRY_ASSIGN(std::vector<size_t> selected, whole.select());
  Report report = whole.describe(options);
  meters.describe(report.options);
  whole.models.clear();
  report.suite = std::move(suite.record);
  // This does not parse, so no release can measure the report under it.
  constexpr const char *ofEachTest = "(each test's pipeline)";
  report.pipelines = {shares || options.arms.triedRule
                          ? ofEachTest
                          : options.arms.baseline.value_or(""),
                      ofEachTest};
  if (options.verify)
    report.summary.modelCheck.reason = "each kernel is checked alone";
  report.summary.seconds.schedule = stopwatch.seconds();

  RB_TRY(unlessCutShort(
      SuiteRun(whole, suite.origins, options, meters, report, observer)
          .measure(selected)));
  report.summary.seconds.total = stopwatch.seconds();
  finishSuite(report);
  markIfCutShort(report);
  analyze(report);
  return report;
}
