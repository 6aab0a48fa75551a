//===- Plan.h ---------------------------------------------------*- C++ -*-===//
//
// How a group's ranges map onto a device. A plan is data: it is chosen once
// per group, and applied to each arm's own IR.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_CODEGEN_PLAN_H
#define REWRITEBENCH_CODEGEN_PLAN_H

#include "RewriteBench/Codegen/IndexKernel.h"
#include "RewriteBench/Runtime/Binary.h"

namespace mlir::bench {

/// Ranges, by their `axis` attribute.
using Axes = SmallVector<int64_t, 4>;

/// Copies tiles of both operands of a sum of products into fast memory, and
/// multiplies them there. The operands' index arithmetic is then paid once per
/// tile element, whatever it is. K is every reduced range.
struct StageAction {
  /// Both operands may depend on `batch`, only one on `m`, and only the other
  /// on `n`. Neighbours along `n` should be neighbours in the output.
  Axes batch, m, n;
  /// What one block computes, and how much of K it stages at a time. On the
  /// CPU, `tileM` and `tileK` are 0, for everything.
  int64_t tileM = 0, tileN = 0, tileK = 0;
  /// What one thread accumulates in registers.
  int64_t registerM = 1, registerN = 1;
};

/// Cuts the output, counted through as one axis, into blocks.
struct SplitAction {
  int64_t elementsPerBlock = 1;
};

struct Plan {
  /// Used where there is no `stage`.
  SplitAction split;
  std::optional<StageAction> stage;

  std::string str() const;
};

/// A kernel as C[batch, m, n] = f(sum over k of a * b).
struct Contraction {
  uop::ReduceOverOp sum;
  Value a, b;
  RangeSet batch, m, n, k;
};

/// Proves that `stage` is legal for `kernel`, or says why it is not.
Expected<Contraction> matchContraction(const IndexKernel &kernel,
                                       const StageAction &stage);

/// The kernel as a contraction, if it is one sum of products.
std::optional<Contraction> findContraction(const IndexKernel &kernel);

/// The default heuristic. `kernel` is the group as the direct passes lower it,
/// so that the choice depends on neither arm.
Plan choosePlan(const IndexKernel &kernel, const Target &target);

} // namespace mlir::bench

#endif // REWRITEBENCH_CODEGEN_PLAN_H
