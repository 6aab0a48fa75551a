//===- Gradients.h ----------------------------------------------*- C++ -*-===//
//
// The gradient of an op's operand, given that of its result.
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_FRONTEND_BACKWARD_GRADIENTS_H
#define REWRITEBENCH_LIB_FRONTEND_BACKWARD_GRADIENTS_H

#include "RewriteBench/Frontend/Tensor.h"
#include "RewriteBench/Support/Error.h"

namespace mlir::bench {

/// A gradient as the product of one or two tensors of its shape. The two stay
/// apart until they are summed, so that each can be moved by itself.
struct Factors {
  Factors(const Tensor &only) : tensors{only} {}
  Factors(const Tensor &lhs, const Tensor &rhs) : tensors{lhs, rhs} {}

  Tensor multiply() const {
    return tensors.size() == 1 ? tensors[0] : tensors[0] * tensors[1];
  }

  SmallVector<Tensor, 2> tensors;
};

/// `x` before the expand that yields it, if one does.
inline Tensor beforeExpand(const Tensor &x) {
  auto expand = x.getValue().getDefiningOp<uop::ExpandOp>();
  return expand ? x.sibling(expand.getInput()) : x;
}

/// Each of these builds in the layer of `gradient`.
Factors elementwiseGradient(OpOperand &operand, const Tensor &gradient);
Tensor reductionGradient(uop::ReduceOp op, const Tensor &gradient);
/// Fails if the positions follow no axis, and are too many to compare with
/// every position of the source.
Expected<Tensor> gatherGradient(uop::GatherOp op, const Tensor &gradient);

/// Whether `op` is the maximum that a softmax subtracts. The result does not
/// depend on it, so no gradient flows through it.
bool onlyStabilizesSoftmax(uop::ReduceOp op);

/// A chain of movement ops that slides windows over `source`.
struct Unfolding {
  /// An axis of the chain's result. One that is missing has extent 1.
  struct Run {
    std::optional<int64_t> axis;
    int64_t extent = 1, step = 1;
  };
  /// A coordinate of the source is `offset`, plus each run's coordinate times
  /// its step. It lies outside the source where there is padding.
  struct Axis {
    Run position, window;
    int64_t offset = 0;

    bool overlaps() const {
      return position.extent > 1 &&
             window.step * (window.extent - 1) >= position.step;
    }
  };

  /// The one that ends in `last`, if there is one.
  static std::optional<Unfolding> endingIn(uop::MovementOp last);

  /// The gradient of `source`, as one sum of products.
  Tensor fold(Factors gradient) const;

  Value source;
  /// One for each axis of the source.
  SmallVector<Axis> axes;
  /// The axes of the result along which nothing changes.
  Shape repeats;
};

/// The scheduler stores a value that several kernels use. This gives each user
/// its own copy of those that are cheap, and much larger than what they read.
void recomputeBroadcasts(Block &body);

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_FRONTEND_BACKWARD_GRADIENTS_H
