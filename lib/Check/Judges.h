//===- Judges.h -------------------------------------------------*- C++ -*-===//
//
// The two judges behind `Judge`.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_CHECK_JUDGES_H
#define REWRITEBENCH_LIB_CHECK_JUDGES_H

#include "RewriteBench/Check/Judge.h"
#include "RewriteBench/Trial/Examiner.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench {

/// The function of `module` that stands for `kernel`: the one at the same
/// place, or else any of that name.
FunctionOpInterface findCounterpart(ModuleOp module,
                                    FunctionOpInterface kernel);

/// The compiler that runs the pipelines of `judge.functions` for `arm`.
Compiler &compilerOf(const Judge &judge, Arm arm);
/// `text` after the baseline's pipeline, if that is asked for, and then after
/// `--lower-with` in the compiler of `arm`.
Expected<std::string> lowerToRun(const Judge &judge, Arm arm, std::string text,
                                 bool addsBaseline);
/// Has `compiler` print `text` in its custom form. Returns whether it could.
bool restoreCustomForm(Compiler &compiler, std::string &text);

/// Consumes `lowered`.
CheckResult judgeKernel(ModuleOp group, ModuleOp lowered, uint64_t seed,
                        std::optional<int64_t> suspect);

/// For the lowerings of one function, which is compiled only once.
class FunctionJudge {
public:
  /// If `trusted` is not null, it is the reference: a lowering of `group` that
  /// was made elsewhere.
  FunctionJudge(OwningOpRef<ModuleOp> group, uint64_t seed,
                FunctionCheck options, OwningOpRef<ModuleOp> trusted);

  CheckResult judge(OwningOpRef<ModuleOp> lowered, const Tolerance &tolerance);
  Expected<StandAlone> writeStandAlone(OwningOpRef<ModuleOp> lowered,
                                       const Tolerance &tolerance);

private:
  /// Makes the original the reference, after `pipeline` if there is one.
  Error trust(std::optional<StringRef> pipeline);
  Error examineReference();
  Error lowerAsAsked(OwningOpRef<ModuleOp> &module) const;
  Expected<CheckResult> examine(ModuleOp module, const Tolerance &tolerance);

  /// `subject` is what was last judged, in the form that was run.
  OwningOpRef<ModuleOp> original, reference, subject;
  uint64_t seed;
  FunctionCheck options;
  std::unique_ptr<Examiner> examiner;
  /// Why the original cannot be run.
  std::string problem;
  bool trustsBaseline = false, neededBaseline = false;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_CHECK_JUDGES_H
