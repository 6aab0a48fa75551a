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
  /// CPU, `tileM` and `tileK` may be 0, for everything.
  int64_t tileM = 0, tileN = 0, tileK = 0;
  /// What one thread accumulates in registers, or with tensor cores one warp.
  int64_t registerM = 1, registerN = 1;
  /// The order in which K counts through its ranges, or else the kernel's own.
  Axes k;
  /// Whether an operand's neighbours along K are neighbours in memory.
  bool aAlongK = true, bAlongK = false;
  /// Whether an earlier launch packs all of an operand, for every block to
  /// read.
  bool packsA = false, packsB = false;
};

/// Has tensor cores multiply the staged tiles.
struct TensorCoreAction {
  /// `wgmma`, and otherwise `mma.sync`.
  bool usesWarpgroups = false;
  /// The tiles that shared memory holds at once.
  int64_t stages = 3;
  bool copiesAsync = false;
};

/// One digit of a range, whose value is the sum of each digit times its stride.
struct Piece {
  /// Of an output range: across blocks, across a block's threads, or within one
  /// thread. Of a reduced one: in a loop, across a block's threads, unrolled,
  /// or across blocks. Of either: in a loop over the CPU's vectors.
  enum class Kind {
    Global,
    Local,
    Upcast,
    Reduce,
    Group,
    Unroll,
    Part,
    Vector
  };

  Kind kind;
  int64_t axis, extent, stride = 1;
};

/// Cuts the output, counted through as one axis, into blocks.
struct SplitAction {
  int64_t elementsPerBlock = 1;
};

struct Plan {
  /// Used where there is no `stage`.
  SplitAction split;
  std::optional<StageAction> stage;
  std::optional<TensorCoreAction> tensorCore;
  /// Without a stage, how the ranges are cut up, outermost first. Empty if they
  /// are left whole.
  std::vector<Piece> pieces;
  /// Into how many the reduction is split. A second launch adds them up.
  int64_t parts = 1;
  /// How many vectors a step of the loop over the `Vector` pieces takes.
  int64_t vectorsPerStep = 1;

  /// Whether `axis` has a piece of that kind.
  bool has(Piece::Kind kind, int64_t axis) const;
  int64_t sizeOf(Piece::Kind kind) const;
  /// The threads of a GPU's block.
  int64_t threads() const;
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

/// The type in which tensor cores can take `operand` without changing it: f16,
/// bf16, or f32 for tf32. `source` is the operand before it is widened or
/// rounded.
struct NarrowOperand {
  Value source;
  Type type;
};
std::optional<NarrowOperand> matchNarrow(Value operand);

/// Proves that `plan` is legal for `kernel`, or says why it is not.
Error checkPlan(const IndexKernel &kernel, const Plan &plan);

/// The output ranges sorted by which operand depends on them, with no tiles
/// yet.
std::optional<StageAction> sortAxes(const IndexKernel &kernel);

/// The kernel as a contraction, if it is one sum of products.
std::optional<Contraction> findContraction(const IndexKernel &kernel);

/// The default heuristic. `kernel` is the group as the direct passes lower it,
/// so that the choice depends on neither arm.
Plan choosePlan(const IndexKernel &kernel, const Target &target);

} // namespace mlir::bench

#endif // REWRITEBENCH_CODEGEN_PLAN_H
