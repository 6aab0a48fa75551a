//===- Judge.h --------------------------------------------------*- C++ -*-===//
//
// Asking whether one lowering of a group is still right, with no device.
//
// A uop kernel is interpreted and compared with the reference, on seeded inputs
// with and without special values. A function in other dialects is run on the
// CPU and compared with the same function before any pipeline.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CHECK_JUDGE_H
#define REWRITEBENCH_CHECK_JUDGE_H

#include "RewriteBench/Results/CheckResult.h"
#include "RewriteBench/Trace/LoweringWorker.h"
#include "RewriteBench/Trial/TrialOptions.h"

namespace mlir::bench {

/// How a function in other dialects is judged.
struct FunctionCheck {
  TrialOptions trials;
  /// A pipeline that is run on both sides first.
  std::optional<std::string> lowerWith;
  /// The baseline's pipeline. It is trusted to lower IR that cannot be run as
  /// it is.
  std::optional<std::string> baseline;

  bool operator==(const FunctionCheck &) const = default;
  static void fields(auto &self, auto field) {
    field("trials", self.trials);
    field("lower_with", self.lowerWith);
    field("baseline", self.baseline);
  }
};

/// What --input and --dim can name in a function.
struct InputNames {
  std::vector<std::string> inputs, dimensions;

  static void fields(auto &self, auto field) {
    field("inputs", self.inputs);
    field("dimensions", self.dimensions);
  }
};

/// The main process's side.
struct Judge {
  /// `ir` is `group` at any stage of its lowering. The result is skipped if
  /// that cannot be run. `suspect` is an output position to look at in any
  /// case.
  CheckResult operator()(const Group &group, StringRef ir,
                         std::optional<int64_t> suspect = std::nullopt) const;

  /// Judges both arms, and says which is wrong.
  CheckResult both(const Group &group, const PerArm<std::string> &arms) const;

  /// For a function that is a mismatch as `ir`.
  Expected<StandAlone> standAlone(const Group &group, StringRef ir) const;

  /// Fails if the function cannot take the files, extents or libraries given.
  Expected<InputNames> checkInputs(const Group &group) const;

  LoweringWorker &worker;
  uint64_t seed;
  Seconds timeout;
  /// For functions in other dialects.
  Tolerance tolerance = {};
  FunctionCheck functions = {};
  /// If set, the text is in these compilers' dialects, and they run the
  /// pipelines of `functions`. `arm` is the one that the judged IR came from.
  std::optional<PerArm<Compiler *>> compilers = {};
  Arm arm = Arm::Candidate;
  /// Whether those compilers are `*-opt` programs, which print the generic form
  /// of their own version of MLIR.
  bool readsGenericForm = false;
};

/// The worker's side.
void serveJudge(WorkerServer &server,
                std::shared_ptr<const DialectRegistry> dialects);

} // namespace mlir::bench

#endif // REWRITEBENCH_CHECK_JUDGE_H
