#include "IdlePasses.h"

#include "Arms.h"
#include "Compilers.h"
#include "LoadedModel.h"
#include "RewriteBench/Report/Analysis.h"
#include "RewriteBench/Support/Interruption.h"
#include "RewriteBench/Trace/PassList.h"
#include "SharedOutputs.h"

using namespace mlir;
using namespace mlir::bench;

/// The limit on runs of pipeline prefixes, each of which starts a process.
static constexpr size_t maxPrefixRuns = 2000;

/// For a compiler that does not say which passes change the IR, runs each
/// prefix of the pipeline.
static std::vector<PassRun> comparePrefixes(Compiler &compiler,
                                            StringRef pipeline,
                                            const Group &group,
                                            const Ledger &ledger) {
  std::vector<std::string> names = listPassNames(pipeline);
  auto irAfter = [&](size_t passes) {
    std::optional<Lowered> lowered = expectedToOptional(compiler.lower(
        withoutPasses(pipeline,
                      llvm::to_vector(llvm::seq(passes, names.size()))),
        group));
    return lowered ? std::optional(lowered->ir) : std::nullopt;
  };
  std::vector<PassRun> runs;
  std::optional<std::string> before = irAfter(0);
  for (auto [position, name] : llvm::enumerate(names)) {
    std::optional<std::string> after = irAfter(position + 1);
    PassRun &run = runs.emplace_back(
        PassRun{name, int64_t(position), !after || after != before});
    // The ledger has times by pass name, so a pass that occurs twice gets none.
    for (const LedgerRow &row : ledger.rows)
      if (row.pass == name && !row.rule && llvm::count(names, name) == 1)
        run.ns = row.rewriteNs;
    before = std::move(after);
  }
  return runs;
}

static void addPassRuns(const Workload &workload, const Arms &arms,
                        Report &report, Observer &observer) {
  StringRef pipeline = arms.pipelines.candidate;
  size_t kernels = report.kernels.size();
  if (size_t runs = (listPassNames(pipeline).size() + 1) * kernels;
      runs > maxPrefixRuns)
    return observer.onWarning(
        formatStr("idle passes were not looked for, since that would take {0} "
                  "runs of the program, and the limit is {1}; see --kernel",
                  runs, maxPrefixRuns));
  for (auto [position, kernel] : llvm::enumerate(report.kernels)) {
    observer.onProgress("finding idle passes",
                        double(position) / double(kernels));
    if (kernel.ledger && !isCutShort())
      kernel.ledger->passes =
          comparePrefixes(arms.compiler(Arm::Candidate), pipeline,
                          workload.groups[kernel.index], *kernel.ledger);
  }
  // A pass is idle only if it is so on every kernel.
  if (isCutShort())
    for (KernelResult &kernel : report.kernels)
      if (kernel.ledger)
        kernel.ledger->passes.reset();
  report.summary.ledger = sumLedgers(report.kernels);
}

/// The positions of the passes that changed no kernel.
static std::vector<size_t> findIdlePasses(const Report &report) {
  const std::optional<Ledger> &ledger = report.summary.ledger;
  // Nothing can be confirmed for a kernel that failed.
  if (!ledger || !ledger->passes ||
      llvm::any_of(report.kernels, std::mem_fn(&KernelResult::hasGoneWrong)))
    return {};
  std::vector<size_t> idle;
  for (const PassRun &run : *ledger->passes)
    if (run.changed == 0)
      idle.push_back(run.position);
  return idle;
}

Error bench::trimIdlePasses(const Workload &workload,
                            const CompareOptions &options, Report &report,
                            Observer &observer) {
  // A worker's ledger already says which passes are idle.
  if (!usesOpt(workload.options.setup) && findIdlePasses(report).empty())
    return Error::success();
  RB_TRY_ASSIGN(Arms arms,
                Arms::create(workload.options, workload.family(), options.arms,
                             /*cold=*/false, workload.constants));
  Compiler &compiler = arms.compiler(Arm::Candidate);
  auto *worker = dynamic_cast<LoweringWorker *>(&compiler);
  if (!worker)
    addPassRuns(workload, arms, report, observer);
  std::vector<size_t> idle = findIdlePasses(report);
  if (idle.empty())
    return Error::success();

  std::string whole = arms.pipelines.candidate;
  if (worker) {
    RB_TRY_ASSIGN(whole, worker->expand(whole));
  }
  auto canDrop = [&](ArrayRef<size_t> positions) {
    std::string trimmed = withoutPasses(whole, positions);
    return llvm::all_of(report.kernels, [&](const KernelResult &kernel) {
      std::optional<Lowered> lowered = expectedToOptional(
          compiler.lower(trimmed, workload.groups[kernel.index]));
      return lowered && kernel.arms.candidate.ir &&
             lowered->ir == outputOf(kernel, Arm::Candidate, report, workload);
    });
  };
  // A pass that leaves the IR alone may still do something that a later one
  // needs, as loading a transform library is.
  if (!canDrop(idle)) {
    for (size_t position : std::exchange(idle, {})) {
      idle.push_back(position);
      if (!canDrop(idle))
        idle.pop_back();
    }
  }
  if (!idle.empty())
    report.summary.trimmedPipeline = withoutPasses(whole, idle);
  return Error::success();
}
