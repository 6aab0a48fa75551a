//===- Lower.h --------------------------------------------------*- C++ -*-===//
//
// From a function in upstream's dialects to the LLVM dialect, by upstream's
// conversions.
//
// The passes under test come from the same library as this lowering. So it
// avoids their folds and analyses where it can, since a fault on both sides of
// the comparison would go unseen.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_LOWER_H
#define REWRITEBENCH_LIB_TRIAL_LOWER_H

#include "Gpu.h"

namespace mlir::bench::trial {

/// The name that the function has once it is lowered.
constexpr StringLiteral kernelSymbol = "rb.kernel";

/// A `memref.global` that can be written.
struct Global {
  std::string name;
  Port port;
};

struct LoweredFunction {
  OwningOpRef<ModuleOp> module;
  std::vector<Global> globals;
  std::vector<GpuLaunch> launches;
  /// Roughly how many loop iterations a call takes.
  double work = 0;
  bool hasFloats = false;
};

/// Lowers a copy. The reference also gets guards, which call "rb.guard". An
/// error names the op that is in the way.
Expected<LoweredFunction> lowerFunction(FunctionOpInterface function, Role role,
                                        const TrialOptions &options);

/// Lowers a copy as a user would, to be timed: with no guards, and with nothing
/// hidden from upstream's folds.
Expected<OwningOpRef<ModuleOp>> lowerPlainly(FunctionOpInterface function);

/// Runs a pipeline without the verifier. An error is one line.
Error runPasses(ModuleOp module, const Twine &text);

/// Fails, naming it, if an op in `container` is not in an LLVM dialect.
Error checkIsLowered(Operation *container);

/// The nearest that `mlir-opt` comes to that lowering, for these modules.
std::string upstreamLowering(ArrayRef<Operation *> modules);

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_LOWER_H
