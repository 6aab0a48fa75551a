//===- Build.h --------------------------------------------------*- C++ -*-===//
//
// Compiling the arms of each group under one plan.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_RUN_BUILD_H
#define REWRITEBENCH_RUN_BUILD_H

#include "RewriteBench/Codegen/Compile.h"

namespace mlir::bench {

struct GroupSource {
  /// The group in graph form, from which the plan is chosen.
  StringRef ir;
  /// Each arm's index form.
  SmallVector<StringRef, 2> arms;
  /// For the message of a time-out.
  StringRef name = "a kernel";
};

struct BuiltArm {
  std::optional<Binary> binary;
  /// Why there is no binary.
  std::string problem;
  /// Whether that problem shows that the arm is wrong, rather than unsupported
  /// by code generation.
  bool isWrong = false;
  /// The processor time spent on emitting and compiling, or on reading the
  /// cache.
  double codegenNs = 0;
  /// The ops of the emitted loops, constants aside.
  int64_t emittedOps = 0;
};

struct BuiltGroup {
  std::string plan;
  /// Why the first choice of plan was dropped for every arm, if it was.
  std::optional<std::string> fallback;
  SmallVector<BuiltArm, 2> arms;
  /// Of the group as the direct passes lower it.
  double flops = 0, bytes = 0;
  /// The tuning actions that made the plan.
  std::string actions;
};

/// Says how `module` is plainly not a kernel for buffers of these types.
std::optional<std::string> findInterfaceFault(ModuleOp module,
                                              TypeRange buffers);

/// Compiles on every core.
Expected<std::vector<BuiltGroup>> buildGroups(ArrayRef<GroupSource> groups,
                                              const Target &target,
                                              const CompileOptions &options);

} // namespace mlir::bench

#endif // REWRITEBENCH_RUN_BUILD_H
