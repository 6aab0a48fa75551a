//===- Marks.h --------------------------------------------------*- C++ -*-===//
//
// Marks that the lowering puts into the IR, to carry information through
// upstream's passes and to keep them from folding.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_TRIAL_MARKS_H
#define REWRITEBENCH_LIB_TRIAL_MARKS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::bench::trial {

class Marks {
public:
  explicit Marks(ModuleOp module);
  Marks(const Marks &) = delete;
  Marks &operator=(const Marks &) = delete;
  ~Marks();

  /// Marks, in their locations, the float ops that the user wrote and whose
  /// order is fixed.
  void markExactOps();

  /// Puts an unregistered op before each operand that a fold could look
  /// through, and after each op that may be undefined. Then no fold fires, and
  /// no such op is erased as dead.
  void hideOperands();

  /// Once the module is in the LLVM dialect: removes the unknown ops, and gives
  /// the flag `contract` to each float op that is not exact.
  void finish();

private:
  ModuleOp module;
  bool allowedUnknownOps;
};

} // namespace mlir::bench::trial

#endif // REWRITEBENCH_LIB_TRIAL_MARKS_H
