#include "RewriteBench/Tune/Search.h"

#include "RewriteBench/Support/Interruption.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::bench;

namespace {
class Search {
public:
  Search(const SearchSpace &space, Trials &trials, const SearchOptions &options,
         const SearchTask &task)
      : space(space), trials(trials), options(options), task(task),
        usual(space.starts().front()) {}

  Expected<SearchResult> run();

private:
  Error fail(StringRef actions, const std::string &reason) const;
  std::optional<std::string> findExcess(const Candidate &candidate) const;
  /// The sequences that are legal, new, and within the limits.
  std::vector<std::string> admit(ArrayRef<std::string> sequences);
  Expected<double> timeQuickly(StringRef actions);
  Error take(const std::string &actions, const Trials::Compiled &compiled);
  Error evaluate(ArrayRef<std::string> sequences);
  /// Returns whether the search for a winner is over.
  Expected<bool> judge(ArrayRef<Trial> finalists);
  Error chooseWinner();
  double best() const { return timed.empty() ? HUGE_VAL : timed.front().ns; }
  void add(const Trial &trial) {
    timed.insert(
        llvm::partition_point(
            timed, [&](const Trial &other) { return other.ns <= trial.ns; }),
        trial);
  }

  const SearchSpace &space;
  Trials &trials;
  const SearchOptions &options;
  const SearchTask &task;
  std::string usual;
  llvm::StringSet<> plans, binaries;
  double leastArithmetic = HUGE_VAL;
  /// Best first.
  std::vector<Trial> timed;
  SearchResult result;
};
} // namespace

Error Search::fail(StringRef actions, const std::string &reason) const {
  RB_TRY(checkNotCutShort());
  if (options.isStrict || actions == usual)
    return makeError("the actions '{0}' failed: {1}", actions, reason);
  task.onDrop(actions, "it failed: " + reason);
  return Error::success();
}

std::optional<std::string>
Search::findExcess(const Candidate &candidate) const {
  if (options.maxUpcast > 0 && candidate.upcast > options.maxUpcast)
    return formatStr("--max-upcast: it has {0}", candidate.upcast);
  if (options.maxThreads > 0 && candidate.threads > options.maxThreads)
    return formatStr("--max-threads: it has {0}", candidate.threads);
  if (options.maxArithmetic > 0 &&
      candidate.arithmetic >= options.maxArithmetic * leastArithmetic &&
      candidate.arithmetic > leastArithmetic)
    return formatStr("--max-arithmetic: it does {0:F1} times the least",
                     candidate.arithmetic / leastArithmetic);
  return std::nullopt;
}

std::vector<std::string> Search::admit(ArrayRef<std::string> sequences) {
  std::vector<Candidate> candidates;
  for (const std::string &actions : sequences) {
    if (std::optional<Candidate> candidate = space.describe(actions);
        candidate && plans.insert(candidate->plan).second) {
      leastArithmetic = std::min(leastArithmetic, candidate->arithmetic);
      candidates.push_back(std::move(*candidate));
    }
  }
  std::vector<std::string> admitted;
  for (const Candidate &candidate : candidates) {
    if (std::optional<std::string> excess = findExcess(candidate);
        excess && candidate.actions != usual)
      task.onDrop(candidate.actions, *excess);
    else
      admitted.push_back(candidate.actions);
  }
  return admitted;
}

/// The least of three launches, or the first if that is hopeless.
Expected<double> Search::timeQuickly(StringRef actions) {
  constexpr double hopeless = 3, secondsToLoad = 3;
  std::optional<Seconds> timeout;
  if (!timed.empty())
    timeout = Seconds(secondsToLoad + 10 * best() / 1e9);
  double least = HUGE_VAL;
  for (int launch = 0;
       launch < 3 && (launch == 0 || least <= hopeless * best()); ++launch) {
    RB_TRY_ASSIGN(double time,
                  trials.launch(actions, options.maxBlocks, timeout));
    least = std::min(least, time);
  }
  return least;
}

Error Search::take(const std::string &actions,
                   const Trials::Compiled &compiled) {
  auto drop = [&](const std::string &reason) {
    task.onDrop(actions, reason);
    return Error::success();
  };
  if (compiled.timedOut && actions != usual)
    return drop("--max-compile-time");
  if (compiled.error)
    return fail(actions, *compiled.error);
  if (options.maxOps > 0 && compiled.ops >= options.maxOps && actions != usual)
    return drop(formatStr("--max-ops: it has {0}", compiled.ops));
  if (!binaries.insert(compiled.hash).second)
    return drop("it repeats a binary");
  Expected<double> time = timeQuickly(actions);
  if (!time)
    return fail(actions, toString(time.takeError()));
  add({actions, compiled.hash, *time});
  return task.onTrial({actions, compiled.hash, *time});
}

Error Search::evaluate(ArrayRef<std::string> sequences) {
  std::vector<std::string> fresh;
  for (const std::string &actions : admit(sequences)) {
    auto known = llvm::find_if(task.known, [&](const Trial &trial) {
      return trial.actions == actions;
    });
    if (known == task.known.end())
      fresh.push_back(actions);
    else if (binaries.insert(known->hash).second)
      add(*known);
  }
  // Compiling would disturb the timing, so the two take turns, in batches.
  size_t batchSize =
      std::max(4U, llvm::hardware_concurrency().compute_thread_count());
  for (ArrayRef<std::string> rest = fresh; !rest.empty();
       rest = rest.drop_front(std::min(batchSize, rest.size()))) {
    if (!timed.empty() && trials.now() >= task.deadline) {
      result.isComplete = false;
      break;
    }
    ArrayRef<std::string> batch = rest.take_front(batchSize);
    bool isLimited = options.compileSeconds > 0 && batch.front() != usual;
    result.compiled += int64_t(batch.size());
    for (auto [actions, compiled] : llvm::zip_equal(
             batch,
             trials.compile(batch,
                            Seconds(isLimited ? options.compileSeconds : 1e6))))
      RB_TRY(take(actions, compiled));
  }
  return Error::success();
}

Expected<bool> Search::judge(ArrayRef<Trial> finalists) {
  std::vector<std::string> field{usual};
  for (const Trial &trial : finalists)
    field.push_back(trial.actions);
  Expected<std::vector<double>> times = trials.timeInFull(field);
  if (!times) {
    RB_TRY(fail(field.back(), toString(times.takeError())));
    return false;
  }
  result.defaultNs = result.bestNs = times->front();
  auto order = llvm::to_vector(llvm::seq(field.size()));
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::pair((*times)[a], a) < std::pair((*times)[b], b);
  });
  for (size_t index : llvm::make_range(order.begin(), llvm::find(order, 0))) {
    Expected<CheckResult> check = trials.check(field[index], usual);
    if (check && check->status == CheckStatus::Match) {
      result.actions = field[index];
      result.bestNs = (*times)[index];
      return true;
    }
    RB_TRY(fail(field[index], check ? check->reason.value_or("")
                                    : toString(check.takeError())));
  }
  // If wrong ones took the lead, a right one may be next in line.
  return order.front() == 0;
}

Error Search::chooseWinner() {
  result.actions = usual;
  ArrayRef<Trial> ahead = ArrayRef(timed).take_until(
      [&](const Trial &trial) { return trial.actions == usual; });
  for (bool isOver = false; !isOver;) {
    ArrayRef<Trial> finalists =
        ahead.take_front(std::max<int64_t>(options.beam, 2));
    ahead = ahead.drop_front(finalists.size());
    RB_TRY_ASSIGN(isOver, judge(finalists));
    isOver |= ahead.empty() && result.defaultNs > 0;
    isOver |= finalists.empty();
  }
  return Error::success();
}

Expected<SearchResult> Search::run() {
  constexpr double leastGainNs = 10;
  RB_TRY(evaluate(usual));
  std::vector<std::string> next = space.starts();
  llvm::append_range(next, task.seeds);
  RB_TRY(evaluate(next));
  for (int round = 1; result.isComplete; ++round) {
    double before = best();
    next.clear();
    for (const Trial &trial : ArrayRef(timed).take_front(options.beam))
      llvm::append_range(next, space.neighbours(trial.actions));
    RB_TRY(evaluate(next));
    task.onRound(round, timed);
    if (before - best() < leastGainNs)
      break;
  }
  RB_TRY(chooseWinner());
  return result;
}

Expected<SearchResult> bench::search(const SearchSpace &space, Trials &trials,
                                     const SearchOptions &options,
                                     const SearchTask &task) {
  return Search(space, trials, options, task).run();
}

double bench::shrinkGrid(Binary &binary, int64_t maxBlocks) {
  int64_t most = 0;
  for (const Launch &launch : binary.launches)
    most = std::max(most, launch.blocks);
  if (maxBlocks == 0 || most <= maxBlocks)
    return 1;
  double factor = double(most) / double(maxBlocks);
  for (Launch &launch : binary.launches)
    launch.blocks = std::clamp<int64_t>(
        std::llround(double(launch.blocks) / factor), 1, maxBlocks);
  return factor;
}
