//===- Bench.h --------------------------------------------------*- C++ -*-===//
//
// The library's entry points: plain options in, results out, and progress to an
// observer. docs/library.md has an example.
//
// An error means that nothing was measured. What goes wrong after that point,
// such as a pass that crashes on one kernel, is in the result.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_BENCH_BENCH_H
#define REWRITEBENCH_BENCH_BENCH_H

#include "RewriteBench/Bench/Observer.h"
#include "RewriteBench/Bench/Options.h"
#include "RewriteBench/Bench/Workload.h"
#include "RewriteBench/Tune/TuningCache.h"

namespace mlir::bench {

/// Each name is a built-in model, a .mlir or .onnx file, a folder of .mlir
/// files, a saved report, or
/// "-". An option about shapes or inputs must apply to at least one of them.
Expected<Workload> load(ArrayRef<std::string> names,
                        const LoadOptions &options = {},
                        Observer &observer = Observer::none());

/// Loads MLIR or a report from `text`. Locations say that it came from `name`.
Expected<Workload> loadText(StringRef name, StringRef text,
                            const LoadOptions &options = {},
                            Observer &observer = Observer::none());

/// The parts of `text` between "// -----" lines, less those with only comments.
/// Each starts with enough empty lines to keep its line numbers.
std::vector<std::string> splitInput(StringRef text);

/// Fails if `options` contradict each other, or need a library that this build
/// lacks. `compare` does this first.
Error checkOptions(const CompareOptions &options);

/// Lowers each kernel in both arms, measures that, checks the results, and
/// blames what went wrong.
Expected<Report> compare(const Workload &workload,
                         const CompareOptions &options = {},
                         Observer &observer = Observer::none());

struct ProfileOptions {
  /// Its sampling time is for the ledger, and again for each ablation.
  CompareOptions comparing{.samplingSeconds = 1};
  /// Whether to time the candidate without each of its parts: each rule that
  /// fires, each family of those, and each pass.
  bool ablates = false;
  /// If there are any, only the parts that match one are taken. "rules",
  /// "families" and "passes" match all of a kind.
  std::vector<std::string> ablationGlobs;
};

/// What each pass and rule of the candidate costs and gives. Nothing is
/// checked.
Expected<Report> profile(const Workload &workload,
                         const ProfileOptions &options = {},
                         Observer &observer = Observer::none());

/// The built-in rules, then those of `files`.
Expected<std::vector<RuleInfo>>
listRules(const Setup &setup, const std::vector<std::string> &files);

/// Random graphs of uop, or random functions in upstream's dialects.
enum class FuzzDialect { UOp, Upstream };
constexpr auto enumNames(FuzzDialect) { return std::array{"uop", "upstream"}; }

struct FuzzOptions {
  /// Its seed is the first graph's.
  LoadOptions loading;
  CompareOptions comparing;
  uint64_t count = 1000;
  /// A model to check in place of random graphs.
  std::optional<std::string> file;
  /// Whether kernels run on the device. Otherwise they are interpreted.
  bool compiles = false;
  FuzzDialect dialect = FuzzDialect::UOp;
  /// The upstream dialects that functions are built around. Empty means all.
  std::vector<std::string> focus;
  /// Whether to carry on after a kernel has gone wrong.
  bool keepsGoing = false;
  /// Whether to leave unchecked the kernels for which both arms give one IR.
  bool skipsUnchanged = false;
  /// No case is started after this many seconds.
  std::optional<double> timeLimit;
};

/// The kernels that went wrong in one way: they were blamed on the same pass
/// and rule, or the same pass had the same kind of failure on them.
struct FuzzFinding {
  int64_t count = 0;
  /// The first few, shrunk, and each with its reproducer.
  std::vector<KernelResult> examples;
};

/// How often a rule of the user's fired.
struct RuleFirings {
  std::string name;
  /// How often it fired: in all kernels, and in those that matched or went
  /// wrong.
  int64_t hits = 0, checkedHits = 0;
  /// How many cases were built from its left-hand side.
  int64_t cases = 0;
};

struct FuzzResult {
  /// Counts of the kernels that did not go wrong. A skipped check counts as
  /// inconclusive.
  int64_t matches = 0, inconclusive = 0;
  Proofs proofs;
  /// The first kernel to go wrong, shrunk and blamed.
  std::optional<KernelResult> failure;
  int64_t skipped = 0, unchanged = 0;
  /// How many random graphs or functions were taken.
  uint64_t cases = 0;
  std::vector<FuzzFinding> findings;
  std::vector<RuleFirings> rules;
  std::optional<KernelResult> firstSkipped;
  /// What cut the run short. It has then not passed.
  std::optional<std::string> error;
};

/// Checks both arms on seeded random cases, and on cases that are built from
/// the left-hand side of each rule in the options' files.
Expected<FuzzResult> fuzz(const FuzzOptions &options,
                          Observer &observer = Observer::none());

struct TuneOptions {
  /// These timer options apply only to the search's finalists.
  CompareOptions comparing{.launches = {.timer = {.warmup = 1, .number = 8}}};
  SearchOptions search;
  /// Overrides the limit in `search`. By default, the backend chooses it.
  std::optional<int64_t> maxOps;
  std::optional<double> timeLimit;
  bool pads = false, ignoresCache = false;
};

/// Searches for each kernel's fastest actions, stores them in the tuning cache,
/// and checks the model with them. `workload`, of one model, then keeps them.
Expected<Report> tune(Workload &workload, const TuneOptions &options = {},
                      Observer &observer = Observer::none());

/// Warns if the cache was damaged, and had to be renamed.
Expected<TuningCache> openTuningCache(const Setup &setup,
                                      Observer &observer = Observer::none());

} // namespace mlir::bench

#endif // REWRITEBENCH_BENCH_BENCH_H
