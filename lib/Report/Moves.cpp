#include "Moves.h"

#include "IrDiff.h"
#include "RewriteBench/Report/Format.h"
#include "RewriteBench/Support/SharedText.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::bench;

using KernelList = SmallVector<const KernelResult *>;

bool bench::hasMovedIr(const KernelResult &kernel) {
  const auto &[baseline, candidate] = kernel.arms;
  return baseline.ir && candidate.ir && baseline.ir != candidate.ir;
}

static bool hasTwoCompilers(const RunOptions &options) {
  return options.against || options.armPlugins ||
         (options.opts && options.opts->baseline != options.opts->candidate);
}

/// Those that `isWanted` takes, in the schedule's order.
static KernelList
selectKernels(const Report &report,
              function_ref<bool(const KernelResult &)> isWanted) {
  KernelList kernels(llvm::make_pointer_range(
      llvm::make_filter_range(report.kernels, isWanted)));
  llvm::sort(kernels, [](const KernelResult *a, const KernelResult *b) {
    return a->index < b->index;
  });
  return kernels;
}

static std::string countKernels(const KernelList &kernels) {
  return plural(int64_t(kernels.size()), "kernel");
}

/// "2 kernels: a, b", with only the first few of many.
static std::string nameKernels(const KernelList &kernels,
                               bool withChange = false) {
  constexpr size_t maxNames = 8;
  auto names = llvm::map_to_vector(
      ArrayRef(kernels).take_front(maxNames), [&](const KernelResult *kernel) {
        return withChange
                   ? formatStr("{0} ({1})", kernel->name,
                               formatChange(kernel->change.ratio,
                                            kernel->arms.baseline.lowerNs))
                   : kernel->name;
      });
  if (kernels.size() > maxNames)
    names.push_back(formatStr("and {0} more", kernels.size() - maxNames));
  return countKernels(kernels) + ": " + llvm::join(names, ", ");
}

static void describeIr(const Report &report, std::vector<Line> &lines) {
  KernelList moved = selectKernels(report, hasMovedIr),
             same = selectKernels(report, [](const KernelResult &kernel) {
               return kernel.arms.candidate.ir && !hasMovedIr(kernel);
             });
  if (!moved.empty())
    lines.push_back({"IR", "moved in " + nameKernels(moved), Tone::Doubtful});
  if (!same.empty())
    lines.push_back({"IR", "the same in " + countKernels(same)});
}

static void describeCost(const Report &report, std::vector<Line> &lines) {
  auto rank = [](const KernelResult *kernel) {
    return std::pair(-std::abs(std::log(kernel->change.ratio.value_or(1))),
                     kernel->index);
  };
  for (Verdict verdict :
       {Verdict::Slower, Verdict::Faster, Verdict::Unclear, Verdict::Same}) {
    KernelList kernels = selectKernels(report, [&](const KernelResult &kernel) {
      return kernel.change.verdict == verdict;
    });
    if (kernels.empty())
      continue;
    llvm::sort(kernels, [&](auto *a, auto *b) { return rank(a) < rank(b); });
    bool hasMoved = verdict == Verdict::Slower || verdict == Verdict::Faster;
    lines.push_back(
        {"cost",
         formatStr("{0} in {1}",
                   verdict == Verdict::Same ? "the same" : nameOf(verdict),
                   hasMoved ? nameKernels(kernels, /*withChange=*/true)
                            : countKernels(kernels)),
         toneOf(verdict)});
  }
}

/// Of the kernels whose IR stayed, only a mismatch is news: the two compilers
/// may still differ in how `--lower-with` lowers that IR.
static void describeResults(const Report &report, std::vector<Line> &lines) {
  auto add = [&](StringRef what, std::initializer_list<CheckStatus> statuses,
                 Tone tone) {
    KernelList kernels = selectKernels(report, [&](const KernelResult &kernel) {
      return (hasMovedIr(kernel) ||
              kernel.check.status == CheckStatus::Mismatch) &&
             llvm::is_contained(statuses, kernel.check.status);
    });
    if (!kernels.empty())
      lines.push_back({"results",
                       formatStr("{0} in {1}", what, nameKernels(kernels)),
                       tone});
  };
  add("a mismatch", {CheckStatus::Mismatch}, Tone::Bad);
  add("not known", {CheckStatus::Skipped, CheckStatus::Inconclusive},
      Tone::Doubtful);
  add("a match", {CheckStatus::Match}, Tone::Good);
}

static std::vector<Line> describeMoves(const Report &report) {
  std::vector<Line> lines;
  describeIr(report, lines);
  describeCost(report, lines);
  describeResults(report, lines);
  KernelList failed = selectKernels(report, [](const KernelResult &kernel) {
    return kernel.error.has_value();
  });
  if (!failed.empty())
    lines.push_back(
        {"failed", "a pipeline failed on " + nameKernels(failed), Tone::Bad});
  return lines;
}

Moves bench::findMoves(const Report &report) {
  Moves moves;
  if (hasTwoCompilers(report.options))
    moves.lines = describeMoves(report);
  else if (report.gates.requireSameIr != true)
    return moves;
  auto withHelpers = [&](const std::string &ir) {
    return report.constants ? expandSharedOps(ir, *report.constants) : ir;
  };
  KernelList moved = selectKernels(report, hasMovedIr);
  for (const KernelResult *kernel : ArrayRef(moved).take_front(maxIrDiffs))
    moves.diffs.push_back(
        {formatStr("The IR of {0} ({1}), from the baseline to the candidate",
                   kernel->name, firstLayer(*kernel)),
         diffIr(withHelpers(*kernel->arms.baseline.ir),
                withHelpers(*kernel->arms.candidate.ir))});
  if (moved.size() > maxIrDiffs)
    moves.note = formatStr("These are {0} of {1} diffs. --kernel NAME shows "
                           "another, and the JSON has all the IR.",
                           maxIrDiffs, moved.size());
  return moves;
}
