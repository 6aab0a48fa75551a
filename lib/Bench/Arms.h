//===- Arms.h ---------------------------------------------------*- C++ -*-===//
//
// The two arms of a run: a compiler and a pipeline each.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_BENCH_ARMS_H
#define REWRITEBENCH_LIB_BENCH_ARMS_H

#include "Compilers.h"
#include "RewriteBench/Bench/Bench.h"
#include "RewriteBench/Check/Judge.h"

namespace mlir::bench {

class Arms {
public:
  /// The given or default pipelines, with the options on rules applied. Checks
  /// that the compilers start, that the pipelines parse, and that the rules
  /// exist. `cold` gives each sample a fresh context.
  static Expected<Arms> create(const LoadOptions &loading,
                               const KernelFamily &family,
                               const ArmOptions &options, bool cold = false,
                               const SharedConstants &constants = {});

  Compiler &compiler(Arm arm) const { return *compilers[arm]; }
  /// An error names the arm.
  Expected<Lowered> lower(Arm arm, const Group &group,
                          bool recordSteps = false) const;
  /// Stops the compilers, so that the next request starts fresh processes.
  void stop() const;

  /// The judge always runs in this build, whichever compilers the arms have.
  Judge judge(const Tolerance &tolerance = {}) const;

  /// The candidate's pipeline, with these of `knownRules` turned off too.
  std::string candidateWithout(ArrayRef<RuleInfo> rules) const;

  PerArm<std::string> pipelines;
  /// The built-in rules, and those of the candidate's files.
  std::vector<RuleInfo> knownRules;
  /// What --try-rule adds to the candidate.
  std::optional<std::vector<std::string>> triedRules;
  /// The candidate's rules that come from files and are not disabled.
  std::vector<RuleInfo> fileRules;
  /// The baseline's program, if that is another build.
  std::optional<std::string> against;

private:
  Error startCompilers(const Setup &setup, bool cold,
                       const SharedConstants &constants);
  Error choosePipelines(const KernelFamily &family, const ArmOptions &options,
                        bool isShared);
  Error tryRule(StringRef tried, RuleChoice choice);
  void applyRules(std::vector<RuleInfo> known, RuleChoice choice);

  /// The candidate's pipeline before `ruleChoice` was applied to it.
  std::string plainCandidate;
  RuleChoice ruleChoice;
  std::shared_ptr<LoweringWorker> own;
  PerArm<std::shared_ptr<Compiler>> compilers;
  uint64_t seed = 0;
  Seconds kernelTimeout{};
  FunctionCheck functionCheck;
  bool areOpts = false, hasFunctions = false;
};

TrialOptions trialOptionsOf(const LoadOptions &options);

/// A saved report is measured under its own pipelines, unless others are given.
ArmOptions withSavedPipelines(ArmOptions options, const Workload &workload);

/// Records that a pipeline failed on `kernel`.
void recordFailure(Error error, KernelResult &kernel);

/// Fails if `options` ask for proofs, and this build has no Z3, or `setup` has
/// no worker to watch the rewrites in.
Error checkCanProve(const CompareOptions &options, const Setup &setup = {});

/// Sets the kernel's proofs. A refuted rewrite is a mismatch.
void proveCandidate(const Arms &arms, const Group &group, double secondsEach,
                    KernelResult &kernel);
/// Makes the kernel a mismatch if one of its proofs is a refutation.
void recordRefutation(KernelResult &kernel);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_BENCH_ARMS_H
