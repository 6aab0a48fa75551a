//===- Prover.h -------------------------------------------------*- C++ -*-===//
//
// Proving with Z3 that two scalars of the index form are equal at every point
// of their ranges, or that a rewrite of upstream's integer ops is a refinement.
// Like the interpreters, it shares no code with the rules.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_REFERENCE_PROVER_H
#define REWRITEBENCH_REFERENCE_PROVER_H

#include "RewriteBench/Dialect/UOps.h"

namespace mlir::bench {

struct Proof {
  enum class Status { Proved, Unknown, Refuted, NotAttempted };
  Status status;
  /// Unless it is proved: the claim, and a counter-example or why there is
  /// none.
  std::optional<std::string> detail;
};

/// An `index` is an unbounded integer, and other integers wrap. A buffer may
/// hold anything, and a load is zero wherever its gate is false. Float
/// arithmetic and reductions are not modelled, so a claim that needs them is
/// unknown.
class Prover {
public:
  explicit Prover(double secondsEach);
  ~Prover();

  /// Whether `op` is a load, a select, or arithmetic on integers.
  static bool appliesTo(Operation *op) {
    if (!isa<uop::AluOp, uop::LoadAtOp>(op) ||
        isa<ShapedType>(op->getResult(0).getType()))
      return false;
    return isa<uop::LoadAtOp, uop::WhereOp>(op) ||
           (op->getResult(0).getType().isIntOrIndex() &&
            op->getOperand(0).getType().isIntOrIndex());
  }

  /// Whether `op`, if it had `operands`, would equal `other`.
  Proof proveEqual(Operation *op, ValueRange operands, Value other);

  /// For some ops of the IR after a rewrite, the ops that they were before it.
  using Origins = DenseMap<Operation *, Operation *>;

  /// Whether `after` refines `before`: wherever `before` is defined, `after` is
  /// too, and gives the same values except in place of poison. Both are valid
  /// modules in upstream's dialects, where an `index` has 64 bits. `origins`
  /// only makes the proof easier, and need not be right.
  Proof proveRefines(Operation *before, Operation *after,
                     const Origins &origins = Origins());

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_REFERENCE_PROVER_H
