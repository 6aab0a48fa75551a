//===- AttentionOps.cpp ---------------------------------------------------===//
//
// ONNX's own attention, and rotary embeddings.
//
//===----------------------------------------------------------------------===//

#include "Composition.h"
#include "Heads.h"

using namespace mlir;
using namespace mlir::bench;

/// The queries, keys or values, with an axis of heads.
static Expected<Tensor> readHeads(OnnxNode &node, size_t index,
                                  StringRef countName) {
  Tensor x = node[index];
  std::optional<int64_t> heads = node.integer(countName);
  RB_TRY(require(x.rank() == node[0].rank() && (x.rank() == 3 || x.rank() == 4),
                 "its queries, keys and values must all have three axes, or "
                 "all four"));
  if (x.rank() == 3) {
    RB_TRY(require(heads.has_value(), "three axes need {0}", countName));
    return splitHeads(x, *heads);
  }
  RB_TRY(require(heads.value_or(x.dim(1)) == x.dim(1),
                 "its {0} is not the {1} heads of its input", countName,
                 x.dim(1)));
  return x;
}

static Expected<Tensor> applyAttentionMask(OnnxNode &node, Tensor scores) {
  Tensor mask = node[3];
  // Keys past the end of the mask are hidden. Opset 23 broadcasts one column.
  if (mask.rank() > 0 && (node.opset > 23 || mask.shape().back() != 1)) {
    int64_t last = mask.rank() - 1, missing = scores.dim(3) - mask.dim(last);
    RB_TRY(require(missing >= 0, "its mask is longer than its {0} keys",
                   scores.dim(3)));
    if (missing > 0)
      scores =
          hideUnless(coordinates(scores, 3) < double(mask.dim(last)), scores);
    Shape none(mask.rank(), 0);
    mask = mask.pad(none, replaceAxis(none, last, missing));
  }
  if (dtypeOf(mask) == DType::I1)
    return hideUnless(mask, scores);
  return scores + mask.expand(scores.shape()).cast(dtypeOf(scores));
}

/// Applies all that hides a key from a query, or biases its score.
static Expected<Tensor> restrictScores(OnnxNode &node, Tensor scores) {
  if (node.has(3)) {
    RB_TRY_ASSIGN(scores, applyAttentionMask(node, scores));
  }
  Tensor places = coordinates(scores, 3);
  Tensor start = places.full(node.has(4) ? double(node[4].dim(2)) : 0);
  if (node.has(6)) {
    RB_TRY(require(!node.has(4), "it cannot have both a past and lengths"));
    node.values.limit(node[6], {double(std::min(scores.dim(2), scores.dim(3))),
                                double(scores.dim(3) + 1)});
    RB_TRY_ASSIGN(Tensor lengths, perSequence(node[6], scores));
    scores = hideUnless(places < lengths, scores);
    start = lengths - double(scores.dim(2));
  }
  int64_t before = node.integer("left_window_size", -1),
          after = node.integer("right_window_size", -1);
  RB_TRY(require(before >= -1 && after >= -1, "a window's size is under -1"));
  return hideOutsideWindow(scores, start, before,
                           node.flag("is_causal") ? 0 : after);
}

static Expected<Tensor> importAttention(OnnxNode &node) {
  RB_TRY_ASSIGN(Tensor queries, readHeads(node, 0, "q_num_heads"));
  RB_TRY_ASSIGN(Tensor keys, readHeads(node, 1, "kv_num_heads"));
  RB_TRY_ASSIGN(Tensor values, readHeads(node, 2, "kv_num_heads"));
  RB_TRY(require(node.has(4) == node.has(5),
                 "it needs past keys and past values, or neither"));
  RB_TRY_ASSIGN(keys, appendToPast(optionalInput(node, 4), keys));
  RB_TRY_ASSIGN(values, appendToPast(optionalInput(node, 5), values));

  RB_TRY_ASSIGN(Tensor scores, scoreKeys(queries, keys, node.real("scale")));
  Tensor capped = capSoftly(scores, node.real("softcap", 0));
  RB_TRY_ASSIGN(Tensor biased, restrictScores(node, capped));
  bool wantsDoubles =
      node.integer("softmax_precision", 0) == onnx::TensorProto::DOUBLE;
  Tensor weights =
      softmaxOfVisible(wantsDoubles ? biased.cast(DType::F64) : biased)
          .cast(dtypeOf(scores));
  RB_TRY_ASSIGN(Tensor result, weighValues(weights, values));

  std::array steps{scores, capped, biased, weights};
  int64_t shown = node.integer("qk_matmul_output_mode", 0);
  RB_TRY(require(shown >= 0 && shown < int64_t(steps.size()),
                 "its qk_matmul_output_mode must be from 0 to 3"));
  node.moreOutputs = {keys, values, steps[shown]};
  node.setOutputType(2, dtypeOf(node.asWritten(2)));
  return node[0].rank() == 3 ? mergeHeads(result) : result;
}

/// Turns the first input, which has `heads` if it has no axis for them.
static Expected<Tensor> turnInput(OnnxNode &node, const Rotation &rotation,
                                  int64_t heads) {
  Tensor x = node[0];
  bool isFlat = x.rank() == 3;
  RB_TRY(require(!isFlat || (heads > 0 && x.dim(2) % heads == 0),
                 "its features do not make {0} heads", heads));
  if (isFlat)
    x = x.reshape(replaceAxis(x.shape(), 2, {heads, x.dim(2) / heads}));
  RB_TRY_ASSIGN(Tensor turned,
                rotation.apply(x, isFlat ? 2 : 1, node.flag("interleaved")));
  int64_t features = node.integer("rotary_embedding_dim", 0);
  RB_TRY(require(2 * rotation.cosines.dim(2) ==
                     (features == 0 ? x.dim(3) : features),
                 "it needs one angle for each pair of features that it turns"));
  return turned.reshape(node[0].shape());
}

static Error requireRotaryRank(OnnxNode &node) {
  return require(node[0].rank() == 3 || node[0].rank() == 4,
                 "its input must have three axes or four");
}

static Expected<Tensor> importRotaryEmbedding(OnnxNode &node) {
  RB_TRY(requireRotaryRank(node));
  Rotation rotation{node[1], node[2]};
  if (node.has(3)) {
    RB_TRY_ASSIGN(rotation, Rotation::at(node[3], node[1], node[2]));
    node.values.limit(node[3], {0, double(node[1].dim(0))});
  }
  return turnInput(node, rotation, node.integer("num_heads", 0));
}

static Expected<Tensor> importFusedRotaryEmbedding(OnnxNode &node) {
  RB_TRY(requireRotaryRank(node));
  RB_TRY(require(node.real("scale", 1) == 1 && !node.flag("is_packed_batching"),
                 "scale and is_packed_batching are not supported"));
  Tensor x = node[0], positions = node[1];
  int64_t length = x.dim(x.rank() - 2);
  // One number is the position of the first token.
  bool isOffset = positions.rank() < 2 && positions.elements() == 1;
  if (isOffset)
    positions = positions.cast(DType::I64) + x.iota({1, length});
  RB_TRY_ASSIGN(Rotation rotation, Rotation::at(positions, node[2], node[3]));
  node.values.limit(node[1],
                    {0, double(node[2].dim(0) - (isOffset ? length - 1 : 0))});
  int64_t heads = node.integer("num_heads", 0);
  if (node.integer("rotary_embedding_dim", 0) == 0 && node[2].dim(1) > 0)
    heads = x.dim(2) / (2 * node[2].dim(1));
  return turnInput(node, rotation, heads);
}

void bench::addAttentionOps(OpTable &ops) {
  ops.beginFamily("attention");
  ops.add("Attention", 3, importAttention,
          "the softmax is in f32 at least, whatever `softmax_precision` says");
  ops.add("RotaryEmbedding", 3, importRotaryEmbedding);
  ops.add("com.microsoft.RotaryEmbedding", 4, importFusedRotaryEmbedding,
          "without `scale` or `is_packed_batching`");
}
