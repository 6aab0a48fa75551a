//===- Heads.h --------------------------------------------------*- C++ -*-===//
//
// The steps that attention ops share. Queries, keys and values are (batch,
// heads, sequence, features), and scores are (batch, heads, queries, keys).
//
//===----------------------------------------------------------------------===//

#ifndef REWRITEBENCH_LIB_ONNX_HEADS_H
#define REWRITEBENCH_LIB_ONNX_HEADS_H

#include "OnnxNode.h"

namespace mlir::bench {

/// From (batch, sequence, heads * features), and back.
Expected<Tensor> splitHeads(const Tensor &x, int64_t heads);
Tensor mergeHeads(const Tensor &x);

/// The keys or values `x`, after those of earlier steps.
Expected<Tensor> appendToPast(const std::optional<Tensor> &past,
                              const Tensor &x);

/// Consecutive query heads may share a head of keys. The scale is by default
/// one over the root of the features.
Expected<Tensor> scoreKeys(const Tensor &queries, const Tensor &keys,
                           std::optional<double> scale);
/// Squeezes `scores` into (-cap, cap), unless `cap` is 0.
Tensor capSoftly(const Tensor &scores, double cap);

/// One integer for each sequence, as i64 in the shape of `scores`.
Expected<Tensor> perSequence(const Tensor &numbers, const Tensor &scores);
/// `scores`, with minus infinity where `isVisible` is false.
Tensor hideUnless(const Tensor &isVisible, const Tensor &scores);
/// Hides the keys that are more than `before` places before their query, or
/// `after` places after it. A negative bound hides nothing. `start` is the
/// place of the first query among the keys.
Tensor hideOutsideWindow(const Tensor &scores, const Tensor &start,
                         int64_t before, int64_t after);

/// A softmax over the keys, which is 0 for a query that sees none.
Tensor softmaxOfVisible(const Tensor &scores);
Expected<Tensor> weighValues(const Tensor &weights, const Tensor &values);

/// The angles of a rotary embedding, as (batch or 1, sequence, pairs).
struct Rotation {
  /// Looks `positions`, which are (batch or 1, sequence), up in two tables.
  static Expected<Rotation> at(const Tensor &positions, const Tensor &cosines,
                               const Tensor &sines);

  /// Turns the first pairs of features of `x`, whose heads are on axis 1 or 2.
  /// A pair is two neighbours if `interleaved`, and else one from each half.
  Expected<Tensor> apply(const Tensor &x, int64_t headAxis,
                         bool interleaved) const;

  Tensor cosines, sines;
};

} // namespace mlir::bench

#endif // REWRITEBENCH_LIB_ONNX_HEADS_H
